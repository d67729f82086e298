"""A 4 × 4 board as one integer, with a tile's exponent in each four bits and the first cell lowest.

A set of cells is a mask with the lowest of each cell's four bits set.
"""

import numpy as np

from .....envs import sliding
from .....envs.compiling import rule
from .....envs.game import Game
from .....envs.merging.row_tables import tabulate
from .....envs.state.records import pack

BLOCK = 15
"""The highest exponent. A tile with this exponent merges with nothing."""
EVERY_CELL = 0x1111111111111111
ROW = 0xFFFF


def packed(cells: np.ndarray) -> np.ndarray:
    return np.bitwise_or.reduce(cells.astype(np.int64) << 4 * np.arange(cells.shape[-1]), axis=-1)


def row_slides(game: Game) -> np.ndarray:
    """Tabulate each row after a swipe left and after a swipe right, by the game's own rules."""
    merged, points = game.tables["merged"][0, : BLOCK + 1, : BLOCK + 1], game.tables["points"][0, : BLOCK + 1]
    merges = pack(**sliding.merge_tables(np.where(merged <= BLOCK, merged, 0), points))
    slid_rows = tabulate(game.board_shape, merges)["slid_rows"]
    return packed(slid_rows[..., None] >> 8 * np.arange(4) & BLOCK).astype(np.uint16)


@rule
def tile_at(board: int, cell: int) -> int:
    return board >> 4 * cell & BLOCK


@rule
def empty_cells(board: int) -> int:
    board |= board >> 2
    return ~(board | board >> 1) & EVERY_CELL


@rule
def layer_of(board: int) -> int:
    """Return half the sum of the board's tiles. A swipe keeps it, and a new tile adds its exponent."""
    layer = 0
    for cell in range(16):
        layer += 1 << tile_at(board, cell) >> 1
    return layer


@rule
def _swapped(board: int, lower: int, distance: int) -> int:
    """Swap the bits of `lower` with the bits that are `distance` above them."""
    differing = (board ^ board >> distance) & lower
    return board ^ differing ^ differing << distance


@rule
def transposed(board: int) -> int:
    return _swapped(_swapped(board, 0x0000F0F00000F0F0, 12), 0x00000000FF00FF00, 24)


@rule
def mirrored(board: int) -> int:
    return _swapped(_swapped(board, 0x00FF00FF00FF00FF, 8), 0x0F0F0F0F0F0F0F0F, 4)


@rule
def upside_down(board: int) -> int:
    return _swapped(_swapped(board, 0x00000000FFFFFFFF, 32), 0x0000FFFF0000FFFF, 16)


@rule
def _left_and_right(board: int, slides: np.ndarray) -> tuple[int, int]:
    left = right = 0
    for shift in range(0, 64, 16):
        row = np.uint64(board >> shift & ROW)
        left |= np.int64(slides[row, 0]) << shift
        right |= np.int64(slides[row, 1]) << shift
    return left, right  # pyright: ignore[reportReturnType]


@rule
def swiped(board: int, slides: np.ndarray) -> tuple[int, int, int, int]:
    """Return the board after each action. An illegal action leaves the board as it was."""
    (left, right), (up, down) = _left_and_right(board, slides), _left_and_right(transposed(board), slides)
    return transposed(up), right, transposed(down), left
