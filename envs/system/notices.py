"""Lets a program tell its user that a wait is for work that is done only once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

COMPILING = "compiling the game's rules"
_listeners: list[Callable[[str], Any]] = []


def notice(work: str) -> str:
    return f"swipegym: {work}, which happens only once"


@contextmanager
def on_first_use(listener: Callable[[str], Any]) -> Iterator[None]:
    """Meanwhile it is told, in place of any earlier one, of all work whose result is not in a cache."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def announce(work: str) -> None:
    for listener in _listeners[-1:]:
        listener(work)
