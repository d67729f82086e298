"""How often an agent plays the move that a stronger agent would."""

from typing import Any

import numpy as np

from ..agent import Agent

_MOVES_AT_ONCE = 4096
# Equal values can differ by the order in which their sums were rounded.
_TIE = 1e-9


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
            self._agreed += int((gaps <= _TIE * np.abs(best[legal])).sum())
            self._gaps += float(gaps.sum())

    def summary(self) -> dict[str, Any]:
        return {
            "judge": self._name,
            "judge_agreement": self._agreed / self._moves,
            "judge_mean_gap": self._gaps / max(self._legal_moves, 1),
            "judge_values_are": self._judge.values_are,
        }
