"""Sliding and spawning on a square grid, for every game that has them."""

import numpy as np

from .bits import at_least, count_16_bits, count_bits, lowest_bit, nth_bit, nth_of_16_bits
from .chance import draw_two
from .compiling import rule
from .events import Kind, emit
from .records import Record

UP, RIGHT, DOWN, LEFT = range(4)
SWIPES = ("up", "right", "down", "left")


def grid_tables(size: int) -> dict[str, np.ndarray]:
    """`lines[swipe]` lists each line's cells from the wall that tiles slide to."""
    cells = np.arange(size * size, dtype=np.uint8).reshape(size, size)
    return {"lines": np.array([cells.T, cells[:, ::-1], cells.T[:, ::-1], cells])}


def bag(weights: dict[int, int]) -> np.ndarray:
    """Each value as many times as its weight, to draw from uniformly."""
    return np.repeat(list(weights), list(weights.values())).astype(np.uint8)


@rule
def slide_line(cells: np.ndarray, line: np.ndarray, merges: Record | None, log: Record | None) -> int:
    """Slide one line to its first cell, and return the points. Branch-free, since boards are random.

    `merges` has `merged[a, b]`, which is 0 where two tiles do not merge, and `points[tile]`:

        2 . 2 2 4  ->  4 2 4 . .
    """
    filled = points = unmerged = 0
    for index in range(len(line)):
        tile = np.int64(cells[line[index]])
        joined = 0
        if merges is not None:
            joined = np.int64(merges.merged[np.uint64(unmerged), tile])
            points += merges.points[joined]
        target = filled - (joined != 0)
        cells[line[index]] = 0
        cells[line[np.uint64(target)]] = joined if joined else tile
        filled = target + (tile != 0)
        unmerged = 0 if joined else (tile if tile else unmerged)
        if tile:
            emit(log, Kind.SLID, line[index], line[target], tile)
        if joined:
            emit(log, Kind.MERGED, 0, line[target], joined)
    return points  # pyright: ignore[reportReturnType]


@rule
def slide(state: Record, tables: Record, swipe: int, merges: Record | None, log: Record | None) -> int:
    lines = tables.lines[np.uint64(swipe)]
    points = 0
    for line in range(len(lines)):
        points += slide_line(state.cells, lines[line], merges, log)
    return points


@rule
def empty_cells(state: Record) -> int:
    return ~at_least(state.cells, 1) & (1 << len(state.cells)) - 1


@rule
def past_first_column(size: int) -> int:
    first_column = ((1 << size * size) - 1) // ((1 << size) - 1)
    return first_column * ((1 << size) - 2)


@rule
def open_swipes(state: Record, tables: Record) -> int:
    """Bit s is set if swipe s would move a tile into an empty cell."""
    size = tables.lines.shape[1]
    empty = empty_cells(state)
    full = empty ^ (1 << size * size) - 1
    inner = past_first_column(size)
    return (
        (full >> size & empty != 0) << UP
        | (full << 1 & empty & inner != 0) << RIGHT
        | (full << size & empty != 0) << DOWN
        | (empty << 1 & full & inner != 0) << LEFT
    )


@rule
def set_legal(state: Record, swipes: int) -> None:
    for swipe in range(4):
        state.legal[swipe] = swipes >> swipe & 1


@rule
def place(state: Record, cell: int, tile: int, log: Record | None) -> None:
    state.cells[np.uint64(cell)] = tile
    emit(log, Kind.SPAWNED, 0, cell, tile)


@rule
def spawn(state: Record, tiles: np.ndarray, log: Record | None) -> None:
    """Put a tile from the bag `tiles` in a uniformly chosen empty cell. There must be one."""
    empty, small = empty_cells(state), len(state.cells) <= 16
    nth, pick = draw_two(state, count_16_bits(empty) if small else count_bits(empty), len(tiles))
    place(state, nth_of_16_bits(empty, nth) if small else nth_bit(empty, nth), tiles[pick], log)


@rule
def remove(state: Record, cells: int) -> None:
    while cells:
        state.cells[lowest_bit(cells)] = 0
        cells &= cells - 1


@rule
def deal_two(state: Record, tables: Record, deal: bool) -> None:
    """A game's `start`, from the bag in its tables."""
    for _ in range(2 if deal else 0):
        spawn(state, tables.bag, None)
