"""Lets a program tell its user that a wait is for the compiler."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

NOTICE = "swipegym: compiling the game's rules, which happens only once"
_listeners: list[Callable[[], Any]] = []


@contextmanager
def on_compiling(listener: Callable[[], Any]) -> Iterator[None]:
    """Meanwhile it is called, in place of any earlier one, for each kernel that is not in the cache."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def announce() -> None:
    for listener in _listeners[-1:]:
        listener()
