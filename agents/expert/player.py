"""The trained network as an agent, with expectimax over it."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ...envs import checks
from ...envs.compiling import rule
from ...envs.game import Game
from ...envs.planning.simulator import Simulator
from ...envs.state.records import Record
from ..profiles import ExpertPlan, profile_of
from ..search.expectimax import Expectimax
from ..search.sampling import sample_chance
from ..search.searcher import MAX_DEPTH
from ..training.flat_weights import stored_weights
from ..training.weights import Weights
from .network import Model, new_model, value, weight_count

SETTINGS = ("points_scale", "gamma", "loss")
"""The hyperparameters that are stored with the weights, since they say what a value means."""


def check_settings(settings: Mapping[str, Any]) -> list[float]:
    points_scale, gamma, loss = (checks.finite_number(name, settings[name]) for name in SETTINGS)
    if points_scale <= 0:
        raise ValueError(f"points_scale must be above 0, not {points_scale}")
    if not 0 <= gamma <= 1:
        raise ValueError(f"gamma must be from 0 to 1, not {gamma}")
    return [points_scale, gamma, loss]


@rule
def _play(rules: Any, state: Record, tables: Record, action: int) -> float:
    return rules.reward(rules.preview(state, tables, action, None))


@rule
def _chance_until_goal(
    rules: Any, state: Record, tables: Record, model: Model, level: int, index: int
) -> tuple[float, int]:
    if rules.is_goal(state):
        return 0.0, 0
    return sample_chance(rules, state, tables, model, level, index)


class ValueExpert(Expectimax):
    """Expectimax that samples chance, and values its last afterstates by a learnt network."""

    def __init__(
        self, game: Game, saved: Weights, depth: int | None = None, seconds: float | None = None
    ) -> None:
        plan = profile_of(game).expert_plan()
        self.default_depth, self.margin, self.cost = plan.depth, plan.margin, plan.cost
        super().__init__(game, depth, seconds, obs_type=plan.obs_type)
        if saved.settings.get("facts") != plan.features.size:
            raise ValueError("it is the expert of another board: train one with these options")
        self._points_scale, self.discount, self.loss = check_settings(saved.settings)
        self._samples, self._arrays = np.pad(plan.samples, (0, MAX_DEPTH), "edge"), saved.arrays
        _ = self._weights  # Loaded now, so that a damaged file is found before play.

    @cached_property
    def _plan(self) -> ExpertPlan:
        return self.profile.expert_plan()

    @property
    def planned(self) -> Game:
        return self._plan.game

    @cached_property
    def planner(self) -> Simulator:
        return Simulator(self.planned, obs_type=self._plan.obs_type)

    @cached_property
    def _weights(self) -> np.ndarray:
        return stored_weights(self._arrays, weight_count(self._plan.features))

    def own_rules(self) -> dict[str, Any]:
        return {
            "play": _play,
            "branch": _chance_until_goal,
            "heuristic": value,
            **self._plan.rules(),
        }

    def model(self) -> Model:
        return new_model(self._plan.features, self._weights, self._points_scale, self._samples)
