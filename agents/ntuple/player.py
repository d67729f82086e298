"""A trained n-tuple network as an agent."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...envs import sliding
from ...envs.compiling import from_python, rule
from ...envs.game import Game
from ...envs.state.records import Record
from ..search.expectimax import MAX_DEPTH, Searcher
from ..search.sampling import sample_chance
from ..training.weights import Weights
from .network import WEIGHT_SCALE, layout, locate, ntuple_settings, spread, total

# As exponents: 4,096 and 256.
_BEST_KNOWN, _SMALLEST_GAP = 12, 8
_SAMPLES = 16


class _Model(NamedTuple):
    codes: np.ndarray
    matrix: np.ndarray
    weights: np.ndarray
    places: np.ndarray
    tiles: np.ndarray
    odds: np.ndarray
    samples: np.ndarray


@rule
def _every_spawn(
    rules: Any, state: Record, tables: Record, model: _Model, level: int, index: int
) -> tuple[float, int]:
    """A `branch` for a game whose rules say that chance is one tile from the bag."""
    if not rules.spawns(state):
        return (0.0 if index else 1.0), 0
    return sliding.spawn_outcome(state, model.tiles, model.odds, index), 0


@rule
def _value(rules: Any, state: Record, tables: Record, model: _Model) -> float:
    """No future is worth less than the none that a lost game has."""
    locate(state, model.codes, model.matrix, model.places)
    return max(float(total(model.weights, model.places)), 0.0)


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
        super().__init__(game, depth, seconds)
        ntuple_settings(game)
        self.least_odds = 0.02 / 2 ** max(self.depth - 4, 0)
        self._codes, self._matrix, self._size = layout(
            saved.settings["tuples"], saved.settings.get("tile_values", 16)
        )
        self._sparse = saved.arrays["gaps"], saved.arrays["weights"]
        if not np.isfinite(self._sparse[1]).all() or self._weights.ndim != 1:
            raise ValueError("its weights are not a list of finite numbers")
        odds = sliding.spawn_odds(game.tables, game.cell_values) if game.rules.spawns else np.empty(0)
        self._chance = np.flatnonzero(odds), odds[odds > 0], np.full(MAX_DEPTH, _SAMPLES)

    @cached_property
    def _weights(self) -> np.ndarray:
        gaps, weights = self._sparse
        return spread(gaps, weights.astype(np.float32) * WEIGHT_SCALE, self._size)

    def own_rules(self) -> tuple[Any, Any]:
        return _every_spawn if self.game.rules.spawns else sample_chance, _value

    def model(self) -> Any:
        places = np.zeros(self._matrix.shape[1], np.uint32)
        return _Model(self._codes, self._matrix, self._weights, places, *self._chance)

    def choose(self, seen: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        if self.profile.downgrades:
            downgrade(seen := np.array(seen, np.int16, order="C"))
        return super().choose(seen, masks, keys)
