"""Agents for the two-player games, made from other agents."""

from typing import Any

import numpy as np

from ..envs.state.describer import describer_of
from ..envs.versus.match import Match
from .agent import Agent
from .scripted import any_of


def playable_as(game: Any) -> list[Any]:
    """The games whose agents can play it: itself and, for a match, the game on its boards."""
    return [game, game.base] if game.players > 1 else [game]


def _act_on(
    agent: Agent, rows: Any, turn: tuple[np.ndarray, ...], memory: np.ndarray, deterministic: bool
) -> np.ndarray:
    seen, masks, keys, own = (part[rows] for part in (*turn, memory))
    actions = agent.act(seen, masks, keys, own, deterministic)
    memory[rows] = own
    return actions


class OwnBoardAgent(Agent):
    """A one-player agent in a match. It sees only its own board, and places tiles at random."""

    def __init__(self, match: Match, agent: Agent) -> None:
        super().__init__(match)
        self.agent, self.exact, self.memory_size = agent, agent.exact, agent.memory_size

    def search_limits(self) -> dict[str, Any]:
        return self.agent.search_limits()

    def act(
        self,
        seen: np.ndarray,
        masks: np.ndarray,
        keys: np.ndarray,
        memory: np.ndarray,
        deterministic: bool = True,
    ) -> np.ndarray:
        alone = self.agent.game
        boards = seen[:, : len(alone.value_counts)].astype(describer_of(alone).seen_type)
        own_masks = masks[:, : len(alone.action_names)]
        if (familiar := own_masks.any(axis=1)).all() or alone.continuous:
            return self.agent.act(boards, own_masks, keys, memory, deterministic)
        actions = any_of(masks, keys)
        if familiar.any():
            actions[familiar] = _act_on(
                self.agent, familiar, (boards, own_masks, keys), memory, deterministic
            )
        return actions


class Pair(Agent):
    """Plays both seats of a match, each with its own agent."""

    def __init__(self, first: Agent, second: Agent) -> None:
        super().__init__(first.game)
        self.agents, self.exact = (first, second), first.exact and second.exact
        self.memory_size = first.memory_size + second.memory_size

    def search_limits(self) -> dict[str, Any]:
        return self.agents[0].search_limits()

    def act(
        self,
        seen: np.ndarray,
        masks: np.ndarray,
        keys: np.ndarray,
        memory: np.ndarray,
        deterministic: bool = True,
    ) -> np.ndarray:
        actions = np.zeros((len(seen), 1), np.float32) if self.game.continuous else np.zeros(len(seen), int)
        for seat, own in enumerate(np.split(memory, [self.agents[0].memory_size], axis=1)):
            if (rows := seen[:, -1] == seat).any():
                actions[rows] = _act_on(self.agents[seat], rows, (seen, masks, keys), own, deterministic)
        return actions
