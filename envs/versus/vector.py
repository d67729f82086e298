"""Many matches in one vector env, with both seats in the caller's hands."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ..adapters.vector import GameVectorEnv, Results
from ..batch import Step
from ..compiling import from_python, rule
from ..game import ILLEGAL_MOVE
from .match import WINNERS, Match


@rule
def _read(states: np.ndarray, paid: np.ndarray, columns: tuple[np.ndarray, ...]) -> int:
    """`paid` is each match's payoff when it was last read. Returns how many have been forfeited."""
    (rewards, scores, turns, winners), forfeits = columns, 0
    for env in range(np.uint64(len(states))):
        state = states[env]
        reward = state.payoff - paid[env] if state.steps else 0
        rewards[env, 0], rewards[env, 1], paid[env] = reward, -reward, state.payoff
        scores[env, 0], scores[env, 1] = state.scores[0], state.scores[1]
        turns[env], winners[env] = state.turn, WINNERS[state.outcome]
        forfeits += state.ending == ILLEGAL_MOVE
    return forfeits


@cache
def _reader(state_type: np.dtype) -> Callable[..., int]:
    return from_python(_read)


class MatchVectorEnv(GameVectorEnv):
    """An observation is that of the seat which is to move, and a row of rewards has both seats'."""

    game: Match

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._paid = np.zeros(self.num_envs, np.int64)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _paid=state["_paid"].copy())  # An unpickled array can be read-only.

    def step(self, actions: Any) -> Results:
        step = self.batch.step(actions)
        rewards, info = self._settle(step)
        if self._restarts_at_once:
            return self._restart(step, rewards, info)
        return self.observe(step), rewards, step.terminated, step.truncated, info

    def _infos(self, step: Step) -> dict[str, Any]:
        return self._settle(step)[1]

    def _settle(self, step: Step) -> tuple[np.ndarray, dict[str, Any]]:
        states, count = self.batch.states, self.num_envs
        rewards, scores = np.empty((count, 2)), np.empty((count, 2), np.int64)
        turns, winners = np.empty(count, np.int8), np.empty(count, np.int8)
        if _reader(states.dtype)(states, self._paid, (rewards, scores, turns, winners)):
            lost = states[envs := np.flatnonzero(step.endings == ILLEGAL_MOVE)]
            rewards[envs] += np.outer(self.game.payoffs(lost) - lost["payoff"], (1, -1))
            winners[envs], step.masks[envs] = np.take(WINNERS, self.game.outcomes(lost)), 0
        info = super()._infos(step)
        present = info.pop("_won")
        del info["won"]
        return rewards, info | {
            "score": scores,
            "turn": turns,
            "_turn": present,
            "winner": winners,
            "_winner": present,
        }
