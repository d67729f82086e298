"""One-player agents in the two-player games."""

from typing import Any

import numpy as np

from ..envs.versus.match import Match
from .agent import Agent, Turn, read_answer
from .scripted import any_of


def playable_as(game: Any) -> list[Any]:
    """List the games whose agents can play a game: the game itself and, for a match, that of its boards."""
    return [game, game.base] if game.players > 1 and game.base_id else [game]


class OwnBoardAgent(Agent):
    """A one-player agent in a match. It sees only its own board, and places tiles at random."""

    def __init__(self, match: Match, agent: Agent) -> None:
        if agent.observer.is_text:
            raise ValueError("this agent reads one-player prompts: load it for the two-player game")
        super().__init__(match)
        self.agent, self.observer = agent, agent.observer
        self.recurrent_size, self.batch_size = agent.recurrent_size, agent.batch_size
        self.values_are = agent.values_are

    def search_limits(self) -> dict[str, Any]:
        return self.agent.search_limits()

    def rank(self, turn: Turn) -> np.ndarray:
        """Value the actions on the agent's own board. Every placing of a tile has 0."""
        values, count = np.zeros(turn.masks.shape), len(self.agent.game.action_names)
        if len(rows := np.flatnonzero(turn.masks[:, :count].any(axis=1))):
            own = Turn._make([*(column[rows] for column in turn[:-1]), turn.deterministic])
            values[rows, :count] = self.agent.rank(own._replace(masks=own.masks[:, :count]))
        return values

    def act(self, turn: Turn) -> Any:
        own = turn._replace(masks=turn.masks[:, : len(self.agent.game.action_names)])
        if (familiar := own.masks.any(axis=1)).all():
            return self.agent.act(own)
        actions = any_of(turn.masks, turn.keys)
        if len(rows := np.flatnonzero(familiar)):
            own = Turn._make([*(column[rows] for column in own[:-1]), own.deterministic])
            actions[rows] = read_answer(self.agent, self.agent.act(own), len(rows))
            turn.recurrent_state[rows] = own.recurrent_state
        return actions
