"""Rules for sliding and spawning tiles on a board of any shape, which all sliding games share.

These rules know the board only through its `grid_tables`. A set of cells is the bits of one integer.
"""

import numpy as np

from . import boards
from .compiling import rule
from .compiling.cell_sets import WIDTH, zeros, zeros_from
from .compiling.intrinsics import (
    as_constants,
    constant,
    count_16_bits,
    count_bits,
    lowest_bit,
    nth_bit,
    nth_of_16_bits,
)
from .events import Kind, emit
from .state.records import Record
from .state.stream import draw_two

UP, RIGHT, DOWN, LEFT = range(4)
SWIPES = boards.SWIPES


def grid_tables(shape: boards.Shape) -> dict[str, np.ndarray]:
    """Build the tables that the sliding rules read.

    `padded_lines[swipe]` has each line's cells, starting at the wall that tiles slide to: see `line_shape`.
    The other tables are for `legal_swipes`, and have a row for each axis. `firsts` lists the cells that have
    a neighbour `strides` further on, repeated to fill the row, and `first_sets` holds those cells as bit
    sets. `axis_swipes` are the swipes toward index 0 and away from it.

    Args:
        shape: The board's shape.

    Returns:
        Keyword arguments for `pack`.
    """
    lines, moves, axes = boards.lines(shape), boards.moves(shape), range(len(shape))
    line_shapes = np.array([each.shape for each in lines])
    padded = np.zeros((len(lines), *line_shapes.max(axis=0)), np.uint8)
    for swipe, each in enumerate(lines):
        padded[swipe, : len(each), : each.shape[1]] = each
    along = [boards.lines_along(shape, axis) for axis in axes]
    firsts = [each[:, :-1].ravel() for each in along]
    first_sets = np.zeros((len(shape), -(-lines[0].size // WIDTH)), np.int64)
    for sets, cells in zip(first_sets, firsts, strict=True):
        np.add.at(sets, cells // WIDTH, 1 << cells % WIDTH)
    return {"padded_lines": padded} | as_constants(
        line_shapes=line_shapes,
        strides=np.array([each[0, 1] - each[0, 0] for each in along]),
        firsts=np.array([np.resize(cells, max(map(len, firsts))) for cells in firsts]),
        first_sets=first_sets,
        axis_swipes=np.array([[moves.index((axis, way)) for way in (-1, 1)] for axis in axes]),
    )


def merge_tables(merged: np.ndarray, points: np.ndarray) -> dict[str, np.ndarray]:
    """Build the tables that make sliding tiles merge.

    Args:
        merged: `merged[a, b]` is the tile that tiles `a` and `b` become, or 0 if they do not merge.
        points: `points[tile]` is the score for making that tile.

    Returns:
        Keyword arguments for `pack`.
    """
    return {"merged": merged, "points": points, "partners": (merged != 0) @ (1 << np.arange(len(merged)))}


def bag(weights: dict[int, int]) -> np.ndarray:
    """Build a bag of tiles for `spawn` to draw from uniformly.

    Args:
        weights: The integer weight of each cell value.

    Returns:
        An array that holds each cell value as many times as its weight.
    """
    return np.repeat(list(weights), list(weights.values())).astype(np.uint8)


def spawn_probs(tables: np.ndarray, cell_values: int) -> np.ndarray:
    """Find the distribution of a tile that is drawn from the bag.

    Args:
        tables: The game's tables, which include a `bag`.
        cell_values: The number of values that a cell can hold.

    Returns:
        The probability of each cell value.
    """
    return np.bincount(tables["bag"][0], minlength=cell_values) / len(tables["bag"][0])


@rule
def slide_line(cells: np.ndarray, line: np.ndarray, merges: Record | None, log: Record | None) -> int:
    """Slide one line of tiles toward its first cell. With merging, `2 . 2 2 4` becomes `4 2 4 . .`.

    Args:
        cells: The board's cells, which are changed in place.
        line: The numbers of the line's cells.
        merges: A record with the `merge_tables`, or None if tiles do not merge.
        log: The event log, or None.

    Returns:
        The points of the merges.
    """
    filled = points = unmerged = 0  # The loop avoids branches, which random boards would mispredict.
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
def line_shape(tables: Record, swipe: int) -> tuple[int, int]:
    """Measure the lines of a swipe. Line `i` is `tables.padded_lines[swipe, i, :length]`.

    Args:
        tables: The game's tables, which include the `grid_tables`.
        swipe: The action.

    Returns:
        The number of lines, and their length.
    """
    padded, shapes = tables.padded_lines[0], constant(tables, "line_shapes")
    all_alike = padded.size == shapes[0, 0] * shapes[0, 1]  # Constant sizes let the compiler unroll loops.
    return padded.shape if all_alike else (shapes[swipe, 0], shapes[swipe, 1])


@rule
def slide(state: Record, tables: Record, swipe: int, merges: Record | None, log: Record | None) -> int:
    """Slide every tile as far as it goes.

    Args:
        state: The env's state.
        tables: The game's tables, which include the `grid_tables`.
        swipe: The action.
        merges: A record with the `merge_tables`, or None if tiles do not merge.
        log: The event log, or None.

    Returns:
        The points of the merges.
    """
    lines, (count, length) = tables.padded_lines[np.uint64(swipe)], line_shape(tables, swipe)
    points = 0
    for line in range(count):
        points += slide_line(state.cells, lines[line, :length], merges, log)
    return points


@rule
def empty_cells(state: Record) -> int:
    """Find the empty cells.

    Args:
        state: The env's state.

    Returns:
        An integer with bit `i` set if cell `i` is empty. On a board of over 63 cells, the result can only be
        tested for truth: use `count_empty` and `nth_empty` there.
    """
    return zeros(state.cells)


@rule
def count_empty(state: Record) -> int:
    """Count the empty cells, on a board of any size.

    Args:
        state: The env's state.

    Returns:
        The number of empty cells.
    """
    if len(state.cells) <= 16:
        return count_16_bits(zeros_from(state.cells, 0))
    count = 0
    for first in range(0, len(state.cells), WIDTH):
        count += count_bits(zeros_from(state.cells, first))
    return count


@rule
def nth_empty(state: Record, nth: int) -> int:
    """Find one empty cell, on a board of any size.

    Args:
        state: The env's state.
        nth: The number of empty cells to skip. It must be less than `count_empty(state)`.

    Returns:
        The cell's number.
    """
    if len(state.cells) <= 16:
        return nth_of_16_bits(zeros_from(state.cells, 0), nth)
    first = 0
    while first + WIDTH < len(state.cells) and nth >= count_bits(zeros_from(state.cells, first)):
        nth -= count_bits(zeros_from(state.cells, first))
        first += WIDTH
    return first + nth_bit(zeros_from(state.cells, first), nth)


@rule
def legal_swipes(state: Record, tables: Record, merges: Record | None) -> int:
    """Find the swipes that would move a tile into an empty cell, or onto a tile that it merges with.

    Args:
        state: The env's state.
        tables: The game's tables, which include the `grid_tables`.
        merges: A record with the `merge_tables`, or None if tiles do not merge.

    Returns:
        An integer with bit `s` set if swipe `s` is legal.
    """
    cells, swipes = state.cells, 0
    strides, first_sets = constant(tables, "strides"), constant(tables, "first_sets")
    firsts, axis_swipes = constant(tables, "firsts"), constant(tables, "axis_swipes")
    for axis in range(len(strides)):
        for part in range(first_sets.shape[1]):
            near, far = zeros_from(cells, part * WIDTH), zeros_from(cells, part * WIDTH + strides[axis])
            swipes |= (near & ~far & first_sets[axis, part] != 0) << axis_swipes[axis, 0]
            swipes |= (far & ~near & first_sets[axis, part] != 0) << axis_swipes[axis, 1]
    if merges is not None:
        for axis in range(len(strides)):
            meeting = 0
            for pair in range(firsts.shape[1]):
                first, second = np.uint64(firsts[axis, pair]), np.uint64(firsts[axis, pair] + strides[axis])
                meeting |= merges.partners[cells[first]] >> (cells[second] & 63)
            swipes |= (meeting & 1) << axis_swipes[axis, 0] | (meeting & 1) << axis_swipes[axis, 1]
    return swipes


@rule
def set_legal(state: Record, swipes: int) -> None:
    """Write the action mask, `state.legal`.

    Args:
        state: The env's state.
        swipes: An integer with bit `s` set if swipe `s` is legal.
    """
    for swipe in range(len(state.legal)):
        state.legal[swipe] = swipes >> swipe & 1


@rule
def place(state: Record, cell: int, tile: int, log: Record | None) -> None:
    """Put a new tile in a cell, and record the event.

    Args:
        state: The env's state.
        cell: The cell's number.
        tile: The tile's cell value.
        log: The event log, or None.
    """
    state.cells[np.uint64(cell)] = tile
    emit(log, Kind.SPAWNED, 0, cell, tile)


@rule
def spawn(state: Record, tiles: np.ndarray, log: Record | None) -> None:
    """Put a random tile in a uniformly chosen empty cell. The board must have an empty cell.

    Args:
        state: The env's state.
        tiles: The tiles to draw from uniformly, as from `bag`.
        log: The event log, or None.
    """
    nth, pick = draw_two(state, count_empty(state), len(tiles))
    place(state, nth_empty(state, nth), tiles[pick], log)


@rule
def spawn_outcome(state: Record, tiles: np.ndarray, probs: np.ndarray, index: int) -> float:
    """Apply one of the possible outcomes of `spawn`, for a search that lists them all.

    Args:
        state: The env's state.
        tiles: The distinct tiles in the bag.
        probs: The probability of each of those tiles.
        index: The outcome's number, from 0.

    Returns:
        The outcome's probability, or 0 if `index` is past the last outcome.
    """
    empty, (nth, kind) = count_empty(state), divmod(index, len(tiles))
    if nth == empty:
        return 0.0
    state.cells[nth_empty(state, nth)] = tiles[kind]
    return probs[kind] / empty


@rule
def remove(state: Record, cells: int) -> None:
    """Empty some cells.

    Args:
        state: The env's state.
        cells: An integer with bit `i` set for each cell `i` to empty.
    """
    while cells:
        state.cells[lowest_bit(cells)] = 0
        cells &= cells - 1


@rule
def deal_two(state: Record, tables: Record, deal: bool) -> None:
    """Spawn two tiles. A game can use this as its `start` rule.

    Args:
        state: The env's state.
        tables: The game's tables, which include a `bag`.
        deal: False if the user gave a board, which is then left as it is.
    """
    for _ in range(2 if deal else 0):
        spawn(state, tables.bag, None)
