"""Agents for the two-player games, made from other agents."""

import numpy as np

from ..envs.versus.match import Match
from .agent import Agent
from .scripted import any_of


class Guest(Agent):
    """A one-player agent in a match. It sees only its own board, and places tiles at random."""

    def __init__(self, match: Match, agent: Agent) -> None:
        super().__init__(match)
        self._agent, self.exact = agent, agent.exact

    def choose(self, seen: np.ndarray, masks: np.ndarray, luck: np.ndarray) -> np.ndarray:
        alone = self._agent.game
        boards = seen[:, : len(alone.value_counts)].astype(alone.seen_type)
        own_masks = masks[:, : len(alone.action_names)]
        if (familiar := own_masks.any(axis=1)).all():
            return self._agent.choose(boards, own_masks, luck)
        actions = any_of(masks, luck)
        if familiar.any():
            actions[familiar] = self._agent.choose(boards[familiar], own_masks[familiar], luck[familiar])
        return actions


class Pair(Agent):
    """Plays both seats of a match, each with its own agent."""

    def __init__(self, first: Agent, second: Agent) -> None:
        super().__init__(first.game)
        self.agents, self.exact = (first, second), first.exact and second.exact

    def choose(self, seen: np.ndarray, masks: np.ndarray, luck: np.ndarray) -> np.ndarray:
        actions = np.zeros((len(seen), 1), np.float32) if self.game.continuous else np.zeros(len(seen), int)
        for seat, agent in enumerate(self.agents):
            if (rows := seen[:, -1] == seat).any():
                actions[rows] = agent.choose(seen[rows], masks[rows], luck[rows])
        return actions
