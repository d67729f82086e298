"""A container's CPU quota limits every count of threads and workers."""

import sys

import pytest
from harness import needs_proc, run_python

# A machine with 128 cores, and a control group with the time of three.
IN_A_CONTAINER = """
    import builtins, io, os
    os.cpu_count, os.sched_getaffinity = lambda: 128, lambda pid: range(128)
    QUOTA, exists, opened, reads = "/sys/fs/cgroup/cpu.max", os.path.exists, open, []
    os.path.exists = lambda path: path == QUOTA or exists(path)
    builtins.open = lambda path, *more, **named: (
        reads.append(path) or io.StringIO("300000 100000") if path == QUOTA else opened(path, *more, **named)
    )
    from swipegym.envs.batch import Batch
    from swipegym.envs.compiling import threads, workers
    from swipegym.envs.registry import make_game
    from swipegym.envs.system.cores import usable_cores
"""
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has control groups")


def test_a_physics_batch_starts_workers_for_its_quota():
    code = """
    workers._Worker, workers._SECONDS_ALONE = lambda _: started.append(1), -1
    workers.Workers._ready, started = lambda *_: [], []
    (batch := Batch(make_game("black-to-white"), 256)).reset(0)
    batch.step([0] * 256)
    print(len(started), usable_cores(), usable_cores(), len(reads))
    """
    assert run_python(IN_A_CONTAINER + code, OMP_NUM_THREADS="") == "2 3 3 1"


@needs_proc
def test_numba_wakes_only_as_many_threads_as_the_quota_allows():
    code = """
    import numba
    (batch := Batch(make_game("2048"), 20_000)).reset(0)
    before = len(os.listdir("/proc/self/task"))
    for step in range(5000):
        threaded = batch._stepper._threaded
        batch.step([step % 4] * 20_000)
        if threaded:
            break
    print(len(os.listdir("/proc/self/task")) - before, numba.get_num_threads())
    """
    variables = {"OMP_NUM_THREADS": "", "OPENBLAS_NUM_THREADS": 1, "NUMBA_THREADING_LAYER": "omp"}
    assert run_python(IN_A_CONTAINER + code, **variables) == "2 128"


def test_the_first_step_does_not_wait_for_joblib():
    code = """
        import sys, gymnasium as gym
        (env := gym.make("swipegym.envs:swipegym/2048-v0")).reset()
        env.step(0)
        print("joblib" in sys.modules)
    """
    assert run_python(code, OMP_NUM_THREADS="") == "False"
