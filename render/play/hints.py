"""Works out hints on a thread, since an agent may search or have to compile."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Protocol

import numpy as np

from ...envs.adapters.observations import Observer
from ...envs.batch import Batch
from ...envs.game import PLAYING, Game
from ...envs.state.records import Record
from . import background


class Predictor(Protocol):
    """An agent with stable-baselines3's `predict`."""

    observer: Observer

    def predict(self, obs: np.ndarray, /) -> tuple[np.ndarray, Any]: ...


AgentFactory = Callable[[Game], Predictor]
"""Makes the agent that gives a game's hints. It raises `ValueError` if no agent can play the game."""


def _advise(agent: Predictor, batch: Batch) -> float:
    obs = batch.look().obs
    if agent.observer.needs_states:
        obs = agent.observer.encode(obs, batch.states)
    return agent.predict(obs[0])[0].item()


class Hints:
    """Asks an agent for one hint at a time. `say` shows the person a message."""

    def __init__(self, game: Game, make_agent: AgentFactory, say: Callable[[str], object]) -> None:
        self._game, self._make_agent, self._say = game, make_agent, say
        self._agent: Future[Predictor] | None = None
        self._daemon = False
        self._asked: tuple[Future[float], Record] | None = None

    @property
    def thinking(self) -> bool:
        return self._asked is not None

    def prepare(self, daemon: bool) -> Future[Predictor]:
        """Start making the agent, unless that has begun. With `daemon`, the program need not wait for it."""
        if not self._agent:
            self._agent, self._daemon = background.begin(self._warmed_up_agent, daemon), daemon
        return self._agent

    def _warmed_up_agent(self) -> Predictor:
        (batch := Batch(self._game)).reset(0)
        _advise(agent := self._make_agent(self._game), batch)
        return agent

    def ask(self, state: Record) -> None:
        if not self._asked:
            agent, batch = self.prepare(False), Batch(self._game)
            batch.restore(state)
            if self._daemon and not agent.done():
                self._say("The first hint takes a moment to get ready.")
            hint = background.begin(lambda: _advise(agent.result(), batch), self._daemon)
            self._asked = (hint, state)

    def take(self, state: Record) -> float | None:
        """Return the hint for `state` once it is ready. A hint for an earlier state is asked for again."""
        if self._asked and self._asked[0].done():
            (hint, asked_about), self._asked = self._asked, None
            if isinstance(hint.exception(), ValueError):  # No agent can plan in this game.
                self._say("This game has no hints.")
            elif asked_about is state:
                return hint.result()
            elif state.ending == PLAYING:
                self.ask(state)
        return None
