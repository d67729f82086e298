"""The simplest agents, which play every game."""

import numpy as np

from ..envs.boards import lines_along
from ..envs.game import Game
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


class RankingAgent(Agent):
    """Plays the legal action that `rank` values most. With a continuous action, it ranks its twin's."""

    values_are = "points"

    def act(self, turn: Turn) -> np.ndarray:
        return self.profile.from_twin(best_of(self.rank(turn), turn.masks, turn.keys))


class GreedyAgent(RankingAgent):
    """Plays the action that scores most before chance acts."""

    @property
    def planned(self) -> Game:
        return self.profile.previewer

    def rank(self, turn: Turn) -> np.ndarray:
        return self.planner.act_every_way(self.roots(turn.obs, turn.keys))[1]


class RuleAgent(GreedyAgent):
    """Adds the game's rule of thumb to `greedy`'s points, and breaks a tie by taking the first action."""

    def rank(self, turn: Turn) -> np.ndarray:
        afterstates, points = self.planner.act_every_way(self.roots(turn.obs, turn.keys))
        return points + self.profile.rule_of_thumb(afterstates)

    def act(self, turn: Turn) -> np.ndarray:
        return self.profile.from_twin(np.where(turn.masks, self.rank(turn), -np.inf).argmax(axis=1))


def neighbours(boards: np.ndarray, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Take boards' cells on the last axis, and return the first and the second of each two that touch."""
    lines = [lines_along(shape, axis) for axis in range(len(shape))]
    firsts, seconds = (np.concatenate([each[:, part].ravel() for each in lines]) for part in np.s_[:-1, 1:])
    return boards[..., firsts], boards[..., seconds]
