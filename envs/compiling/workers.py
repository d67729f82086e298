"""Steps a batch whose rules are plain Python on every core, with a process for each further one.

A worker ends when its pipe closes, so none outlives its batch or its program, however that ends.
"""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import weakref
from contextlib import suppress
from time import perf_counter
from typing import Any

import numpy as np

from ..system.cores import usable_cores
from .engine import engine_for

_FEWEST_ENVS_A_PROCESS = 2
# A worker takes a second or two to start, so it is worth it only for a batch that stays in use.
_SECONDS_ALONE, _TRIAL_ENVS = 0.3, 32


def _stop(process: "subprocess.Popen[bytes]", owner: int) -> None:
    if os.getpid() == owner:
        process.kill()
        with suppress(OSError):
            process.communicate()


class _Worker:
    def __init__(self, introduction: bytes) -> None:
        code = f"import sys; sys.path[:] = {[*map(str, sys.path)]!r}; from {__name__} import serve; serve()"
        pipes: dict[str, Any] = {
            "stdin": subprocess.PIPE,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.DEVNULL,
        }
        self._process: Any = subprocess.Popen([sys.executable, "-c", code], **pipes)
        self.stop = weakref.finalize(self, _stop, self._process, os.getpid())
        self.ready = False
        self.origins: np.ndarray | None = None
        """Those that it was last sent."""
        threading.Thread(target=self._introduce, args=(introduction,), daemon=True).start()

    def _introduce(self, introduction: bytes) -> None:
        """One that cannot start is never ready, and its share of the batch stays here."""
        with suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.send(introduction)
            self.ready = self.receive()

    def send(self, message: Any) -> None:
        pickle.dump(message, self._process.stdin)
        self._process.stdin.flush()

    def receive(self) -> Any:
        return pickle.load(self._process.stdout)


class Workers:
    """It has an engine's `step`. The results are the same however many workers are ready."""

    def __init__(self, game: Any, engine: Any) -> None:
        self._game, self._engine, self._owner = game, engine, os.getpid()
        self._workers: list[_Worker] | None = None
        self._seconds_alone = 0.0

    def close(self) -> None:
        for worker in self._workers or ():
            worker.stop()
        self._workers, self._seconds_alone = None, 0.0

    def _start(self, envs: int, origins: np.ndarray, trial: Any) -> list[_Worker]:
        """Not in another program's worker, whose siblings have the other cores."""
        processes = (
            1 if multiprocessing.parent_process() else min(usable_cores(), envs // _FEWEST_ENVS_A_PROCESS)
        )
        try:
            return [_Worker(pickle.dumps((self._game, origins, trial))) for _ in range(processes - 1)]
        except (OSError, pickle.PicklingError, AttributeError):  # The game's class may be a local one.
            return []

    def step(
        self,
        states: np.ndarray,
        origins: np.ndarray,
        tables: np.ndarray,
        settings: np.ndarray,
        actions: np.ndarray,
        outputs: Any,
    ) -> int:
        def share_of(part: slice) -> tuple[Any, ...]:
            return states[part], settings, actions[part], [output[part].copy() for output in outputs]

        if self._workers is None and self._seconds_alone > _SECONDS_ALONE:
            self._workers = self._start(len(states), origins, share_of(slice(_TRIAL_ENVS)))
        ready = [each for each in self._workers or () if each.ready and os.getpid() == self._owner]
        if not (ready := ready[: max(len(states) // _FEWEST_ENVS_A_PROCESS - 1, 0)]):
            began = perf_counter()
            refused = self._engine.step(states, origins, tables, settings, actions, outputs)
            self._seconds_alone += perf_counter() - began
            return refused
        if (refused := self._engine.first_refused(states, settings[0], actions)) >= 0:
            return refused
        own, *others = (slice(part, None, len(ready) + 1) for part in range(len(ready) + 1))
        try:
            for worker, part in zip(ready, others, strict=True):
                with suppress(OSError):
                    worker.send((None if worker.origins is origins else origins, share_of(part)))
                worker.origins = origins
            results = [_step_share(self._engine, origins, tables, *share_of(own))]
            for worker, part in zip(ready, others, strict=True):
                try:
                    results.append(worker.receive())
                except (OSError, EOFError, pickle.UnpicklingError):  # It was killed, or a rule raised.
                    worker.ready = False
                    results.append(_step_share(self._engine, origins, tables, *share_of(part)))
        except BaseException:  # After Ctrl-C, an answer would be left in a pipe.
            self.close()
            raise
        for part, result in zip((own, *others), results, strict=True):
            for whole, share in zip((states, *outputs), result, strict=True):
                whole[part] = share
        return -1


def _step_share(
    engine: Any,
    origins: np.ndarray,
    tables: np.ndarray,
    states: np.ndarray,
    settings: np.ndarray,
    actions: np.ndarray,
    outputs: list[np.ndarray],
) -> list[np.ndarray]:
    states = states.copy()  # An unpickled array can be unaligned.
    engine.step(states, origins, tables, settings, actions, outputs)
    return [states, *outputs]


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # A terminal sends it to the whole group.
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    game, origins, share = pickle.loads(pickle.load(sys.stdin.buffer))
    engine, answer = engine_for(game), True
    _step_share(engine, origins, game.tables, *share)  # Its compiled helpers load before it is called ready.
    while True:
        pickle.dump(answer, answers)
        answers.flush()
        new_origins, share = pickle.load(sys.stdin.buffer)
        origins = origins if new_origins is None else new_origins.copy()
        answer = _step_share(engine, origins, game.tables, *share)
