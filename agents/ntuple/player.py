"""A trained n-tuple network as an agent."""

from functools import cached_property
from typing import Any

import numpy as np

from ...envs import sliding
from ...envs.bits import count_bits, nth_bit
from ...envs.compiling import from_python, rule
from ...envs.game import Game
from ...envs.records import Record
from ...envs.twenty48 import Twenty48
from ..expectimax import Searcher
from ..weights import Weights
from .network import WEIGHT_SCALE, check_game, layout, locate, spread, total

# As exponents: 4,096 and 256.
_BEST_KNOWN, _SMALLEST_GAP = 12, 8


@rule
def _every_spawn(
    rules: Any, state: Record, tables: Record, model: Any, level: int, index: int
) -> tuple[float, int]:
    tiles, odds = model[3], model[4]
    empty = sliding.empty_cells(state)
    nth, kind = index // len(tiles), index % len(tiles)
    if nth == count_bits(empty):
        return 0.0, 0
    state.cells[nth_bit(empty, nth)] = tiles[kind]
    return odds[kind] / count_bits(empty), 0


@rule
def _appraise(state: Record, model: Any) -> float:
    """No future is worth less than the none that a lost game has."""
    matrix, weights, places = model[0], model[1], model[2]
    locate(state, matrix, places)
    return max(float(total(weights, places)), 0.0)


@from_python
@rule
def downgrade(boards: np.ndarray) -> None:
    """Halve every tile above the largest missing one, until the board is of a kind that was often met.

    This is Guei's tile downgrading. It leaves the legal moves as they are, and lets the network build
    8,192 + 8,192 as surely as it learnt to build 4,096 + 4,096:

        16384 4096 2048 64  ->  4096 2048 1024 64
    """
    for index in range(len(boards)):
        board = boards[index]
        while True:
            present = top = 0
            for tile in board:
                present, top = present | 1 << tile, max(top, tile)
            missing = top
            while missing >= _SMALLEST_GAP and present >> missing & 1:
                missing -= 1
            if top <= _BEST_KNOWN or missing < _SMALLEST_GAP:
                break
            for cell in range(len(board)):
                board[cell] -= board[cell] > missing


class NTupleAgent(Searcher):
    """At depth 1 it plays what it learnt, with no search."""

    default_depth = 2
    margin = 10_000.0

    def __init__(
        self, game: Game, saved: Weights, depth: int | None = None, seconds: float | None = None
    ) -> None:
        check_game(game)
        super().__init__(game, depth, seconds)
        self.least_odds = 0.02 / 2 ** max(self.depth - 4, 0)
        self._matrix, self._size = layout(saved.settings["tuples"])
        self._sparse = saved.arrays["gaps"], saved.arrays["weights"]
        if not np.isfinite(self._sparse[1]).all() or self._weights.ndim != 1:
            raise ValueError("its weights are not a list of finite numbers")
        self._tiles, counts = np.unique(game.tables["bag"], return_counts=True)
        self._odds = counts / counts.sum()
        # Where unequal tiles merge, or one ends the game, a halved tile is not the same to play.
        self._downgrades = isinstance(game, Twenty48) and game.options["stop_at"] is None

    @cached_property
    def _weights(self) -> np.ndarray:
        gaps, weights = self._sparse
        return spread(gaps, weights.astype(np.float32) * WEIGHT_SCALE, self._size)

    def own_rules(self) -> tuple[Any, Any]:
        return _every_spawn, _appraise

    def model(self) -> Any:
        places = np.zeros(self._matrix.shape[1], np.uint32)
        return self._matrix, self._weights, places, self._tiles, self._odds

    def choose(self, seen: np.ndarray, masks: np.ndarray, luck: np.ndarray) -> np.ndarray:
        if self._downgrades:
            downgrade(seen := np.array(seen, np.int16, order="C"))
        return super().choose(seen, masks, luck)
