"""What happened during a move. Animation, sound and rumble all play from these."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from .compiling import rule
from .state.records import Record, record_type


class Kind(IntEnum):
    """The kinds that any view can animate. A game numbers its own from `FIRST_OWN_KIND`, in an enum too."""

    SLID = 0
    """The tile `value` went from cell `source` to cell `target`, which may be the same."""
    MERGED = 1
    """Two tiles became `value` in cell `target`."""
    SPAWNED = 2
    """The tile `value` appeared in cell `target`."""
    POPPED = 3
    """The tile `value` in cell `target` was cleared, at place `source` in its chain or cluster."""


FIRST_OWN_KIND = 16
_FEWEST_ROWS, _ROWS_FOR_EACH_CELL = 1024, 16


class Event(NamedTuple):
    kind: int
    source: int
    target: int
    value: int
    x: float = 0.0
    y: float = 0.0
    angle: float = 0.0


def new_log(cells: int) -> np.ndarray:
    capacity = _FEWEST_ROWS + _ROWS_FOR_EACH_CELL * cells
    return np.zeros(1, record_type([("count", "i8"), ("rows", "f8", (capacity, len(Event._fields)))]))


def read_log(log: np.ndarray) -> list[Event]:
    rows = log["rows"][0, : log["count"][0]].tolist()
    return [Event(int(row[0]), int(row[1]), int(row[2]), int(row[3]), *row[4:]) for row in rows]


def note(log: list[Event] | None, *event: Any) -> None:
    """`emit`, for rules in plain Python, whose log is a list."""
    if log is not None:
        log.append(Event(*event))


@rule
def emit(
    log: Record | None,
    kind: IntEnum,
    source: int,
    target: int,
    value: int,
    x: float = 0.0,
    y: float = 0.0,
    angle: float = 0.0,
) -> None:
    """Note an event. Without a log, this compiles to nothing."""
    if log is not None:
        if log.count == len(log.rows):
            raise OverflowError("a move had more events than its log has room for")
        row = log.rows[log.count]
        row[0], row[1], row[2], row[3] = kind.value, source, target, value
        row[4], row[5], row[6] = x, y, angle
        log.count += 1
