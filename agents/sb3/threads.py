"""Keeps torch's threads within the cores that other programs leave free.

Torch's threads wait for each other many times in each update. If one has to share its core, all wait for its
next turn, so two runs with a thread for every core are each several times as slow as with one thread.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import psutil
import torch

from ...envs.system.cores import usable_cores

_SECONDS_BETWEEN_READINGS = 0.25
# Two threads beside one busy program leave it two thirds of a core, and that core must count as taken.
_LOAD_TO_IGNORE = 0.35


class _Reading(NamedTuple):
    time: float
    others_seconds: float
    """The CPU time that other processes have had on the cores that this one may use."""
    cores: int


def _read() -> _Reading:
    times = psutil.cpu_times(percpu=True)
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(len(times))
    busy = [each.user + each.system for core, each in enumerate(times) if core in allowed]
    return _Reading(time.monotonic(), sum(busy) - time.process_time(), len(busy))


class FreeCores:
    """Counts the cores that other processes have lately left free. On an idle machine, that never changes."""

    def __init__(self) -> None:
        self._last, self._count = _read(), usable_cores()

    def count(self) -> int:
        if time.monotonic() > self._last.time + _SECONDS_BETWEEN_READINGS:
            last, self._last = self._last, _read()
            load = (self._last.others_seconds - last.others_seconds) / (self._last.time - last.time)
            self._count = max(1, min(usable_cores(), int(self._last.cores - load + _LOAD_TO_IGNORE)))
        return self._count


free_cores = FreeCores()


def use_free_cores(most_threads: int) -> None:
    """Give torch a thread for each free core, up to `most_threads`. Torch itself ignores even a CPU quota."""
    if (threads := min(most_threads, free_cores.count())) != torch.get_num_threads():
        torch.set_num_threads(threads)


@contextmanager
def sharing_cores() -> Iterator[None]:
    """Use only free cores for a while. Torch gets its own number of threads back afterwards."""
    use_free_cores(own := torch.get_num_threads())
    try:
        yield
    finally:
        if torch.get_num_threads() != own:
            torch.set_num_threads(own)
