"""The network, the search and the endgames as an agent."""

from concurrent.futures import CancelledError
from functools import cached_property

import numpy as np

from .....envs import checks
from .....envs.game import Game
from ....search.searcher import Searcher
from ....training.flat_weights import stored_weights
from ....training.weights import Weights
from ..ntuple.player import downgrade
from . import network
from .bitboards import BLOCK, packed, row_slides
from .endgame_file import GOALS, prob_of_four, solved_endgames
from .endgames import Endgames
from .search import Model, Tree, new_tree, value_some

_BEST_KNOWN = BLOCK - 1


class ExpertAgent(Searcher):
    """Plays 2048 to survive. Making the agent solves its endgames, unless they are cached."""

    values_are = "risk"
    default_depth = 7
    least_growth = 2.0

    def __init__(
        self, game: Game, saved: Weights, depth: int | None = None, seconds: float | None = None
    ) -> None:
        super().__init__(game, depth, seconds)
        if "largest_goal" not in saved.settings:
            raise ValueError("it is the expert of another board: train one with these options")
        self.largest_goal = checks.one_of("largest_goal", saved.settings["largest_goal"], GOALS)
        self._arrays = saved.arrays
        _ = self._model, self._endgames  # Loaded now, so that neither an error nor a wait comes during play.

    @cached_property
    def _model(self) -> Model:
        weights = stored_weights(self._arrays, network.SIZE)
        return Model(weights, row_slides(self.game), np.float32(prob_of_four(self.game)))

    @cached_property
    def _endgames(self) -> Endgames:
        return solved_endgames(self.game, self.largest_goal)

    @cached_property
    def _spare_trees(self) -> list[Tree]:
        return []

    def _values(self, roots: np.ndarray, depth: int, every: bool = False) -> np.ndarray:
        downgrade(cells := roots["cells"].astype(np.int16), _BEST_KNOWN, 1)
        todo, values, done = packed(cells.clip(max=BLOCK)), np.full(roots["legal"].shape, -np.inf), 0
        try:
            tree = self._spare_trees.pop()
        except IndexError:
            tree = new_tree(self.depth)
        while not self._abandoned:
            done += value_some(todo[done:], depth, tree, self._model, self._endgames, values[done:], every)
            if done == len(todo):
                self._spare_trees.append(tree)
                return values
        raise CancelledError
