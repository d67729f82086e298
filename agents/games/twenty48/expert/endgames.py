"""The endgames that are solved exactly, and where each position's best swipe is kept.

In an endgame, the six largest tiles are blocks in a corner, and must not move. The goal is a second tile like
the smallest of them, beside it. So only that tile's number and the ten free cells matter:

      #   #   #   4            #   #   #   4
      #   #  64  16     ->     #   #  64  64
      2   8  32  16            2   8   4   .
      .   .   2   4            .   .   .   2
"""

from typing import NamedTuple

import numpy as np

from .....envs.compiling import rule
from .....envs.sliding import DOWN, LEFT, RIGHT, UP
from .bitboards import BLOCK, ROW, layer_of, mirrored, packed, tile_at, transposed, upside_down

SMALLEST_GOAL, LARGEST_GOAL = 5, 9
"""As exponents: 32 and 512."""
SLACK = 64
"""How far the free tiles' sum may pass the goal. A position beyond that counts as lost."""
BLOCKS, BESIDE_SMALLEST = 0x0FFF0FFF, 1 << 4 * 7 | 1 << 4 * 10
NO_ADVICE = 4
PLACE_VALUES = np.array([1, 5, 25], np.uint8)
"""A byte holds the advice for three positions, as digits of base 5."""

SMALLEST_BLOCK, _OTHER_BLOCKS = 6, (0, 1, 2, 4, 5)
_UPPER_CELLS, _LOWER_CELLS = (3, 7, 8, 9, 10, 11), (12, 13, 14, 15)
_SUM_BITS = 10
_BASE = LARGEST_GOAL


class Halves(NamedTuple):
    """Every way to fill some of the free cells, in order of their layer and then of their largest tile.

    So each goal's are the first `counts[goal, layer]` from `firsts[layer]` on.
    """

    boards: np.ndarray
    firsts: np.ndarray
    counts: np.ndarray
    ranks: np.ndarray
    """Indexed by a half's cells as digits: the half's place in its layer, above the bits of that layer."""


class Numbering(NamedTuple):
    """A position's place in its layer follows from its upper half's layer, and its halves' ranks."""

    upper: Halves
    lower: Halves
    row_numbers: np.ndarray
    starts: np.ndarray
    """Indexed by goal, layer and the upper half's layer. The last of each row is the layer's size."""


class Endgames(NamedTuple):
    numbering: Numbering
    layer_starts: np.ndarray
    """Where each goal's layers begin in `advice`, or -1 for a layer with no advice."""
    advice: np.ndarray


def layer_count(goal: int) -> int:
    return (2**goal + SLACK) // 2 + 1


def _halves(cells: tuple[int, ...]) -> Halves:
    tiles = np.indices((_BASE,) * len(cells), np.int16).reshape(len(cells), -1)[::-1]
    layers, largest = (1 << tiles >> 1).sum(axis=0), tiles.max(axis=0)
    order = np.lexsort((largest, layers))
    counts = np.array(
        [np.bincount(layers[largest < goal], minlength=2**_SUM_BITS) for goal in range(_BASE + 1)]
    )
    firsts = counts[-1].cumsum() - counts[-1]
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order)) - firsts[layers[order]] << _SUM_BITS | layers[order]
    return Halves((tiles[:, order].T @ (1 << 4 * np.array(cells))), firsts, counts, ranks)


def numbering() -> Numbering:
    upper, lower = _halves(_UPPER_CELLS), _halves(_LOWER_CELLS)
    rows, row_numbers = np.indices((_BASE,) * 4).reshape(4, -1)[::-1].T, np.zeros(ROW + 1, np.uint16)
    row_numbers[packed(rows)] = np.arange(len(rows))
    layers = layer_count(LARGEST_GOAL) + 2  # A spawn can lead beyond the last.
    lower_layers = np.subtract.outer(np.arange(layers), np.arange(layers))
    sizes = upper.counts[:, None, :layers] * lower.counts[:, lower_layers] * (lower_layers >= 0)
    return Numbering(upper, lower, row_numbers, np.pad(sizes.cumsum(axis=2), ((0, 0), (0, 0), (1, 0))))


@rule
def place_of(board: int, goal: int, layer: int, numbering: Numbering) -> np.uint64:
    third, last = np.uint64(board >> 32 & ROW), np.uint64(board >> 48 & ROW)
    number = tile_at(board, 3) + _BASE * (tile_at(board, 7) + _BASE * np.int64(numbering.row_numbers[third]))
    upper, lower = (
        numbering.upper.ranks[np.uint64(number)],
        numbering.lower.ranks[numbering.row_numbers[last]],
    )
    upper_layer = upper & 2**_SUM_BITS - 1
    lowers = numbering.lower.counts[np.uint64(goal), np.uint64(layer - upper_layer)]
    start = numbering.starts[np.uint64(goal), np.uint64(layer), np.uint64(upper_layer)]
    return np.uint64(start + (upper >> _SUM_BITS) * lowers + (lower >> _SUM_BITS))


@rule
def _is_endgame(board: int, goal: int) -> bool:
    """Return whether a board is an endgame of the goal. Its blocks must all differ, or they could merge."""
    present = 1 << goal
    for cell in _OTHER_BLOCKS:
        if tile_at(board, cell) < goal or present >> tile_at(board, cell) & 1:
            return False
        present |= 1 << tile_at(board, cell)
    largest = 0
    for cell in _UPPER_CELLS + _LOWER_CELLS:
        largest = max(largest, tile_at(board, cell))
    return largest < goal


@rule
def _look_up(board: int, endgames: Endgames) -> int:
    goal = tile_at(board, SMALLEST_BLOCK)
    if not (SMALLEST_GOAL <= goal <= LARGEST_GOAL and _is_endgame(board, goal)):
        return NO_ADVICE
    layer = layer_of(board & ~BLOCKS)
    if layer >= endgames.layer_starts.shape[1] or endgames.layer_starts[goal, layer] < 0:
        return NO_ADVICE
    byte, digit = divmod(np.int64(place_of(board, goal, layer, endgames.numbering)), len(PLACE_VALUES))
    return np.int64(endgames.advice[endgames.layer_starts[goal, layer] + byte] // PLACE_VALUES[digit]) % 5  # pyright: ignore


@rule
def advised_swipe(board: int, endgames: Endgames) -> int:
    """Return the best swipe for an endgame with its blocks in any corner, or NO_ADVICE for other boards."""
    up, right, down, left = UP, RIGHT, DOWN, LEFT
    if max(board & BLOCK, tile_at(board, 12)) < max(tile_at(board, 3), tile_at(board, 15)):
        board, left, right = mirrored(board), right, left
    if board & BLOCK < tile_at(board, 12):
        board, up, down = upside_down(board), down, up
    if tile_at(board, 2) < tile_at(board, 8):
        board, up, right, down, left = transposed(board), left, down, right, up
    return (up, right, down, left, NO_ADVICE)[_look_up(board, endgames)]
