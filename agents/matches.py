"""Agents for the two-player games, made from other agents."""

from typing import Any

import numpy as np

from ..envs.state.describer import describer_of
from ..envs.versus.match import Match
from .agent import Agent, Turn
from .scripted import any_of


def playable_as(game: Any) -> list[Any]:
    """The games whose agents can play it: itself and, for a match, the game on its boards."""
    return [game, game.base] if game.players > 1 else [game]


def _act_on(agent: Agent, rows: Any, turn: Turn) -> np.ndarray:
    if rows.all():
        return agent.act(turn)
    actions = agent.act(part := turn.of(rows))
    turn.memory[rows] = part.memory
    return actions


class OwnBoardAgent(Agent):
    """A one-player agent in a match. It sees only its own board, and places tiles at random."""

    game: Match

    def __init__(self, match: Match, agent: Agent) -> None:
        super().__init__(match)
        self.agent, self.exact, self.memory_size = agent, agent.exact, agent.memory_size
        self.observer, self.in_lockstep = agent.observer, agent.in_lockstep

    def search_limits(self) -> dict[str, Any]:
        return self.agent.search_limits()

    def act(self, turn: Turn) -> np.ndarray:
        alone, boards = self.agent.game, None
        if turn.states is not None and self.observer.needs_states:
            boards = turn.states["boards"][
                np.arange(len(turn.seen)), turn.seen[:, -1] % self.game.board_count
            ]
        own = turn._replace(
            seen=turn.seen[:, : len(alone.value_counts)].astype(describer_of(alone).seen_type),
            masks=turn.masks[:, : len(alone.action_names)],
            states=boards,
            shown=None,
        )
        if (familiar := own.masks.any(axis=1)).all() or alone.continuous:
            return self.agent.act(own)
        actions = any_of(turn.masks, turn.keys)
        if familiar.any():
            actions[familiar] = _act_on(self.agent, familiar, own)
        return actions


class Pair(Agent):
    """Plays both seats of a match, each with its own agent."""

    def __init__(self, first: Agent, second: Agent) -> None:
        super().__init__(first.game)
        self.agents, self.exact = (first, second), first.exact and second.exact
        self.memory_size, self.observer = first.memory_size + second.memory_size, first.observer

    def search_limits(self) -> dict[str, Any]:
        return self.agents[0].search_limits()

    def act(self, turn: Turn) -> np.ndarray:
        seats = turn.seen[:, -1].copy()
        actions = np.zeros((len(seats), 1), np.float32) if self.game.continuous else np.zeros(len(seats), int)
        for seat, own in enumerate(np.split(turn.memory, [self.agents[0].memory_size], axis=1)):
            if (rows := seats == seat).any():
                actions[rows] = _act_on(self.agents[seat], rows, turn._replace(memory=own, shown=None))
        return actions
