"""Decides when a batch steps on all cores. The results are the same either way."""

import multiprocessing
import os
import statistics
import threading
from collections import deque
from collections.abc import Callable
from time import perf_counter
from types import SimpleNamespace
from typing import Any

import numba
import numpy as np

from ..system.cores import usable_cores
from . import from_python, rule

# For a step shorter than this, waking other threads costs more than they save.
_MIN_STEP_SECONDS = 15e-6
# Loading the threaded kernel is worth it only for a batch that stays in use.
_FIRST_PERIOD_SECONDS = 0.05
_TRIAL_STEPS = 5
# A thread that has just woken may share its core for a while, so a failed trial is soon repeated.
_FIRST_PERIOD_PER_TRIAL, _LONGEST_PERIOD_PER_TRIAL = 1, 128

# Numba's workqueue layer aborts if two threads enter it, and its OpenMP layer kills a forked child.
_pool = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _pool.acquire(blocking=False))


class ThreadTuner:
    """Chooses between one thread and all cores, by using the faster and now and then timing the other.

    No fixed threshold on the batch size would work: the cost of a threaded call varies a hundredfold with the
    threading layer and with whatever else is using the cores.
    """

    def __init__(self, engine: Any) -> None:
        self._engine = engine
        self._threaded = self._on_trial = self._spare_threads = False
        self._recent: deque[float] = deque(maxlen=_TRIAL_STEPS)
        self._seconds_left = _FIRST_PERIOD_SECONDS
        self._seconds_to_beat, self._parts = 0.0, 1
        self._period_per_trial = _FIRST_PERIOD_PER_TRIAL

    def step(self, *arguments: Any) -> int:
        began = perf_counter()
        if self._threaded and _pool.acquire(blocking=False):
            try:
                refused = self._step_on_threads(*arguments)
            finally:
                _pool.release()
        else:
            refused = self._engine.step(*arguments)
        seconds = perf_counter() - began
        self._recent.append(seconds)
        self._seconds_left -= seconds
        if self._seconds_left < 0 and len(self._recent) == _TRIAL_STEPS:
            self._switch()
        return refused

    def _step_on_threads(self, *arguments: Any) -> int:
        """Step with only as many threads as parts. Numba would otherwise wake a thread for every core."""
        if not self._spare_threads:
            return self._engine.step_on_threads(self._parts, *arguments)
        threads = numba.get_num_threads()
        numba.set_num_threads(self._parts)
        try:
            return self._engine.step_on_threads(self._parts, *arguments)
        finally:
            numba.set_num_threads(threads)

    def _switch(self) -> None:
        seconds = statistics.median(self._recent)
        self._recent.clear()
        if self._on_trial:
            self._on_trial = False
            lost = seconds > self._seconds_to_beat
            self._threaded ^= lost
            longer = min(2 * self._period_per_trial, _LONGEST_PERIOD_PER_TRIAL)
            self._period_per_trial = longer if lost else _FIRST_PERIOD_PER_TRIAL
            self._seconds_left = seconds * _TRIAL_STEPS * self._period_per_trial
        elif self._threaded or (seconds > _MIN_STEP_SECONDS and _has_cores_to_itself()):
            self._on_trial, self._threaded, self._seconds_to_beat = True, not self._threaded, seconds
            self._parts = _thread_count()
            self._spare_threads = 1 < self._parts < numba.get_num_threads()
        else:
            self._seconds_left = _FIRST_PERIOD_SECONDS


@rule
def _alone(rules: Any, count: int, arrays: tuple[Any, ...]) -> None:
    rules.span(0, count, arrays)


@numba.njit(parallel=True, forceinline=True)
def _on_threads(rules: Any, parts: int, count: int, arrays: tuple[Any, ...]) -> None:
    for part in numba.prange(parts):
        rules.span(np.int64(part * count // parts), np.int64((part + 1) * count // parts), arrays)


def spread(span: Callable[..., None]) -> Any:
    """Make an engine for `ThreadTuner` whose `step(count, arrays)` runs `span(first, stop, arrays)`."""
    alone, on_threads = (from_python(kernel, {"span": span}) for kernel in (_alone, _on_threads))
    return SimpleNamespace(step=alone, step_on_threads=on_threads)


def _thread_count() -> int:
    cores = usable_cores()
    return min(cores, numba.get_num_threads()) if cores > 1 else 1


def _has_cores_to_itself() -> bool:
    """Return whether threads can help. A worker shares its cores, and may be a fork of an OpenMP user."""
    return multiprocessing.parent_process() is None and not _pool.locked() and _thread_count() > 1
