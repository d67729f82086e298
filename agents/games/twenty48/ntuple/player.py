"""A trained n-tuple network as an agent."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .....envs import sliding
from .....envs.compiling import from_python, rule
from .....envs.game import Game
from .....envs.merging import MergeGame
from .....envs.state.game_options import all_options
from .....envs.state.records import Record
from ....agent import Turn
from ....search.expectimax import Expectimax
from ....search.sampling import sample_chance
from ....search.searcher import MAX_DEPTH
from ....training.flat_weights import stored_weights
from ....training.weights import Weights
from ..profile import doubles
from .network import check_game, layout, locate, total

# As exponents: 4,096 and 256.
_BEST_KNOWN, _SMALLEST_GAP = 12, 8
_SAMPLES = 16


class _Model(NamedTuple):
    codes: np.ndarray
    matrix: np.ndarray
    weights: np.ndarray
    places: np.ndarray
    tiles: np.ndarray
    probs: np.ndarray
    samples: np.ndarray


@rule
def _every_spawn(
    rules: Any, state: Record, tables: Record, model: _Model, level: int, index: int
) -> tuple[float, int]:
    """A `branch` for a game whose rules say that chance is one tile from the bag."""
    if not rules.spawns(state):
        return (0.0 if index else 1.0), 0
    return sliding.spawn_outcome(state, model.tiles, model.probs, index), 0


@rule
def _value(rules: Any, state: Record, tables: Record, model: _Model) -> float:
    """Value an afterstate by the network, but never below the zero that a lost episode is worth."""
    locate(state, model.codes, model.matrix, model.places)
    return max(float(total(model.weights, model.places)), 0.0)


@from_python
@rule
def downgrade(boards: np.ndarray, best_known: int, smallest_gap: int) -> None:
    """Halve every tile above the largest missing one, until none is above `best_known`, or none is missing
    from `smallest_gap` up.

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
            while missing >= smallest_gap and present >> missing & 1:
                missing -= 1
            if top <= best_known or missing < smallest_gap:
                break
            for cell in range(len(board)):
                board[cell] -= board[cell] > missing


class NTupleAgent(Expectimax):
    """Plays 2048 by an n-tuple network. At depth 1 it plays what it learnt, with no search."""

    game: MergeGame
    default_depth = 2
    margin = 10_000.0

    def __init__(
        self, game: Game, saved: Weights, depth: int | None = None, seconds: float | None = None
    ) -> None:
        super().__init__(game, depth, seconds)
        check_game(game)
        self._downgrades = doubles(self.game) and all_options(game)["stop_at"] is None
        self.min_prob = 0.02 / 2 ** max(self.depth - 4, 0)
        self._codes, self._matrix, self._size = layout(
            saved.settings["tuples"], saved.settings.get("tile_values", 16)
        )
        self._arrays = saved.arrays
        _ = self._weights  # Loaded now, so that a damaged file is found before play.
        probs = sliding.spawn_probs(game.tables, game.cell_values) if game.rules.spawns else np.empty(0)
        self._chance = np.flatnonzero(probs), probs[probs > 0], np.full(MAX_DEPTH, _SAMPLES)

    @cached_property
    def _weights(self) -> np.ndarray:
        return stored_weights(self._arrays, self._size)

    def own_rules(self) -> dict[str, Any]:
        return {"branch": _every_spawn if self.game.rules.spawns else sample_chance, "heuristic": _value}

    def model(self) -> Any:
        places = np.zeros(self._matrix.shape[1], np.uint32)
        return _Model(self._codes, self._matrix, self._weights, places, *self._chance)

    def _search(self, turn: Turn, every: bool) -> np.ndarray:
        if self._downgrades:
            turn = turn._replace(obs=np.array(turn.obs, np.int16, order="C"))
            downgrade(turn.obs, _BEST_KNOWN, _SMALLEST_GAP)
        return super()._search(turn, every)
