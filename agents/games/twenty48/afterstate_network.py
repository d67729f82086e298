"""The `afterstate` networks of merging games, whose patterns share weights across the board's symmetries."""

import itertools
import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ....envs import boards
from ....envs.game import Game
from ...sb3.networks.patterns import Patterns

# Adam works on every weight at every update, so larger tables slow training down.
_LARGEST_SHARED_TABLE = 400_000


def _square_orbits(size: int) -> list[list[np.ndarray]]:
    """Do as `_orbits` does, in the order and with the repeats that stored weights for square boards have."""
    cells, half = boards.cell_numbers((size, size)), (size + 1) // 2
    images = [np.rot90(side, turns) for side in (cells, cells.T) for turns in range(4)]
    runs = [np.s_[row, start : start + 4] for row in range(half) for start in range(max(size // 2 - 1, 1))]
    squares = [
        np.s_[row : row + 2, column : column + 2] for row in range(size // 2) for column in range(row + 1)
    ]
    return [[image[part].ravel() for image in images] for part in (*runs, *squares)]


def _orbits(shape: boards.Shape) -> list[list[np.ndarray]]:
    """Group the runs of up to four cells and the squares of four by the board's symmetries."""
    cells, symmetries = boards.cell_numbers(shape), boards.symmetries(shape)
    windows = [((min(length, 4),), (axis,)) for axis, length in enumerate(shape)]
    windows += [((2, 2), axes) for axes in itertools.combinations(range(len(shape)), 2)]
    orbits = {}
    for window, axes in windows:
        for group in sliding_window_view(cells, window, axes).reshape(-1, math.prod(window)):
            images = np.unique(symmetries[:, group], axis=0)
            orbits.setdefault(frozenset(map(frozenset, images.tolist())), [*images])
    return [*orbits.values()]


def symmetric_patterns(game: Game, layers: list[int], values: int | None = None) -> Patterns:
    """Make a network of runs and squares of four cells, or of three where there are many kinds of tile."""
    shape, values = game.board_shape, values or game.cell_values
    orbits = _square_orbits(shape[0]) if shape == (shape[0], shape[0]) else _orbits(shape)
    longest = 4 if values**4 <= _LARGEST_SHARED_TABLE else 3
    return Patterns(
        np.full(game.cell_count, values), [[group[:longest] for group in each] for each in orbits]
    )


def symmetric_patterns_16(game: Game, layers: list[int]) -> Patterns:
    """Make `symmetric_patterns` with every tile past the 15th treated as the 15th."""
    return symmetric_patterns(game, layers, 16)
