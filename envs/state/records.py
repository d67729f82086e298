"""Numpy records, which hold a game's state and tables. Their shapes are constants to the compiler."""

from functools import cache
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np

Record: TypeAlias = Any
"""One element of a structured array, with its fields as attributes."""

Field: TypeAlias = tuple[str, Any] | tuple[str, Any, tuple[int, ...]]


def _alignment(dtype: np.dtype) -> int:
    """Numpy forgets a record's own."""
    return max(_alignment(dtype[name].base) for name in dtype.names) if dtype.names else dtype.alignment


def record_type(fields: list[Field]) -> np.dtype:
    widest_first = sorted(fields, key=lambda field: -_alignment(np.dtype(field[1])))
    return np.dtype((np.record, np.dtype(widest_first, align=True)))


def pack(**values: Any) -> np.ndarray:
    """An array of one record, with a field for each value."""
    arrays = {name: np.asarray(value) for name, value in values.items()}
    packed = np.zeros(1, record_type([(name, array.dtype, array.shape) for name, array in arrays.items()]))
    for name, array in arrays.items():
        packed[name] = array
    return packed


@cache
def with_quick_fields(dtype: np.dtype) -> np.dtype:
    """The same layout, for rules in plain Python. `np.record` finds each attribute by a failed search."""

    def field(name: str) -> property:
        return property(itemgetter(name), lambda record, value: record.__setitem__(name, value))

    return np.dtype(
        (type("QuickRecord", (np.void,), {name: field(name) for name in dtype.names or ()}), dtype)
    )
