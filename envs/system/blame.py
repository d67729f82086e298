"""Separates errors in a user's own code, which need a traceback, from swipegym's own error messages."""

import importlib
import traceback
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar

Returned = TypeVar("Returned")


def call_users_code(function: Callable[..., Returned], /, *args: Any, **kwargs: Any) -> Returned:
    """Call a function. This frame in a traceback marks the error as coming from the user's code."""
    return function(*args, **kwargs)


def import_users_module(name: str) -> ModuleType:
    """Import a user's module. If the module itself is missing, the error is not blamed on the user's code."""
    try:
        return call_users_code(importlib.import_module, name)
    except ModuleNotFoundError as error:
        if f"{name}.".startswith(f"{error.name}."):
            raise ModuleNotFoundError(str(error), name=error.name) from None
        raise


def is_from_users_code(error: BaseException) -> bool:
    """Return whether an error was raised inside `call_users_code`."""
    frames = traceback.walk_tb(error.__traceback__)
    return any(frame.f_code is call_users_code.__code__ for frame, _ in frames)
