"""The two simplest agents, which play every game."""

import numpy as np

from .agent import Agent


def best_of(values: np.ndarray, legal: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """For each row, a legal action of the highest value. Ties fall at random."""
    values = np.where(legal, values, -np.inf)
    best = values == values.max(axis=1, keepdims=True)
    return np.where(best, random.random(values.shape), -1.0).argmax(axis=1)


class RandomAgent(Agent):
    """Any legal action, uniformly."""

    def choose(self, seen: np.ndarray, masks: np.ndarray) -> np.ndarray:
        if self.game.continuous:
            return self.random.uniform(-1, 1, (len(seen), 1)).astype(np.float32)
        return best_of(np.zeros(masks.shape), masks, self.random)


class GreedyAgent(Agent):
    """The action that scores most before chance acts."""

    def choose(self, seen: np.ndarray, masks: np.ndarray) -> np.ndarray:
        _, points = self.imagine(seen).act_every_way()
        return self.game.from_twin(best_of(points, masks, self.random))
