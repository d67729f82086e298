"""Swipegym's envs, through the interfaces that users call."""

import subprocess
import sys
from time import perf_counter
from typing import Any

import gymnasium as gym
import numpy as np

from ...envs.registry import find_spec
from .method import Stopwatch, Subject, repeat_for, single_env, steps_per_second

_FIRST_STEP = """
import os, sys, gymnasium as gym
from swipegym.envs.registry import find_spec
env = gym.make(find_spec(sys.argv[1]))
env.reset()
env.step(0)
os._exit(0)
"""


def _masks(result: Any) -> Any:
    return result[-1]["action_mask"]


def single(game: str, seconds: float) -> float:
    return steps_per_second(single_env(gym.make(find_spec(game)), _masks), 1, seconds)


def vector(game: str, num_envs: int, seconds: float, **options: Any) -> float:
    envs = gym.make_vec(find_spec(game), num_envs, **options)
    try:
        return steps_per_second(Subject(lambda: envs.reset(seed=0), envs.step, _masks), num_envs, seconds)
    finally:
        envs.close()


def workers(game: str, count: int, seconds: float) -> float:
    """`AsyncVectorEnv`, with one env in each worker."""
    return vector(game, count, 2 * seconds, vectorization_mode="async")


def first_step(game: str, seconds: float) -> float:
    """From starting a new process to the end of its first step, with numba's cache warm."""

    def start() -> float:
        began = perf_counter()
        subprocess.run([sys.executable, "-c", _FIRST_STEP, game], check=True)
        return perf_counter() - began

    start()
    return start()


def share_of_pymunk(game: str, seconds: float) -> float:
    """The part of a single env's `step` that is spent in `pymunk.Space.step`."""
    import pymunk

    subject, random, watch = (
        single_env(gym.make(find_spec(game)), _masks),
        np.random.default_rng(0),
        Stopwatch(),
    )
    subject.reset()
    watch.time(pymunk.Space, "step")
    elapsed = repeat_for(2 * seconds, lambda: subject.step(random.integers(4)), watch)
    return watch.seconds / elapsed
