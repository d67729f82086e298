"""The vector env for two-player games, in which the caller plays both seats."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..adapters.vector import GameVectorEnv, Results
from ..batch import Step
from ..compiling import from_python, rule
from ..game import ILLEGAL_MOVE, Game
from .match import WINNERS, Match


@rule
def _read(states: np.ndarray, paid: np.ndarray, columns: tuple[np.ndarray, ...]) -> int:
    """Fill in each match's rewards, scores, turn and winner, and return the number of forfeited matches.

    `paid` holds each match's payoff at the previous call, and is updated.
    """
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
    """A Gymnasium vector environment of two-player matches. Make one with `versus.make_vec`.

    The caller plays both seats. Each observation, action mask and action belongs to the seat in
    `info["turn"]`. The rewards and `info["score"]` have a column for each seat. `info["winner"]` is the
    winning seat, or -1 in a draw and until the match ends.

    Args:
        rules: The game's class, or its "module:Class" path. The env's id sets this argument.
        num_envs: The number of matches.
        **options: The game's own options, and those of the one-player vector env, such as `autoreset_mode`.
    """

    game: Match

    def __init__(self, rules: str | type[Game], num_envs: int = 1, **options: Any) -> None:
        super().__init__(rules, num_envs, **options)
        self._paid = np.zeros(self.num_envs, np.int64)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _paid=state["_paid"].copy())  # An unpickled array can be read-only.

    def step(self, actions: ArrayLike) -> Results:
        """Play one move in every match.

        Args:
            actions: For each match, the action of the seat that is to move. An illegal action forfeits.

        Returns:
            The next movers' observations, rewards of shape (num_envs, 2), `terminated`, `truncated` and
            `info`.
        """
        step, replies = self._step_replies(actions) if self._is_text else (self.batch.step(actions), None)
        rewards, info = self._settle(step)
        if replies:
            info |= replies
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
