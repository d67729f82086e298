"""The hexagonal field, and a shot's exact flight through it.

A bubble is one unit wide. x runs from the left wall and y down from the ceiling. A row is shifted right by
half a bubble where its number plus the `stagger` is odd.
"""

import math
from enum import IntEnum

import numpy as np

from ..compiling import rule, shared_rule
from ..events import FIRST_OWN_KIND, emit
from ..state.records import Record

COLUMNS, SAFE_ROWS = 11, 14
ROWS = SAFE_ROWS + 1
CELLS = ROWS * COLUMNS
WIDTH, ROW_HEIGHT = COLUMNS + 0.5, math.sqrt(3) / 2
CANNON_X, CANNON_Y = WIDTH / 2, 0.5 + (ROWS + 1) * ROW_HEIGHT
WIDEST_AIM = math.radians(80)
"""The widest angle from straight up. An aim of -1 is this far to the left, and 1 is this far to the right."""


class BubbleEvent(IntEnum):
    FLEW = FIRST_OWN_KIND
    """The shot turned or stopped at `x`, `y`."""
    STUCK = FIRST_OWN_KIND + 1
    """The shot, of colour `value`, came to rest in cell `target`."""
    DROPPED = FIRST_OWN_KIND + 2
    """The bubble `value` in cell `target` no longer hung from the ceiling, and dropped."""
    PUSHED = FIRST_OWN_KIND + 3
    """Every row went down by one, and a new one came in on top."""
    CLEARED = FIRST_OWN_KIND + 4
    """The board was cleared, for a bonus of `value`."""


@shared_rule
def centre(row: int, column: int, stagger: int) -> tuple[float, float]:
    return column + 0.5 + 0.5 * (row + stagger & 1), 0.5 + row * ROW_HEIGHT


def neighbour_table() -> np.ndarray:
    """List the six neighbours of each cell, for each stagger. At an edge, the cell itself fills the gaps."""
    table = np.empty((2, CELLS, 6), np.uint8)
    for stagger, row, column in np.ndindex(2, ROWS, COLUMNS):
        left = column - 1 + (row + stagger) % 2
        around = [
            (row, column - 1),
            (row, column + 1),
            *((r, c) for r in (row - 1, row + 1) for c in (left, left + 1)),
        ]
        inside = [(r, c) if 0 <= r < ROWS and 0 <= c < COLUMNS else (row, column) for r, c in around]
        table[stagger, row * COLUMNS + column] = [r * COLUMNS + c for r, c in inside]
    return table


@rule
def _first_contact(
    cells: np.ndarray, stagger: int, depth: int, x: float, y: float, dx: float, dy: float, reach: float
) -> float:
    """Return how far a straight flight goes before it touches a bubble, up to `reach`."""
    slope = dx / dy
    half_chord = -1 / dy  # Along a row, bubbles further than this from the line are out of its way.
    for row in range(min(depth - 1, int((y + 0.5) / ROW_HEIGHT)), -1, -1):
        first_x, row_y = centre(row, 0, stagger)
        if row_y + 1 < y + dy * reach:
            break
        crossing = x + (row_y - y) * slope - first_x
        for column in range(
            max(math.ceil(crossing - half_chord), 0), min(math.floor(crossing + half_chord) + 1, COLUMNS)
        ):
            if cells[np.uint64(row * COLUMNS + column)]:
                to_x, to_y = first_x + column - x, row_y - y
                along, beside = to_x * dx + to_y * dy, to_x * dy - to_y * dx
                if along > 0 and beside * beside < 1:
                    reach = min(reach, along - math.sqrt(1 - beside * beside))
    return reach


@rule
def fly(cells: np.ndarray, stagger: int, depth: int, aim: float, log: Record | None) -> tuple[float, float]:
    """Return where a shot first touches a bubble or the ceiling. Only the top `depth` rows hold bubbles."""
    x, y = CANNON_X, CANNON_Y
    dx, dy = math.sin(aim * WIDEST_AIM), -math.cos(aim * WIDEST_AIM)
    while True:
        to_wall = math.inf if dx == 0 else ((WIDTH - 0.5 if dx > 0 else 0.5) - x) / dx
        flown = _first_contact(cells, stagger, depth, x, y, dx, dy, min(to_wall, (0.5 - y) / dy))
        x, y = x + dx * flown, y + dy * flown
        emit(log, BubbleEvent.FLEW, 0, 0, 0, x, y)
        if flown < to_wall:
            return x, y
        dx = -dx


@rule
def landing_cell(cells: np.ndarray, neighbours: np.ndarray, stagger: int, x: float, y: float) -> int:
    """Return the nearest empty cell that touches a bubble or the ceiling. One is always within a unit."""
    best, best_distance = 0, math.inf
    nearest_row = int((y - 0.5) / ROW_HEIGHT + 0.5)
    for row in range(max(nearest_row - 1, 0), min(nearest_row + 2, ROWS)):
        first_x, row_y = centre(row, 0, stagger)
        left = math.floor(x - first_x)
        for column in range(max(left, 0), min(left + 2, COLUMNS)):
            cell = row * COLUMNS + column
            distance = (first_x + column - x) ** 2 + (row_y - y) ** 2
            attached = row == 0
            for side in range(6):
                attached |= cells[neighbours[np.uint64(cell), side]] != 0
            if attached & (cells[np.uint64(cell)] == 0) & (distance < best_distance):
                best, best_distance = cell, distance
    return best
