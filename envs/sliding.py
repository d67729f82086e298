"""Sliding, its legal swipes and spawning, for every game that has them.

All that they know of a board is its table of lines. A set of cells is the bits of one integer.
"""

import numpy as np

from .compiling import rule
from .compiling.intrinsics import (
    as_constants,
    at_least,
    constant,
    count_16_bits,
    count_bits,
    lowest_bit,
    nth_bit,
    nth_of_16_bits,
    rotated,
)
from .events import Kind, emit
from .state.records import Record
from .state.stream import draw_two

UP, RIGHT, DOWN, LEFT = range(4)
SWIPES = ("up", "right", "down", "left")


def grid_tables(size: int) -> dict[str, np.ndarray]:
    """`lines[swipe]` lists each line's cells from the wall that tiles slide to. The rest follow from it.

    A swipe brings a tile to each of its `targets` from the cell that is its `strides` further on.
    `neighbours` has the pairs of cells along each axis, and `axis_swipes` the two swipes along it.
    """
    cells = np.arange(size * size, dtype=np.uint8).reshape(size, size)
    lines = np.array([cells.T, cells[:, ::-1], cells.T[:, ::-1], cells])
    pairs = np.stack([lines[..., :-1], lines[..., 1:]], axis=-1).reshape(len(lines), -1, 2).astype(np.int64)
    strides = pairs[:, 0, 1] - pairs[:, 0, 0]
    forward = np.flatnonzero(strides > 0)
    return {"lines": lines} | as_constants(
        strides=strides,
        targets=(1 << pairs[..., 0]).sum(axis=1),
        neighbours=pairs[forward],
        axis_swipes=(np.abs(strides) == strides[forward, None]) @ (1 << np.arange(len(lines))),
    )


def merge_tables(merged: np.ndarray, points: np.ndarray) -> dict[str, np.ndarray]:
    """`merged[a, b]` is the tile that two become, or 0, and `points[tile]` is what making one scores."""
    return {"merged": merged, "points": points, "partners": (merged != 0) @ (1 << np.arange(len(merged)))}


def bag(weights: dict[int, int]) -> np.ndarray:
    """Each value as many times as its weight, to draw from uniformly."""
    return np.repeat(list(weights), list(weights.values())).astype(np.uint8)


def spawn_odds(tables: np.ndarray, cell_values: int) -> np.ndarray:
    """Of each value of the tile that `spawn` draws from the tables' bag."""
    return np.bincount(tables["bag"][0], minlength=cell_values) / len(tables["bag"][0])


@rule
def slide_line(cells: np.ndarray, line: np.ndarray, merges: Record | None, log: Record | None) -> int:
    """Slide one line to its first cell, and return the points. Branch-free, since boards are random.

    `merges` has the `merge_tables`, in a game whose tiles merge:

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
def legal_swipes(state: Record, tables: Record, merges: Record | None) -> int:
    """Bit s is set if swipe s would move a tile: into an empty cell, or onto one that it merges with."""
    strides, targets = constant(tables, "strides"), constant(tables, "targets")
    empty, swipes = empty_cells(state), 0
    for swipe in range(len(strides)):
        swipes |= (rotated(~empty, strides[swipe]) & empty & targets[swipe] != 0) << swipe
    if merges is not None:
        cells, neighbours = state.cells, constant(tables, "neighbours")
        for axis in range(len(neighbours)):
            meeting = 0
            for pair in range(neighbours.shape[1]):
                first, second = np.uint64(neighbours[axis, pair, 0]), np.uint64(neighbours[axis, pair, 1])
                meeting |= merges.partners[cells[first]] >> (cells[second] & 63)
            swipes |= (meeting & 1) * constant(tables, "axis_swipes")[axis]
    return swipes


@rule
def set_legal(state: Record, swipes: int) -> None:
    for swipe in range(len(state.legal)):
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
def spawn_outcome(state: Record, tiles: np.ndarray, odds: np.ndarray, index: int) -> float:
    """Make `spawn`'s outcome number `index` happen, and return its odds, or 0 when there are no more.

    `tiles` are the bag's different tiles, with their `odds`.
    """
    empty, (nth, kind) = empty_cells(state), divmod(index, len(tiles))
    if nth == count_bits(empty):
        return 0.0
    state.cells[nth_bit(empty, nth)] = tiles[kind]
    return odds[kind] / count_bits(empty)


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
