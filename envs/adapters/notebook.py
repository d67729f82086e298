"""Lets a notebook show an env through other libraries' wrappers, which pass on no `_repr_html_`."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from gymnasium import Wrapper
from gymnasium.vector import VectorWrapper
from pettingzoo import AECEnv, ParallelEnv


def _html(ours: type, earlier: Callable[[Any], Any] | None, env: Any) -> Any:
    """Anything but a wrapper around one of our envs is shown just as it would be without swipegym."""
    if earlier:
        return earlier(env) or _html(ours, None, env)
    inner = env if hasattr(type(env), "_repr_html_") else env.unwrapped
    shows_itself = hasattr(type(inner), "_repr_html_") and (inner is env or isinstance(inner, ours))
    return inner._repr_html_() if shows_itself else None


def show_through_wrappers(ours: type) -> None:
    """Tell a running IPython shell how to show wrapped envs. Without a shell, do nothing.

    Args:
        ours: The base class of the envs to show.
    """
    if shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
        formatter = shell.display_formatter.formatters["text/html"]
        for wrapper in (Wrapper, VectorWrapper, AECEnv, ParallelEnv):
            earlier = formatter.lookup_by_type(wrapper) if wrapper in formatter else None
            formatter.for_type(wrapper, partial(_html, ours, earlier))
