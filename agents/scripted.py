"""The two simplest agents, which play every game."""

import numpy as np

from .agent import Agent


def best_of(values: np.ndarray, legal: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """For each row, a legal action of the highest value. Ties fall at random."""
    values = np.where(legal, values, -np.inf)
    return any_of((values == values.max(axis=1, keepdims=True)) & legal, keys)


def any_of(allowed: np.ndarray, keys: np.ndarray) -> np.ndarray:
    counts = allowed.cumsum(axis=1, dtype=np.uint64)
    return (counts > (keys % np.maximum(counts[:, -1], 1))[:, None]).argmax(axis=1)


class RandomAgent(Agent):
    """Any legal action, uniformly."""

    def choose(self, seen: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        return (keys[:, None] / 2**63 - 1).astype(np.float32) if self.game.continuous else any_of(masks, keys)


class GreedyAgent(Agent):
    """The action that scores most before chance acts."""

    def choose(self, seen: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        _, points = self.imagine(seen, keys, self.profile.previewer).act_every_way()
        return self.profile.from_twin(best_of(points, masks, keys))
