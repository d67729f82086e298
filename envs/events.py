"""Events record what happened during a move. They drive animation, sound and gamepad vibration."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from .compiling import rule
from .state.records import Record, record_type


class Kind(IntEnum):
    """The kinds of event that any view can animate.

    A game that needs other kinds defines its own `IntEnum`, numbered from `FIRST_OWN_KIND`.
    """

    SLID = 0
    """The tile `value` slid from cell `source` to cell `target`, which may be the same cell."""
    MERGED = 1
    """Two tiles became `value` in cell `target`."""
    SPAWNED = 2
    """The tile `value` appeared in cell `target`."""
    POPPED = 3
    """The tile `value` in cell `target` was cleared. `source` is its position in its chain or cluster."""


FIRST_OWN_KIND = 16
_FEWEST_ROWS = 1024


class Event(NamedTuple):
    """One thing that happened during a move. The kind of event decides what the other fields mean.

    Attributes:
        kind: A `Kind`, or one of the game's own kinds.
        source: Usually the cell that a tile came from.
        target: Usually the cell where the event happened.
        value: Usually the tile's cell value.
        x: The horizontal position, for an event that is not on a cell.
        y: The vertical position, likewise.
        angle: A rotation in radians.
    """

    kind: int
    source: int
    target: int
    value: int
    x: float = 0.0
    y: float = 0.0
    angle: float = 0.0


def new_log(cells: int, rows_for_each_cell: int = 16) -> np.ndarray:
    """Make an empty event log for compiled rules, with room for one move on a board of this many cells."""
    capacity = _FEWEST_ROWS + rows_for_each_cell * cells
    log = np.empty(1, record_type([("count", "i8"), ("rows", "f8", (capacity, len(Event._fields)))]))
    log["count"] = 0
    return log


def read_log(log: np.ndarray) -> list[Event]:
    rows = log["rows"][0, : log["count"][0]].tolist()
    return [Event(int(row[0]), int(row[1]), int(row[2]), int(row[3]), *row[4:]) for row in rows]


def note(log: list[Event] | None, *event: float) -> None:
    """Record an event from a rule in plain Python. Compiled rules use `emit`.

    Args:
        log: The rule's `log` argument. With None, nothing is recorded.
        *event: The fields of the `Event`, in order.
    """
    if log is not None:
        log.append(Event(*event))  # pyright: ignore[reportArgumentType]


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
    """Record an event from a compiled rule.

    Args:
        log: The rule's `log` argument. With None, the call compiles to nothing.
        kind: A `Kind`, or a member of the game's own `IntEnum`. It decides what the other arguments mean.
        source: Usually the cell that a tile came from.
        target: Usually the cell where the event happened.
        value: Usually the tile's cell value.
        x: The horizontal position, for an event that is not on a cell.
        y: The vertical position, likewise.
        angle: A rotation in radians.
    """
    if log is not None:
        if log.count == len(log.rows):
            raise OverflowError("a move had more events than its log has room for")
        row = log.rows[log.count]
        row[0], row[1], row[2], row[3] = kind.value, source, target, value
        row[4], row[5], row[6] = x, y, angle
        log.count += 1
