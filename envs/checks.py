"""Checks on what users pass in. Compiled rules do not check bounds, so these run first."""

import math
import reprlib
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

show = reprlib.repr


def whole_number(name: str, value: Any, low: int, high: int | None = None) -> int:
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or int(value) < low or (high is not None and int(value) > high):
        allowed = f"of at least {low:,}" if high is None else f"from {low:,} to {high:,}"
        raise ValueError(f"{name} must be a whole number {allowed}, not {show(value)}")
    return int(value)


def finite_number(name: str, value: Any) -> float:
    if not isinstance(value, Real) or isinstance(value, bool) or not math.isfinite(value):
        raise ValueError(f"{name} must be a finite number, not {show(value)}")
    return float(value)


def one_of(name: str, value: Any, allowed: Collection[Any]) -> Any:
    if (not np.isscalar(value) and value is not None) or value not in allowed:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, allowed))}, not {show(value)}")
    return value


def within(name: str, values: np.ndarray, low: Any, high: Any) -> None:
    """Every value lies from `low` to `high`, which broadcast against it. NaN does not."""
    wrong = ~((values >= low) & (values <= high))
    if wrong.any():
        at = np.unravel_index(wrong.argmax(), wrong.shape)
        low, high = (np.broadcast_to(bound, wrong.shape)[at] for bound in (low, high))
        place = [int(index) for index in at]
        raise ValueError(f"{name} has {values[at]} at {place}, but must be from {low} to {high} there")


def integer_array(name: str, value: Any, *shapes: tuple[int, ...]) -> np.ndarray:
    expected = f"{name} must be an integer array of shape {' or '.join(map(str, shapes))}"
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"{expected}, but its rows differ in length: {show(value)}") from None
    if array.dtype.kind not in "iu" or array.shape not in shapes:
        raise ValueError(f"{expected}, not {array.dtype} of shape {array.shape}: {show(array.tolist())}")
    return array
