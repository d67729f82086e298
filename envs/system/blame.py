"""Tells an error in a user's own code, which needs its traceback, from one of swipegym's messages."""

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
    """Import a module. That the module itself is missing is no error in the user's code."""
    try:
        return call_users_code(importlib.import_module, name)
    except ModuleNotFoundError as error:
        if f"{name}.".startswith(f"{error.name}."):
            raise ModuleNotFoundError(str(error), name=error.name) from None
        raise


def is_from_users_code(error: BaseException) -> bool:
    frames = traceback.walk_tb(error.__traceback__)
    return any(frame.f_code is call_users_code.__code__ for frame, _ in frames)
