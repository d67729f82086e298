"""Runs agents on a batch of envs: builds their observations, and keeps what lasts from move to move."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..envs.adapters.text import TextObserver
from ..envs.game import Game
from ..envs.system.blame import call_users_code
from .agent import Agent, Turn, observe, read_answer


class Pair(NamedTuple):
    """The agents in the first and second seats of a match."""

    first: Agent
    second: Agent

    @property
    def game(self) -> Game:
        return self.first.game


def by_seat(agents: Agent | Pair) -> tuple[Agent, ...]:
    return agents if isinstance(agents, Pair) else (agents,)


def _blamed(agent: Agent, method: Callable[[Turn], Any]) -> Callable[[Turn], Any]:
    """An error in a user's own subclass of `Agent` is shown with its traceback."""
    return method if type(agent).__module__.startswith("swipegym.") else partial(call_users_code, method)


def act_of(agent: Agent) -> Callable[[Turn], Any]:
    return _blamed(agent, agent.act)


class Actor:
    """Asks an agent for its moves in a batch of envs, or each agent of a pair for those of its own seat.

    With `transcribe(agent, turn, seat, moves_so_far)`, an agent that reads prompts is asked through that.
    With `on_values(values)`, an agent that ranks its moves is first asked for its action values.
    """

    def __init__(
        self,
        agents: Agent | Pair,
        num_envs: int,
        transcribe: Callable[..., Any] | None = None,
        on_values: Callable[[np.ndarray], Any] | None = None,
    ) -> None:
        self._agents, self._transcribe, self._on_values = by_seat(agents), transcribe, on_values
        self._observer_notes = np.zeros((len(self._agents), num_envs))
        self._recurrent = [np.zeros((num_envs, agent.recurrent_size), np.float32) for agent in self._agents]

    def restart(self, envs: np.ndarray) -> None:
        """Forget the episodes that have ended in these envs."""
        self._observer_notes[:, envs] = 0
        for recurrent_state in self._recurrent:
            recurrent_state[envs] = 0

    def act(
        self, envs: np.ndarray, cells: np.ndarray, masks: np.ndarray, keys: np.ndarray, states: np.ndarray
    ) -> np.ndarray:
        """Return an action for each of `envs`, whose episodes must still be in play.

        The other arrays have a row for each of `envs`. An agent may write on `cells` and `masks`.
        """
        if len(self._agents) == 1:
            return self._ask(0, envs, cells, masks, keys, states)
        continuous = self._agents[0].game.continuous
        actions = np.zeros((len(envs), 1), np.float32) if continuous else np.zeros(len(envs), np.int64)
        for seat in range(len(self._agents)):
            if len(rows := np.flatnonzero(cells[:, -1] == seat)):
                columns = (each.take(rows, 0) for each in (envs, cells, masks, keys, states))
                actions[rows] = self._ask(seat, *columns)
        return actions

    def _ask(
        self,
        seat: int,
        envs: np.ndarray,
        cells: np.ndarray,
        masks: np.ndarray,
        keys: np.ndarray,
        states: np.ndarray,
    ) -> np.ndarray:
        agent, all_notes, all_recurrent = (
            self._agents[seat],
            self._observer_notes[seat],
            self._recurrent[seat],
        )
        observer = agent.observer
        notes = all_notes[envs] if observer.keeps_notes else all_notes[: len(envs)]
        recurrent = all_recurrent[envs] if agent.recurrent_size else all_recurrent[: len(envs)]
        if self._on_values and agent.values_are and not agent.game.continuous:
            obs = observe(agent, cells.copy(), states, notes.copy())
            values = _blamed(agent, agent.rank)(Turn(obs, masks != 0, keys, envs.copy(), recurrent.copy()))
            self._on_values(np.where(masks, values, -np.inf))
        turn = Turn(observe(agent, cells, states, notes), masks.view(bool), keys, envs.copy(), recurrent)
        if self._transcribe and observer.is_text:
            answer = self._transcribe(agent, turn, seat, states["steps"])
        else:
            answer = act_of(agent)(turn)
        actions = read_answer(agent, answer, len(envs))
        if observer.keeps_notes:
            all_notes[envs] = observer.notes_for(actions) if isinstance(observer, TextObserver) else notes
        if agent.recurrent_size:
            all_recurrent[envs] = recurrent
        return actions
