"""The compiled rules of Bubble Shooter."""

from typing import Any

import numpy as np

from ..compiling import rule
from ..compiling.intrinsics import count_bits, nth_bit, stack_bytes
from ..events import Kind, emit
from ..game import Rules
from ..state.records import Record
from ..state.stream import draw, draw_two
from .field import CELLS, COLUMNS, ROWS, SAFE_ROWS, BubbleEvent, fly, landing_cell
from .levels import DROP_POINTS, FOULS_PER_ROW, POP_POINTS, SHOTS_PER_LEVEL, UNUSED_SHOT_POINTS

# Indices into `state.extras`.
LOADED, NEXT, STAGGER, FOULS, LEVEL, SHOTS_GAUGE = range(6)
SHOTS_PER_NOTCH = 50
ENDINGS = ("danger_line", "out_of_shots", "cleared")
DANGER_LINE, OUT_OF_SHOTS, CLEARED = 1, 2, 3

_MARK = 0x80
SMALLEST_MATCH = 3
# `_spread` writes one place past what it has found.
_FOUND_ROOM = CELLS + 1
# In a new formation, one bubble in this many takes the colour of the one before it.
_CLUMPING = 3


@rule
def _spread(cells: Any, neighbours: np.ndarray, found: Any, count: int, lowest: int, highest: int) -> int:
    """Flood-fill from the first `count` cells of `found` through a range of colours. Return the new count."""
    done = 0
    while done < count:
        around = neighbours[found[done]]
        done += 1
        for side in range(6):
            cell = around[side]
            joins = (lowest <= cells[cell]) & (cells[cell] <= highest)
            cells[cell] |= _MARK * joins
            found[count] = cell
            count += joins
    return count


@rule
def drop_loose(cells: np.ndarray, neighbours: np.ndarray, log: Record | None) -> int:
    """Remove the bubbles that do not hang from the ceiling, and return their number."""
    found, count = stack_bytes(_FOUND_ROOM), 0
    for cell in range(COLUMNS):
        if cells[cell]:
            cells[cell] |= _MARK
            found[count] = cell
            count += 1
    _spread(cells, neighbours, found, count, 1, _MARK - 1)
    dropped = 0
    for cell in range(CELLS):
        loose = 0 < cells[cell] < _MARK
        if loose:
            emit(log, BubbleEvent.DROPPED, 0, cell, cells[cell])
        dropped += loose
        cells[cell] = 0 if loose else cells[cell] & _MARK - 1
    return dropped


@rule
def _pop(cells: np.ndarray, neighbours: np.ndarray, start: int, log: Record | None) -> int:
    colour, found = cells[start], stack_bytes(_FOUND_ROOM)
    found[0] = start
    cells[start] |= _MARK
    count = _spread(cells, neighbours, found, 1, colour, colour)
    pops = count >= SMALLEST_MATCH
    for order in range(count):
        cells[found[order]] = 0 if pops else colour
        if pops:
            emit(log, Kind.POPPED, order, found[order], colour)
    return count if pops else 0


@rule
def _row_is_empty(state: Record, row: int) -> bool:
    bubbles = 0
    for column in range(COLUMNS):
        bubbles |= state.cells[np.uint64(row * COLUMNS + column)]
    return bubbles == 0


@rule
def _draw_colour(state: Record) -> int:
    """Draw one of the colours that are on the board."""
    present = np.uint8(0)
    for cell in range(CELLS):
        present = np.uint8(present | np.uint8(1 << (state.cells[cell] & 7)))
    colours = np.int64(present) & ~1
    return nth_bit(colours, draw(state, count_bits(colours)))


@rule
def _begin_level(state: Record, tables: Record, level: int, deal: bool) -> None:
    state.extras[LEVEL], state.extras[STAGGER], state.extras[FOULS] = level, 0, 0
    state.shots = SHOTS_PER_LEVEL
    if deal:
        formation = tables.formations[level, draw(state, tables.formations.shape[1])]
        colour = 0
        for cell in range(CELLS):
            if formation[cell]:
                fresh, clump = draw_two(state, tables.colours[level], _CLUMPING)
                colour = fresh + 1 if clump or not colour else colour
                state.cells[cell] = colour
    for place in (LOADED, NEXT):
        state.extras[place] = _draw_colour(state)


@rule
def _start(state: Record, tables: Record, deal: bool) -> None:
    _begin_level(state, tables, tables.first_level, deal)


@rule
def _act(state: Record, tables: Record, action: float, log: Record | None) -> int:
    cells, stagger = state.cells, np.int64(state.extras[STAGGER])
    neighbours = tables.neighbours[state.extras[STAGGER]]
    x, y = fly(cells, stagger, state.depth, action / tables.aim_steps + tables.first_aim, log)
    cell = landing_cell(cells, neighbours, stagger, x, y)
    cells[cell] = state.extras[LOADED]
    emit(log, BubbleEvent.STUCK, 0, cell, cells[cell])
    state.shots -= 1
    popped = _pop(cells, neighbours, cell, log)
    if not popped:
        state.extras[FOULS] += 1
        return 0
    points = popped * POP_POINTS + drop_loose(cells, neighbours, log) * DROP_POINTS
    if _row_is_empty(state, 0):
        emit(log, BubbleEvent.CLEARED, 0, 0, state.shots * UNUSED_SHOT_POINTS)
        points += state.shots * UNUSED_SHOT_POINTS
    return points


@rule
def _push_row(state: Record, tables: Record, log: Record | None) -> None:
    for cell in range(CELLS - 1, COLUMNS - 1, -1):
        state.cells[np.uint64(cell)] = state.cells[np.uint64(cell - COLUMNS)]
    for cell in range(COLUMNS):
        state.cells[cell] = 1 + draw(state, tables.colours[state.extras[LEVEL]])
    state.extras[STAGGER] ^= 1  # So each row keeps its shift, and each bubble its neighbours.
    emit(log, BubbleEvent.PUSHED, 0, 0, 0)


@rule
def _chance(state: Record, tables: Record, log: Record | None) -> int:
    if _row_is_empty(state, 0):
        if state.extras[LEVEL] < tables.last_level:
            _begin_level(state, tables, state.extras[LEVEL] + 1, True)
        return 0
    if state.extras[FOULS] == FOULS_PER_ROW:
        state.extras[FOULS] = 0
        if _row_is_empty(state, SAFE_ROWS):
            _push_row(state, tables, log)
    state.extras[LOADED] = state.extras[NEXT]
    state.extras[NEXT] = _draw_colour(state)
    return 0


@rule
def _judge(state: Record, tables: Record) -> int:
    depth = ROWS
    while depth and _row_is_empty(state, depth - 1):
        depth -= 1
    state.depth, state.won = depth, depth == 0
    state.extras[SHOTS_GAUGE] = (state.shots + SHOTS_PER_NOTCH - 1) // SHOTS_PER_NOTCH
    for action in range(len(state.legal)):
        state.legal[action] = 1
    if depth > SAFE_ROWS:
        return DANGER_LINE
    return CLEARED if depth == 0 else OUT_OF_SHOTS if state.shots == 0 else 0


@rule
def _level(state: Record, tables: Record) -> int:
    return state.extras[LEVEL] + 1


RULES = Rules(_start, _act, _chance, _judge, progress=_level)
