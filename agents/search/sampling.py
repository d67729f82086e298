"""The `search` agent, which plays every game with no training, by the plan in the game's profile."""

from typing import Any

import numpy as np

from ...envs.compiling import rule
from ...envs.game import Game
from ...envs.registry import resolve
from ...envs.state.records import Record
from ...envs.state.stream import scramble
from ..agent import Agent
from ..matches import OwnBoardAgent
from ..profiles import profile_of
from .expectimax import Expectimax
from .heuristics import SearchModel
from .searcher import MAX_DEPTH


@rule
def sample_chance(
    rules: Any, state: Record, tables: Record, model: Any, level: int, index: int
) -> tuple[float, int]:
    """A `branch` that runs the game's own `chance`. Sibling actions meet the same draws."""
    if index == model.samples[level]:
        return 0.0, 0
    state.stream = stream = scramble(state.stream + np.uint64(index + 1))
    points = rules.chance(state, tables, None)
    if state.stream == stream:  # Nothing was drawn, so there is one outcome.
        return (0.0 if index else 1.0), points
    return 1 / model.samples[level], points


class SearchAgent(Expectimax):
    """Expectimax that samples chance from RNGs of its own."""

    def __init__(self, game: Game, depth: int | None = None, seconds: float | None = None) -> None:
        plan = profile_of(game).search_plan()
        assert plan
        self.default_depth, self.cost = plan.depth, plan.cost
        self.loss, self.zero_sum, self.discount = plan.loss, plan.zero_sum, plan.discount
        self._samples, self._weight = np.pad(plan.samples, (0, MAX_DEPTH), "edge"), float(plan.weight)
        super().__init__(game, depth, seconds)

    def own_rules(self) -> dict[str, Any]:
        plan: Any = self.profile.search_plan()
        return {"branch": sample_chance, "heuristic": resolve(plan.heuristic)}

    def model(self) -> SearchModel:
        return SearchModel(self._samples, self._weight, np.zeros(1, self.profile.twin.state_type))


def search_agent(game: Any, depth: int | None = None, seconds: float | None = None) -> Agent:
    if profile_of(game).search_plan() is None:
        return OwnBoardAgent(game, SearchAgent(game.base, depth, seconds))
    return SearchAgent(game, depth, seconds)
