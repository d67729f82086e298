"""The network: a board's value is the sum of one weight for each tuple of cells in each of 8 symmetries."""

from typing import Any

import numpy as np

from .....envs import boards, checks
from .....envs.compiling import rule
from .....envs.game import Game
from .....envs.state.records import Record

CELLS = 16
_TUPLE_CELLS, _MAX_TUPLES = 6, 16
_PACKED_VALUES = 16

# Memory is the cost, and above all the number of pages in use. So an index interleaves its cells' bits, which
# packs the weights of small tiles together. The padding keeps blocks out of each other's cache sets.
_BIT_STRIDES = (1, 64, 64 * 64 + 272, 64 * (64 * 64 + 272) + 272)
_SPREAD = np.array(
    [
        sum(stride for bit, stride in enumerate(_BIT_STRIDES) if min(tile, 15) >> bit & 1)
        for tile in range(64)
    ],
    np.uint32,
)
_TABLE_SIZE = 64 * _BIT_STRIDES[-1] + 272


def check_game(game: Game) -> None:
    if game.board_shape != (4, 4):
        raise ValueError(
            f"ntuple plays merging games of 4 × 4 cells, not {game.title} on {boards.spelt(game.board_shape)}"
        )


def layout(tuples: Any, tile_values: int = _PACKED_VALUES) -> tuple[np.ndarray, np.ndarray, int]:
    """Return a code for each tile, a matrix from a coded board to its weights' indices, and their number.

    The network tells `tile_values` values of a cell apart. Any higher tile looks like the last of them.
    """
    packed = checks.whole_number("tile_values", tile_values, _PACKED_VALUES, len(_SPREAD)) == _PACKED_VALUES
    codes = _SPREAD if packed else np.minimum(np.arange(len(_SPREAD), dtype=np.uint32), tile_values - 1)
    cells = np.arange(CELLS).reshape(4, 4)
    symmetries = [np.rot90(side, turns).ravel() for side in (cells, cells.T) for turns in range(4)]
    if not 1 <= len(tuples) <= _MAX_TUPLES:
        raise ValueError(f"there must be 1 to {_MAX_TUPLES} tuples, not {len(tuples)}")
    columns, size = [], 0
    for chosen in tuples:
        whole = isinstance(chosen, list) and all(type(cell) is int for cell in chosen)
        if not whole or not 1 <= len(set(chosen) & set(range(CELLS))) == len(chosen) <= _TUPLE_CELLS:
            raise ValueError(f"a tuple must be up to 6 different cells from 0 to 15, not {chosen}")
        table_size = _TABLE_SIZE if packed else tile_values ** len(chosen)
        if table_size > _TABLE_SIZE:
            raise ValueError(f"with {tile_values} tile_values, the tuple {chosen} has too many cells")
        strides = (2 if packed else tile_values) ** np.arange(len(chosen))
        for symmetry in symmetries:
            columns.append(np.zeros(CELLS + 1, np.uint32))
            columns[-1][[*symmetry[chosen], CELLS]] = [*strides, size]
        size += table_size
    return codes, np.column_stack(columns), size


@rule
def _row(matrix: np.ndarray, first: int, tiles: Any, feature: Any) -> Any:
    return (
        matrix[first, feature] * tiles[0]
        + matrix[first + 1, feature] * tiles[1]
        + matrix[first + 2, feature] * tiles[2]
        + matrix[first + 3, feature] * tiles[3]
    )


@rule
def _tiles(state: Record, codes: np.ndarray, first: int) -> Any:
    cells = state.cells
    return codes[cells[first]], codes[cells[first + 1]], codes[cells[first + 2]], codes[cells[first + 3]]


@rule
def locate(state: Record, codes: np.ndarray, matrix: np.ndarray, places: np.ndarray) -> None:
    """Find the board's weight indices. The board is held in registers, so that the loop is vectorised."""
    top, upper = _tiles(state, codes, 0), _tiles(state, codes, 4)
    lower, bottom = _tiles(state, codes, 8), _tiles(state, codes, 12)
    for feature in range(np.uint64(len(places))):
        first_half = _row(matrix, 0, top, feature) + _row(matrix, 4, upper, feature)
        second_half = _row(matrix, 8, lower, feature) + _row(matrix, 12, bottom, feature)
        places[feature] = first_half + second_half + matrix[CELLS, feature]


@rule
def total(weights: np.ndarray, places: np.ndarray) -> Any:
    value = np.float32(0)
    for first in range(np.uint64(0), np.uint64(len(places)), np.uint64(4)):
        group = places[first:]
        value += (weights[group[0]] + weights[group[1]]) + (weights[group[2]] + weights[group[3]])
    return value
