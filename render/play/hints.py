"""The hint, worked out on a thread, since an agent may search or have to compile."""

from concurrent.futures import Future, ThreadPoolExecutor
from importlib import import_module
from typing import Any

from ...envs.batch import Batch
from ...envs.game import PLAYING, Game
from ...envs.records import Record


class Hinter:
    def __init__(self, game: Game) -> None:
        self._game = game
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
        # Agents stand beside this package, not below it, so the adviser is loaded by name.
        self._agent = self._agent or import_module("swipegym.agents.loading").best_agent(self._game)
        return self._agent.predict(Batch(self._game).restore(state).seen[0])[0].item()

    def take(self, state: Record) -> float | None:
        """The advice for `state`, once it is ready. If the game has moved on, it is asked for again."""
        if self._asked and self._asked[0].done():
            (advice, asked_about), self._asked = self._asked, None
            if asked_about is state:
                return advice.result()
            if state.ending == PLAYING:
                self.ask(state)
        return None
