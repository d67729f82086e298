"""Lets a program tell its user that a wait is for work that is done only once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

COMPILING = "compiling the game's rules"
Listener = Callable[[str, float | None], Any]
"""A function that takes the work's name, and the fraction that is done if that is known."""
_listeners: list[Listener] = []


def notice(work: str) -> str:
    return f"swipegym: {work}, which happens only once"


@contextmanager
def on_first_use(listener: Listener) -> Iterator[None]:
    """Within the block, tell `listener`, and no earlier one, about work whose result is not yet cached."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def announce(work: str, share_done: float | None = None) -> None:
    """Tell the current listener, if there is one, that one-time work is in progress."""
    for listener in _listeners[-1:]:
        listener(work, share_done)
