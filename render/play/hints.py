"""The hint, worked out on a thread, since an agent may search or have to compile."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from ...envs.batch import Batch
from ...envs.game import PLAYING, Game
from ...envs.state.records import Record
from . import background

Adviser = Callable[[Game], Any]
"""Gives an agent for a game: anything with stable-baselines3's `predict`."""


class Hinter:
    def __init__(self, game: Game, adviser: Adviser, say: Callable[[str], Any]) -> None:
        self._game, self._adviser, self._say = game, adviser, say
        self._agent: Future[Any] | None = None
        self._daemon = False
        self._asked: tuple[Future[float], Record] | None = None

    @property
    def thinking(self) -> bool:
        return self._asked is not None

    def prepare(self, daemon: bool) -> Future[Any]:
        """With `daemon`, the program may end while it is at work."""
        if not self._agent:
            self._agent, self._daemon = background.begin(self._tried_agent, daemon), daemon
        return self._agent

    def _tried_agent(self) -> Any:
        (agent := self._adviser(self._game)).predict(Batch(self._game).reset(0).seen[0])
        return agent

    def ask(self, state: Record) -> None:
        if not self._asked:
            agent, seen = self.prepare(False), Batch(self._game).restore(state).seen[0]
            if self._daemon and not agent.done():
                self._say("The first hint takes a moment to get ready.")
            self._asked = (
                background.begin(lambda: agent.result().predict(seen)[0].item(), self._daemon),
                state,
            )

    def take(self, state: Record) -> float | None:
        """The advice for `state`, once it is ready. If the game has moved on, it is asked for again."""
        if self._asked and self._asked[0].done():
            (advice, asked_about), self._asked = self._asked, None
            if isinstance(advice.exception(), ValueError):  # No agent can plan in this game.
                self._say("This game has no hints.")
            elif asked_about is state:
                return advice.result()
            elif state.ending == PLAYING:
                self.ask(state)
        return None
