"""What happened during a move. Animation, sound and rumble all play from these."""

from enum import IntEnum
from typing import Any, NamedTuple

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
    WORD = 3
    """A word worth `value` runs from cell `source` to cell `target`."""
    TURNED = 4
    """The box made `value` quarter turns clockwise. Later cells and places are in its new frame."""
    POSED = 5
    """After `target` substeps of a fall, body `source`, of pattern `value`, is at `x`, `y` and `angle`."""
    HIT = 6
    """After `target` substeps of a fall, something changed the speed of body `source` by `x`."""
    RESTED = 7
    """A fall is over."""
    POPPED = 8
    """The piece `value` in cell or body `target` matched, at place `source` in its chain or cluster."""
    FLEW = 9
    """The shot turned or stopped at `x`, `y`."""
    STUCK = 10
    """The shot, of colour `value`, came to rest in cell `target`."""
    DROPPED = 11
    """The bubble `value` in cell `target` lost its hold."""
    PUSHED = 12
    """Every row went down by one, and a new one came in on top."""
    CLEARED = 13
    """The board was cleared, for a bonus of `value`."""
    SEATED = 14
    """The events that follow are on the board of seat `value`."""


class Event(NamedTuple):
    kind: Kind
    source: int
    target: int
    value: int
    x: float = 0.0
    y: float = 0.0
    angle: float = 0.0


def new_log(capacity: int) -> np.ndarray:
    return np.zeros(1, record_type([("count", "i8"), ("rows", "f8", (capacity, len(Event._fields)))]))


def read_log(log: np.ndarray) -> list[Event]:
    rows = log["rows"][0, : log["count"][0]].tolist()
    return [Event(Kind(int(row[0])), int(row[1]), int(row[2]), int(row[3]), *row[4:]) for row in rows]


def note(log: list[Event] | None, *event: Any) -> None:
    """`emit`, for rules in plain Python, whose log is a list."""
    if log is not None:
        log.append(Event(*event))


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
