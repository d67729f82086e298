"""TD(λ) on afterstates. Each round plays a stretch of many episodes greedily, and fits them in random order.

Every thread plays its own episodes and updates the same weights, with no locks.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from ...envs.batch import Batch
from ...envs.compiling import rule
from ...envs.compiling.engine import engine_for
from ...envs.state.records import Record
from ..profiles import ExpertPlan
from ..search.expectimax import first_like
from .network import Model, fit, new_model, value

_EPISODES, _STRETCH = 64, 32
_COST_OF_A_REPORT = 512
_LARGEST_WEIGHT = 10_000
# An episode that goes on for longer is begun again, so that a strong learner still meets openings.
_LONGEST_EPISODE = 20_000


class Returns(NamedTuple):
    """How the points of later moves count in an afterstate's value."""

    gamma: float
    trace: float
    loss: float
    """What losing costs."""


@rule
def _choose(
    rules: Any, state: Record, tables: Record, model: Model, spare: np.ndarray, keys: np.ndarray
) -> tuple[int, float]:
    """Leave the best action's afterstate in `spare[0]`, and return its points and its value."""
    best_points, best_value = 0, -np.inf
    for action in range(len(state.legal)):
        keys[action] = 0
        if state.legal[action]:
            points = rules.try_action(rules, state, tables, action, spare, 1)
            if first_like(spare[1], points, action, keys) == action:
                worth = value(rules, spare[1], tables, model)
                if rules.reward(points) + worth > rules.reward(best_points) + best_value:
                    spare[0], best_points, best_value = spare[1], points, worth
    return best_points, best_value


@rule
def _play(
    rules: Any,
    states: np.ndarray,
    blank: np.ndarray,
    all_tables: np.ndarray,
    model: Model,
    returns: Returns,
    spare: np.ndarray,
    afterstates: np.ndarray,
    targets: np.ndarray,
    carried: np.ndarray,
    keys: np.ndarray,
) -> tuple[int, int]:
    """Fill a row of afterstates and their λ-returns for each episode. Return the endings and their points."""
    tables, (gamma, trace, loss), endings, total = all_tables[0], returns, 0, 0
    for env in range(len(states)):
        state, row = states[env], targets[env]
        points, worth = _choose(rules, state, tables, model, spare, keys)
        for move in range(len(row)):
            afterstates[env, move] = states[env] = spare[0]
            at_goal = rules.is_goal(state)
            gained = rules.chance(state, tables, None)
            state.score += points + gained
            state.steps += 1
            rules.conclude(rules, state, tables)
            is_cut = rules.is_timeout(state) or (state.steps >= _LONGEST_EPISODE and not state.ending)
            goes_on = not (state.ending or at_goal or is_cut)
            lost = state.ending != 0 and not state.won
            row[move] = 0 if at_goal else worth if is_cut else gained - loss * lost
            if state.ending or is_cut:
                endings, total = endings + 1, total + state.score
                rules.begin(rules, states, env, blank, tables, True)
                rules.conclude(rules, state, tables)
            points, worth = _choose(rules, state, tables, model, spare, keys)
            later = trace * (move + 1 < len(row))
            row[move] += goes_on * gamma * (rules.reward(points) + (1 - later) * worth)
            carried[move] = goes_on * gamma * later
        for move in range(len(row) - 2, -1, -1):
            row[move] += carried[move] * row[move + 1]
    return endings, total


@rule
def _fit_each(
    rules: Any,
    tables: np.ndarray,
    model: Model,
    afterstates: np.ndarray,
    targets: np.ndarray,
    order: np.ndarray,
    rate: float,
) -> None:
    for index in order:
        if not rules.is_goal(afterstates[index]):
            fit(rules, afterstates[index], tables[0], model, targets[index], rate)


class Learner:
    def __init__(self, plan: ExpertPlan, weights: np.ndarray, points_scale: float, returns: Returns) -> None:
        self.weights, self.coherence = weights, np.zeros((0, 2), np.float32)
        self.moves_between_reports = _EPISODES * _STRETCH * max(_COST_OF_A_REPORT // plan.cost, 1)
        self._game, self._features = plan.game, plan.features
        self._returns, self._points_scale = returns, points_scale
        self._play, self._fit = (
            engine_for(plan.game).bind(each, **plan.rules()) for each in (_play, _fit_each)
        )
        self._players: list[tuple[Batch, np.random.Generator]] = []

    def start_episodes(self, threads: int, seed: int) -> None:
        self._players = [
            (Batch(self._game, _EPISODES), np.random.default_rng([seed, thread])) for thread in range(threads)
        ]
        for thread, (batch, _) in enumerate(self._players):
            batch.reset(seed + thread * _EPISODES)

    def _learn(self, player: tuple[Batch, np.random.Generator], moves: int, rate: float) -> np.ndarray:
        (batch, rng), game, tally = player, self._game, np.zeros(2, np.int64)
        model = new_model(self._features, self.weights, self._points_scale)
        blank, spare = np.zeros(1, game.state_type), np.zeros(2, game.state_type)
        carried, keys = np.empty(_STRETCH), np.zeros(len(game.action_names), np.int64)
        while moves:
            length = min(moves, _STRETCH)
            shape = (min(moves // length, _EPISODES), length)
            afterstates, targets = np.empty(shape, game.state_type), np.empty(shape)
            states = batch.states[: shape[0]]
            tally += self._play(
                states, blank, game.tables, model, self._returns, spare, afterstates, targets, carried, keys
            )
            order = rng.permutation(targets.size)
            self._fit(game.tables, model, afterstates.ravel(), targets.ravel(), order, float(rate))
            moves -= targets.size
        return tally

    def learn(self, moves_each: int, rate: float) -> tuple[int, int]:
        """Make this many moves in each thread. Return how many episodes ended, and their total score."""
        with ThreadPoolExecutor(len(self._players)) as pool:
            tallies = [*pool.map(lambda player: self._learn(player, moves_each, rate), self._players)]
        if not np.abs(self.weights).max() < _LARGEST_WEIGHT:
            raise ValueError("training has diverged: lower learning_rate, or raise points_scale")
        episodes, points = np.sum(tallies, axis=0).tolist()
        return episodes, points
