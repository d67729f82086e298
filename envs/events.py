"""What happened during a move. Animation, sound and rumble all play from these."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from .compiling import rule
from .records import Record, record_type


class Kind(IntEnum):
    SLID = 0
    """The tile `value` went from cell `source` to cell `target`, which may be the same."""
    MERGED = 1
    """Two tiles became `value` in cell `target`."""
    SPAWNED = 2
    """The tile `value` appeared in cell `target`."""


class Event(NamedTuple):
    kind: Kind
    source: int
    target: int
    value: int
    x: float
    y: float
    angle: float


def new_log(capacity: int) -> np.ndarray:
    return np.zeros(1, record_type([("count", "i8"), ("rows", "f8", (capacity, len(Event._fields)))]))


def read_log(log: np.ndarray) -> list[Event]:
    rows = log["rows"][0, : log["count"][0]].tolist()
    return [Event(Kind(int(row[0])), int(row[1]), int(row[2]), int(row[3]), *row[4:]) for row in rows]


@rule
def emit(
    log: Record | None,
    kind: Kind,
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
            raise OverflowError("a move had more events than its game's `max_events`")
        row = log.rows[log.count]
        row[0], row[1], row[2], row[3] = kind.value, source, target, value
        row[4], row[5], row[6] = x, y, angle
        log.count += 1
