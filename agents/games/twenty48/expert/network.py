"""An n-tuple network whose sum is the logit of an afterstate's risk: that the episode is lost soon.

Four tuples see all tiles from 1,024 up as alike, so what is learnt beside one set of large tiles holds beside
any. Two more see the order of the large tiles, and treat tiles up to 16 as empty cells.
"""

from typing import Any

import numpy as np

from .....envs.compiling import rule
from ..ntuple.network import total
from .bitboards import BLOCK, mirrored, transposed, upside_down

DISCOUNT = np.float32(1 - 1 / 500)
"""How much less a loss counts for each move that it is away."""
FEATURES = 48

_VALUES = 11
_RUNS, _TABLE_SIZE = _VALUES**3, _VALUES**6
SIZE = 6 * _TABLE_SIZE
# An untrained network expects to lose. An optimistic one would explore every kind of untidy board.
_FIRST_LOGIT = np.float32(2)


def _run_numbers(lowest: int) -> np.ndarray:
    """Tabulate a number for the bits of each three cells in a row."""
    values = np.clip(np.arange(BLOCK + 1) - lowest, 0, _VALUES - 1)
    return np.add.outer(np.add.outer(values * _VALUES**2, values * _VALUES), values).ravel().astype(np.uint16)


_SMALL, _LARGE = _run_numbers(0), _run_numbers(4)


@rule
def _place(board: int, numbers: np.ndarray, first: int, second: int) -> Any:
    """Return the weight index of the tuple of three cells from `first` and three cells from `second`."""
    runs = numbers[np.uint64(board >> 4 * first & 0xFFF)], numbers[np.uint64(board >> 4 * second & 0xFFF)]
    return np.int64(runs[0]) + _RUNS * np.int64(runs[1])


@rule
def _locate_as_it_lies(board: int, places: np.ndarray) -> None:
    places[0] = _place(board, _SMALL, 0, 3)
    places[1] = _place(board, _SMALL, 4, 7) + _TABLE_SIZE
    places[2] = _place(board, _SMALL, 0, 4) + 2 * _TABLE_SIZE
    places[3] = _place(board, _SMALL, 4, 8) + 3 * _TABLE_SIZE
    places[4] = _place(board, _LARGE, 0, 3) + 4 * _TABLE_SIZE
    places[5] = _place(board, _LARGE, 0, 4) + 5 * _TABLE_SIZE


@rule
def locate(board: int, places: np.ndarray) -> None:
    """Write the indices of the board's weights, in all eight symmetries, to `places`."""
    for first in range(0, FEATURES, 12):
        _locate_as_it_lies(board, places[first:])
        _locate_as_it_lies(transposed(board), places[first + 6 :])
        board = upside_down(board) if first == 12 else mirrored(board)


@rule
def logit_at(weights: np.ndarray, places: np.ndarray) -> Any:
    return total(weights, places) + _FIRST_LOGIT


@rule
def risk_of(logit: Any) -> Any:
    return np.float32(1) / (np.float32(1) + np.exp(-logit))
