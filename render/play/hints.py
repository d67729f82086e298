"""The hint, worked out on a thread, since an agent may search or have to compile."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from ...envs.batch import Batch
from ...envs.game import PLAYING, Game
from ...envs.state.records import Record

Adviser = Callable[[Game], Any]
"""Gives an agent for a game: anything with stable-baselines3's `predict`."""


class Hinter:
    def __init__(self, game: Game, adviser: Adviser, on_failure: Callable[[str], Any]) -> None:
        self._game, self._adviser, self._on_failure = game, adviser, on_failure
        self._agent: Any = None
        self._asked: tuple[Future[float], Record] | None = None

    @property
    def thinking(self) -> bool:
        return self._asked is not None

    def ask(self, state: Record) -> None:
        if not self._asked:
            thinker = ThreadPoolExecutor(1, "swipegym-hint")
            self._asked = (thinker.submit(self._think, state), state)
            thinker.shutdown(wait=False)

    def _think(self, state: Record) -> float:
        self._agent = self._agent or self._adviser(self._game)
        return self._agent.predict(Batch(self._game).restore(state).seen[0])[0].item()

    def take(self, state: Record) -> float | None:
        """The advice for `state`, once it is ready. If the game has moved on, it is asked for again."""
        if self._asked and self._asked[0].done():
            (advice, asked_about), self._asked = self._asked, None
            if isinstance(advice.exception(), ValueError):  # No agent can plan in this game.
                self._on_failure("This game has no hints.")
            elif asked_about is state:
                return advice.result()
            elif state.ending == PLAYING:
                self.ask(state)
        return None
