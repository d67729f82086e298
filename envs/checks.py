"""Checks on the values that users pass in. Compiled rules do not check bounds, so these checks run first."""

import math
import reprlib
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

show = reprlib.repr


def whole_number(name: str, value: Any, low: int, high: int | None = None) -> int:
    """Check that a value is an integer in a range.

    Args:
        name: The value's name in the error message.
        value: The value to check.
        low: The lowest value allowed.
        high: The highest value allowed, or None for no limit.

    Returns:
        The value as an `int`.
    """
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or int(value) < low or (high is not None and int(value) > high):
        allowed = f"of at least {low:,}" if high is None else f"from {low:,} to {high:,}"
        raise ValueError(f"{name} must be a whole number {allowed}, not {show(value)}")
    return int(value)


def finite_number(name: str, value: Any) -> float:
    """Check that a value is a finite number.

    Args:
        name: The value's name in the error message.
        value: The value to check.

    Returns:
        The value as a `float`.
    """
    if not isinstance(value, Real) or isinstance(value, bool) or not math.isfinite(value):
        raise ValueError(f"{name} must be a finite number, not {show(value)}")
    return float(value)


def one_of(name: str, value: Any, allowed: Collection[Any]) -> Any:
    """Check that a value is one of a few choices.

    Args:
        name: The value's name in the error message.
        value: The value to check.
        allowed: The choices.

    Returns:
        The value, unchanged.
    """
    if (not np.isscalar(value) and value is not None) or value not in allowed:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, allowed))}, not {show(value)}")
    return value


def within(name: str, values: np.ndarray, low: Any, high: Any) -> None:
    """Check that every entry of an array is in a range. NaN is in no range.

    Args:
        name: The array's name in the error message.
        values: The array to check.
        low: The lowest values allowed, which broadcast against the array.
        high: The highest values allowed, likewise.
    """
    wrong = ~((values >= low) & (values <= high))
    if wrong.any():
        at = np.unravel_index(wrong.argmax(), wrong.shape)
        low, high = (np.broadcast_to(bound, wrong.shape)[at] for bound in (low, high))
        place = [int(index) for index in at]
        raise ValueError(f"{name} has {values[at]} at {place}, but must be from {low} to {high} there")


def integer_array(name: str, value: Any, *shapes: tuple[int, ...]) -> np.ndarray:
    """Check that a value is an array of integers with a given shape.

    Args:
        name: The value's name in the error message.
        value: The value to check.
        *shapes: The shapes allowed.

    Returns:
        The value as a numpy array.
    """
    expected = f"{name} must be an integer array of shape {' or '.join(map(str, shapes))}"
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"{expected}, but its rows differ in length: {show(value)}") from None
    if array.dtype.kind not in "iu" or array.shape not in shapes:
        raise ValueError(f"{expected}, not {array.dtype} of shape {array.shape}: {show(array.tolist())}")
    return array
