"""Numpy records, which hold a game's state and tables. The shapes of their fields compile to constants."""

from functools import cache
from operator import itemgetter
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike


class Record(Protocol):
    """One element of a numpy structured array. Its fields are read and written as attributes.

    This is the type of a rule's `state`, `tables` and `log`. It is only an annotation, and numba ignores it.
    The fields of `tables` are the keywords that the game passed to `pack`. A `state` has the game's
    `hidden_fields`, and the fields below. The rules write the first four, and the engine writes the others.

    Attributes:
        cells: The board, as a flat `uint8` array in row order.
        extras: The values of the game's `extras`, as a `uint8` array.
        legal: An `int8` array with 1 for each legal action.
        won: Whether the game's goal has been reached.
        stream: The state of the random number generator, which `draw` advances.
        score: The episode's score.
        steps: The number of steps in the episode, including illegal moves.
        illegal_streak: The number of illegal moves since the last legal move.
        ending: The code of the episode's ending, or 0 while the episode continues.
        stage: The engine's progress within a step. It is 0 between steps.
    """

    def __getattr__(self, name: str, /) -> Any: ...

    def __setattr__(self, name: str, value: Any, /) -> None: ...

    def __getitem__(self, name: str, /) -> Any: ...


Field: TypeAlias = tuple[str, DTypeLike] | tuple[str, DTypeLike, tuple[int, ...]]
"""A record field's name, numpy dtype and optional shape."""


def _alignment(dtype: np.dtype) -> int:
    """Compute a dtype's alignment. Numpy does not keep the alignment of a nested record."""
    return max(_alignment(dtype[name].base) for name in dtype.names) if dtype.names else dtype.alignment


def record_type(fields: list[Field]) -> np.dtype:
    """Make an aligned record dtype.

    Args:
        fields: The name, dtype and optional shape of each field.

    Returns:
        The dtype, with the widest fields first so that it needs the least padding.
    """
    widest_first = sorted(fields, key=lambda field: -_alignment(np.dtype(field[1])))
    return np.dtype((np.record, np.dtype(widest_first, align=True)))


def pack(**values: ArrayLike) -> np.ndarray:
    """Pack options and lookup tables into one record, for a game's `tables`.

    Args:
        **values: A number or an array for each field. A rule reads the field as `tables.name`.

    Returns:
        A structured array of one record.
    """
    arrays = {name: np.asarray(value) for name, value in values.items()}
    packed = np.zeros(1, record_type([(name, array.dtype, array.shape) for name, array in arrays.items()]))
    for name, array in arrays.items():
        packed[name] = array
    return packed


@cache
def with_quick_fields(dtype: np.dtype) -> np.dtype:
    """Return a dtype with the same layout and faster attribute access, for rules in plain Python.

    `np.record` finds a field only after the usual attribute lookup has failed.
    """

    def field(name: str) -> property:
        return property(itemgetter(name), lambda record, value: record.__setitem__(name, value))

    return np.dtype(
        (type("QuickRecord", (np.void,), {name: field(name) for name in dtype.names or ()}), dtype)
    )
