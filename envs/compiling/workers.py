"""Steps a batch whose rules are plain Python on every core, with a worker process for each extra core.

A worker rebuilds the game from its class and options, so it misses any change made at run time. It is used
only while its rules are the same as its parent's. The tables and the pool of starts are sent to it.
"""

import multiprocessing
import os
import pickle
import sys
import threading
import warnings
from contextlib import suppress
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from ..system.cores import usable_cores
from ..system.processes import Child, Parent
from .dependencies import Dependencies
from .engine import atomic, engine_for

_FEWEST_ENVS_A_PROCESS = 2
# A worker takes a second or two to start, so it is worth it only for a batch that stays in use.
_SECONDS_ALONE, _TRIAL_ENVS = 0.3, 32
_CHANGED = "{} was changed at run time, and a worker has the game only as it is imported"


class _Share(NamedTuple):
    """Some of a batch's envs, before a step."""

    states: np.ndarray
    settings: np.ndarray
    actions: np.ndarray
    outputs: Any
    """The batch's `Step`."""

    def of(self, envs: slice) -> "_Share":
        outputs = self.outputs._make(output[envs].copy() for output in self.outputs)
        return _Share(self.states[envs], self.settings, self.actions[envs].copy(), outputs)

    def stepped(self, engine: Any, origins: np.ndarray, tables: np.ndarray) -> list[np.ndarray]:
        states = self.states.copy()  # An unpickled array can be unaligned.
        engine.step(states, origins, tables, self.settings, self.actions, self.outputs)
        return [states, *self.outputs]


class _Worker:
    def __init__(self, introduction: bytes) -> None:
        self.child = Child(serve)
        self.ready = False
        self.failure: str | None = None
        self._origins, self._tables = None, b""
        threading.Thread(target=self._introduce, args=(introduction,), daemon=True).start()

    def _introduce(self, introduction: bytes) -> None:
        try:
            self.child.send(introduction)
            self.ready = self.child.receive()
        except (ChildProcessError, ValueError) as error:  # Its pipes may have been closed meanwhile.
            self.failure = str(error)

    def begin(self, share: _Share, origins: np.ndarray, tables: np.ndarray) -> None:
        is_news = origins is not self._origins or tables.tobytes() != self._tables
        self._origins, self._tables = origins, tables.tobytes()
        with suppress(ChildProcessError):  # `finish` reports it.
            self.child.send((share, (origins, tables) if is_news else None))

    def finish(self) -> list[np.ndarray] | None:
        try:
            return self.child.receive()
        except ChildProcessError as error:  # It was killed, or a rule raised.
            self.failure = str(error)
            return None


class Workers:
    """An engine's `step`, shared among worker processes. The results do not depend on how many are ready."""

    def __init__(self, game: Any, engine: Any) -> None:
        self._game, self._engine, self._owner = game, engine, os.getpid()
        self._workers: list[_Worker] | None = None
        self._dependencies: Any = None
        self._seconds_alone = 0.0

    def close(self) -> None:
        self._drop(self._workers or [])
        self._workers, self._seconds_alone = None, 0.0

    def _drop(self, workers: list[_Worker], cause: str | None = None) -> None:
        self._workers = [each for each in self._workers or () if each not in workers]
        for worker in workers:
            worker.child.stop()
        if cause:
            warnings.warn(
                f"{self._game.title} steps without a worker process, so it is slower, with the same results. "
                f"OMP_NUM_THREADS=1 starts no workers. The cause: {cause}",
                RuntimeWarning,
                stacklevel=1,
            )

    def _drop_failed(self) -> None:
        if failed := [each for each in self._workers or () if each.failure]:
            self._drop(failed, failed[0].failure)

    def _start(self, whole: _Share, origins: np.ndarray, tables: np.ndarray) -> None:
        """Start the workers, unless this is another program's worker, whose siblings use the other cores."""
        self._workers = []
        processes = min(usable_cores(), len(whole.states) // _FEWEST_ENVS_A_PROCESS)
        if processes < 2 or multiprocessing.parent_process():
            return
        expected = whole.of(slice(_TRIAL_ENVS)).stepped(self._engine, origins, tables)
        trial = (whole.of(slice(_TRIAL_ENVS)), origins, tables, expected)
        try:
            self._dependencies = _dependencies_of(self._game, self._engine)
            introduction = pickle.dumps((self._game, self._dependencies.digests, trial))
            self._workers.extend(_Worker(introduction) for _ in range(processes - 1))
        except Exception as error:  # The game's class may be a local one, and its rules may reach anything.
            self._drop([], f"{type(error).__name__}: {error}")

    def _ready(self, envs: int) -> list[_Worker]:
        if not self._workers or os.getpid() != self._owner:
            return []
        if not self._dependencies.untouched():
            before, self._dependencies = self._dependencies, _dependencies_of(self._game, self._engine)
            if name := self._dependencies.first_difference(before.digests):
                self._drop(self._workers, _CHANGED.format(name))
        self._drop_failed()
        return [each for each in self._workers if each.ready][: max(envs // _FEWEST_ENVS_A_PROCESS - 1, 0)]

    def step(self, *arguments: Any) -> int:
        return atomic(self._step)(*arguments)

    def _step(
        self,
        states: np.ndarray,
        origins: np.ndarray,
        tables: np.ndarray,
        settings: np.ndarray,
        actions: np.ndarray,
        outputs: Any,
    ) -> int:
        if (refused := self._engine.first_refused(states, settings[0], actions)) >= 0:
            return refused
        whole = _Share(states, settings, actions, outputs)
        if self._workers is None and self._seconds_alone > _SECONDS_ALONE:
            self._start(whole, origins, tables)
        if not (ready := self._ready(len(states))):
            began = perf_counter()
            self._engine.step(states, origins, tables, settings, actions, outputs)
            self._seconds_alone += perf_counter() - began
            return -1
        own, *others = (slice(part, None, len(ready) + 1) for part in range(len(ready) + 1))
        try:
            for worker, part in zip(ready, others, strict=True):
                worker.begin(whole.of(part), origins, tables)
            results = [whole.of(own).stepped(self._engine, origins, tables)]
            for worker, part in zip(ready, others, strict=True):
                results.append(worker.finish() or whole.of(part).stepped(self._engine, origins, tables))
        except BaseException:  # A worker's unread result would be mistaken for the next one.
            self.close()
            raise
        self._drop_failed()
        for part, result in zip((own, *others), results, strict=True):
            for column, share in zip((states, *outputs), result, strict=True):
                column[part] = share
        return -1


def _dependencies_of(game: Any, engine: Any) -> Dependencies:
    return Dependencies(engine.rules._asdict(), type(game))


def serve(parent: Parent) -> None:
    """Run a worker: check that its rules match its parent's, then step each share of envs that it is sent."""
    game, digests, (share, origins, tables, expected) = pickle.loads(parent.receive())
    engine, origins, tables = engine_for(game), origins.copy(), tables.copy()
    results = share.stepped(engine, origins, tables)  # This loads its compiled helpers too.
    if name := _dependencies_of(game, engine).first_difference(digests):
        sys.exit(_CHANGED.format(name))
    if not all(map(np.array_equal, results, expected)):
        sys.exit(
            "a trial step gave a different result in the worker, so the rules depend on more than their state"
        )
    parent.send(True)
    while True:
        share, news = parent.receive()
        if news:
            origins, tables = (each.copy() for each in news)
        parent.send(share.stepped(engine, origins, tables))
