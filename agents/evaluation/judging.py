"""How the moves that were played compare with those that a stronger agent would play."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...envs.batch import Batch
from ...envs.game import Game
from ...envs.state.stream import rngs_for
from ..agent import Agent
from ..matches import playable_as
from ..profiles import profile_of
from .episodes import values_at

_MOVES_AT_ONCE = 4096
# Equal values can differ by the order in which their sums were rounded.
_TIE = 1e-9


def _is_tie(gaps: Any, best: Any) -> Any:
    return gaps <= _TIE * np.abs(best)


def rate_moves(
    game: Game, judge: Agent, states: np.ndarray, actions: Sequence[float]
) -> list[tuple[np.ndarray, int | None, float]]:
    """Have a judge value some moves.

    Args:
        game: The game that was played.
        judge: An agent with action values. If the game's action is continuous, it plays the discrete twin.
        states: The state before each move.
        actions: The action that was played in each state.

    Returns:
        For each move: the judge's values; which of the judge's actions was played, or None if the move was
        illegal or like none of them; and how much more the best action is worth.
    """
    keys, step = rngs_for(states["steps"].astype(np.uint64)), Batch(game, len(states)).restore(states)
    played: list[Any] = [*actions]
    if game.continuous:
        played = [
            _twin_action(game, state, action) for state, action in zip(states[:, None], actions, strict=True)
        ]
        states = judge.roots(step.obs, keys)
        step = Batch(judge.game, len(states)).restore(states)
    ratings = []
    for values, action in zip(values_at(judge, states, step.obs, step.masks, keys), played, strict=True):
        is_valued = action is not None and np.isfinite(values[action])
        gap = float(values.max() - values[action]) if is_valued else 0.0
        ratings.append((values, action if is_valued else None, 0.0 if _is_tie(gap, values.max()) else gap))
    return ratings


def _twin_action(game: Game, state: np.ndarray, action: float) -> int | None:
    """Find the nearest discrete action that does just what a continuous one did, if there is one."""
    profile = profile_of(board := playable_as(game)[-1])
    if board is not game:  # A match may hide a move's result until the opponent has moved too.
        state = state["boards"][:, state["turn"][0] % state["boards"].shape[1]].copy()
    tried = np.append(profile.from_twin(np.arange(len(profile.twin.action_names))), np.float32(action))
    (batch := Batch(board, len(tried))).restore(state.repeat(len(tried)))
    obs = batch.step(tried[:, None]).obs
    alike = np.flatnonzero((obs[:-1] == obs[-1]).all(axis=1))
    return int(alike[np.abs(tried[alike] - action).argmin()]) if len(alike) else None


class Agreement:
    """Adds up how a judge values an agent's moves. An illegal move disagrees, and has no gap."""

    def __init__(self, judge: Agent, name: str, seed: int) -> None:
        judge.require_values(f"{name} cannot judge")
        judge.seed(seed)
        self._judge, self._name = judge, name
        self._moves = self._legal_moves = self._agreed = 0
        self._gaps = 0.0

    def add(self, moves: np.ndarray) -> None:
        """Count some moves. Each row has a "cells" observation, and then the action that was taken."""
        for first in range(0, len(moves), _MOVES_AT_ONCE):
            obs, actions = np.split(moves[first : first + _MOVES_AT_ONCE], [-1], axis=1)
            values = self._judge.action_values(obs)
            best, taken = values.max(axis=1), np.take_along_axis(values, actions.astype(int), 1)[:, 0]
            legal = (actions[:, 0] >= 0) & (taken > -np.inf)
            gaps = (best - taken)[legal]
            self._moves += len(obs)
            self._legal_moves += len(gaps)
            self._agreed += int(_is_tie(gaps, best[legal]).sum())
            self._gaps += float(gaps.sum())

    def summary(self) -> dict[str, Any]:
        return {
            "judge": self._name,
            "judge_agreement": self._agreed / self._moves,
            "judge_mean_gap": self._gaps / max(self._legal_moves, 1),
            "judge_values_are": self._judge.values_are,
        }
