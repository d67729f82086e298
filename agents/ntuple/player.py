"""A trained n-tuple network as an agent."""

from typing import Any

import numpy as np

from ...envs import sliding
from ...envs.bits import count_bits, nth_bit
from ...envs.compiling import rule
from ...envs.game import Game
from ...envs.records import Record
from ..expectimax import Searcher
from ..weights import Weights
from .network import WEIGHT_SCALE, check_game, layout, locate, spread, total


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


class NTupleAgent(Searcher):
    """At depth 1 it plays what it learnt, with no search."""

    default_depth = 3
    margin = 1000.0

    def __init__(
        self, game: Game, saved: Weights, depth: int | None = None, seconds: float | None = None
    ) -> None:
        check_game(game)
        super().__init__(game, _every_spawn, _appraise, depth, seconds)
        self.least_odds = 0.02 / 2 ** max(self.depth - 4, 0)
        self._matrix, size = layout(saved.settings["tuples"])
        self._weights = spread(
            saved.arrays["gaps"], saved.arrays["weights"].astype(np.float32) * WEIGHT_SCALE, size
        )
        self._tiles, counts = np.unique(game.tables["bag"], return_counts=True)
        self._odds = counts / counts.sum()

    def model(self) -> Any:
        places = np.zeros(self._matrix.shape[1], np.uint32)
        return self._matrix, self._weights, places, self._tiles, self._odds
