"""The two simplest agents, which play every game."""

import numpy as np

from .agent import Agent, Turn


def best_of(values: np.ndarray, legal: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """For each row, choose a legal action of the highest value. Ties are broken at random."""
    values = np.where(legal, values, -np.inf)
    return any_of((values == values.max(axis=1, keepdims=True)) & legal, keys)


def any_of(allowed: np.ndarray, keys: np.ndarray) -> np.ndarray:
    counts = allowed.cumsum(axis=1, dtype=np.uint64)
    return (counts > (keys % np.maximum(counts[:, -1], 1))[:, None]).argmax(axis=1)


class RandomAgent(Agent):
    """Plays a uniformly random legal action."""

    def act(self, turn: Turn) -> np.ndarray:
        if self.game.continuous:
            return (turn.keys[:, None] / 2**63 - 1).astype(np.float32)
        return any_of(turn.masks, turn.keys)


class GreedyAgent(Agent):
    """Plays the action that scores most before chance acts."""

    def act(self, turn: Turn) -> np.ndarray:
        _, points = self.from_observations(turn.obs, turn.keys, self.profile.previewer).act_every_way()
        return self.profile.from_twin(best_of(points, turn.masks, turn.keys))
