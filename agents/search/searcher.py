"""What agents that look ahead share: a depth or a time for each move, and every core."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np

from ...envs import checks
from ...envs.game import Game
from ...envs.system.cores import usable_cores
from ..agent import Agent, Turn
from ..scripted import best_of

MAX_DEPTH = 12


class Searcher(Agent):
    """Looks `depth` moves ahead, the first included, or as far as `seconds` for each move allows."""

    values_are = "points"
    default_depth: int
    least_growth = 8.0
    """Each level of depth is taken to cost at least this many times the one before."""
    cost = 1
    """About how many moves' work the heuristic is."""
    threads: int | None = None
    """How many threads search. By default, there is one for each usable core."""
    _abandoned = False

    def __init__(self, game: Game, depth: int | None, seconds: float | None, **observation: Any) -> None:
        super().__init__(game, **observation)
        if seconds is not None and not 0 < checks.finite_number("seconds", seconds) <= 3600:
            raise ValueError(f"seconds must be above 0 and at most 3,600, not {seconds}")
        if depth is None:
            depth = self.default_depth if seconds is None else MAX_DEPTH
        self.depth, self.seconds = checks.whole_number("depth", depth, 1, MAX_DEPTH), seconds

    def search_limits(self) -> dict[str, Any]:
        return {"depth": self.depth, "seconds": self.seconds}

    def _values(self, roots: np.ndarray, depth: int, every: bool = False) -> np.ndarray:
        """Value each root's actions. Unless `every` value is wanted, a hopeless move may have none.

        Once the search is `_abandoned`, this must soon raise CancelledError.
        """
        raise NotImplementedError

    def _deepened(self, every: bool, roots: np.ndarray) -> np.ndarray:
        """Deepen iteratively. Half a search is worth nothing, so a depth is begun only if it looks set to
        fit.
        """
        if self.seconds is None:
            return self._values(roots, self.depth, every)
        deadline, took = time.perf_counter() + self.seconds * len(roots), 0.0
        depth = 0
        while True:
            depth += 1
            began, before = time.perf_counter(), took
            values = self._values(roots, depth, every)
            took = time.perf_counter() - began
            growth = max(took / before if before else 0, self.least_growth)
            if depth == self.depth or time.perf_counter() + took * growth > deadline:
                return values

    def act(self, turn: Turn) -> np.ndarray:
        return self.profile.from_twin(best_of(self._search(turn, False), turn.masks, turn.keys))

    def rank(self, turn: Turn) -> np.ndarray:
        return self._search(turn, True)

    def _search(self, turn: Turn, every: bool) -> np.ndarray:
        roots = self.roots(turn.obs, turn.keys)
        threads, self._abandoned = len(roots) // 2, False
        if threads > 1:
            threads = min(threads, self.threads or usable_cores())
        if threads < 2 or self.depth == self.cost == 1:
            values = self._deepened(every, roots)
        else:
            self._values(roots[:0], 1)  # Compiles before any thread needs it.
            with ThreadPoolExecutor(threads) as pool:
                try:
                    values = np.concatenate(
                        [*pool.map(partial(self._deepened, every), np.array_split(roots, threads))]
                    )
                except BaseException:  # After Ctrl-C, the pool would wait for its threads.
                    self._abandoned = True
                    raise
        return values
