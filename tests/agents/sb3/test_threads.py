"""Torch gets a thread for each core that other processes leave free, on a machine that is simulated."""

import os
from types import SimpleNamespace

import pytest
import torch

import swipegym as api
from swipegym.agents.sb3 import threads
from swipegym.agents.sb3.policies import NetworkPolicy


class Machine:
    """Each reading comes a second after the last, in which each process used as many cores as it says."""

    def __init__(self, monkeypatch, cores, own, others, quota=None):
        self.now = self.busy = self.own_seconds = 0.0
        self.cores, self.own, self.others = cores, own, others
        clock = SimpleNamespace(monotonic=lambda: self.now, process_time=lambda: self.own_seconds)
        monkeypatch.setattr(threads, "time", clock)
        monkeypatch.setattr(threads.psutil, "cpu_times", self.cpu_times)
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: {*range(cores)}, raising=False)
        monkeypatch.setattr(threads, "usable_cores", lambda: quota or cores)
        monkeypatch.setattr(threads, "free_cores", threads.FreeCores())

    def cpu_times(self, percpu):
        ours = SimpleNamespace(user=self.busy / self.cores, system=0)
        return [ours] * self.cores + [
            SimpleNamespace(user=self.now, system=0)
        ]  # The last is not ours to use.

    def wait(self):
        self.now, self.own_seconds = self.now + 1, self.own_seconds + self.own
        self.busy += self.own + self.others


@pytest.mark.parametrize(
    ("cores", "own", "others", "quota", "expected"),
    [
        (2, 2, 0, None, 2),
        (2, 1.7, 0.2, None, 2),
        (2, 1, 1, None, 1),
        (2, 4 / 3, 2 / 3, None, 1),
        (2, 0.4, 1.6, None, 1),
        (64, 32, 32, None, 32),
        (128, 3, 50, 3, 3),
    ],
)
def test_the_count_follows_other_processes_and_recovers(monkeypatch, cores, own, others, quota, expected):
    machine = Machine(monkeypatch, cores, own, others, quota)
    machine.wait()
    assert threads.free_cores.count() == expected
    machine.others = 0
    machine.wait()
    assert threads.free_cores.count() == (quota or cores)


@pytest.mark.parametrize(("others", "expected"), [(0, {2}), (1, {1})])
def test_training_and_evaluation_use_the_free_cores_and_restore_torch(
    monkeypatch, tmp_path, others, expected
):
    def noting(*arguments):
        used.add(torch.get_num_threads())
        return original(*arguments)

    used, original, before = set(), NetworkPolicy.log_probs_and_values, torch.get_num_threads()
    monkeypatch.setattr(NetworkPolicy, "log_probs_and_values", noting)
    Machine(monkeypatch, 2, 1, others).wait()
    torch.set_num_threads(2)
    try:
        api.train(
            "2048", steps=32, settings={"n_envs": 2, "batch_size": 16}, out=tmp_path, episodes=2, video=False
        )
        assert (used, torch.get_num_threads()) == (expected, 2)
    finally:
        torch.set_num_threads(before)
