"""Lets a program tell its user that a wait is for work that is done only once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

COMPILING = "compiling the game's rules"
Listener = Callable[[str, float | None], Any]
"""It takes the work's name, and the share that is done if that is known."""
_listeners: list[Listener] = []


def notice(work: str) -> str:
    return f"swipegym: {work}, which happens only once"


@contextmanager
def on_first_use(listener: Listener) -> Iterator[None]:
    """Meanwhile it is told, in place of any earlier one, of all work whose result is not in a cache."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def announce(work: str, share_done: float | None = None) -> None:
    for listener in _listeners[-1:]:
        listener(work, share_done)
