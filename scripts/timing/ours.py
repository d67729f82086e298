"""Swipegym's envs, through the interfaces that users call."""

import subprocess
import sys
import tracemalloc
from contextlib import closing
from functools import partial
from time import perf_counter
from typing import Any

import gymnasium as gym
import numpy as np

from ...agents.loading import OURS, agent_names, load
from ...envs.batch import Batch
from ...envs.conformance.random_play import random_actions
from ...envs.game import Game
from ...envs.registry import find_spec, make_game
from .method import (
    SECONDS_TO_START_WORKERS,
    Subject,
    calls_per_second,
    replay_rate,
    single_env,
    steps_per_second,
)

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


def single(game: str, seconds: float, **options: Any) -> float:
    return steps_per_second(single_env(gym.make(find_spec(game), **options), _masks), 1, seconds)


def text(game: str, seconds: float) -> float:
    env: Any = gym.make(find_spec(game), obs_type="text")
    replies = [
        f"The board is getting full, so I play <move>{name}</move>."
        for name in env.unwrapped.game.action_names
    ]
    return steps_per_second(single_env(env, _masks)._replace(prepare=replies.__getitem__), 1, seconds)


def vector(game: str, num_envs: int, seconds: float, **options: Any) -> float:
    envs = gym.make_vec(find_spec(game), num_envs, **options)

    def step_and_reset(actions: np.ndarray) -> Any:
        result = envs.step(actions)
        if not (over := result[2] | result[3]).any():
            return result
        info = envs.reset(options={"reset_mask": over})[1]
        return (*result[:-1], {"reset": info, **result[-1]})

    def masks(result: Any) -> np.ndarray:
        info = result[-1]
        return info["action_mask"] | info["reset"]["action_mask"] if "reset" in info else info["action_mask"]

    step = step_and_reset if options.get("autoreset_mode") == "Disabled" else envs.step
    subject = Subject(lambda: envs.reset(seed=0), step, masks, compiled=make_game(game).compiled)
    with closing(envs):
        return steps_per_second(subject, num_envs, seconds)


def from_starts(game: str, num_envs: int, seconds: float) -> float:
    """Time steps where each episode begins from a weighted pool of a million early positions."""
    envs: Any = gym.make_vec(find_spec(game), num_envs)
    rng, info = np.random.default_rng(0), envs.reset(seed=0)[1]
    for _ in range(3):
        info = envs.step(random_actions(envs.single_action_space, info["action_mask"], rng))[-1]
    envs.set_starts(rng.choice(envs.get_state()[info["ending"] == 0], 10**6), rng.random(10**6))
    subject = Subject(lambda: envs.reset(seed=0), envs.step, _masks, compiled=envs.game.compiled)
    return steps_per_second(subject, num_envs, seconds)


def _skilled_stretches(env_id: str, rules: Game, count: int, length: int) -> tuple[np.ndarray, np.ndarray]:
    """Collect states from all over a skilled agent's episodes, and the moves that it made from each."""
    games, moves = (8, 4000) if rules.compiled else (2, 200)
    name = "ntuple" if "ntuple" in agent_names(env_id) else "search"
    agent, batch = load(env_id, OURS + name), Batch(rules, games)
    agent.seed(0)
    step, states, actions = batch.reset(0), [], []
    for _ in range(moves):
        states.append(batch.get_state(include_rng=True))
        actions.append(agent.predict(step.obs, action_masks=step.masks)[0])
        step = batch.step(actions[-1])
    rng = np.random.default_rng(0)
    starts, chosen = rng.integers(moves - length, size=count), rng.integers(games, size=count)
    stretches = np.array(actions)[starts + np.arange(length)[:, None], chosen]
    return np.array(states, states[0].dtype)[starts, chosen], stretches


def skilled(game: str, num_envs: int, seconds: float) -> float:
    envs: Any = gym.make_vec(find_spec(game), num_envs)
    states, actions = _skilled_stretches(
        find_spec(game).id, envs.game, num_envs, 500 if envs.game.compiled else 20
    )
    subject = Subject(lambda: envs.set_state(states), envs.step, _masks)
    # The batch finds its pace, or starts its workers.
    replay_rate(subject, list(actions), seconds if envs.game.compiled else SECONDS_TO_START_WORKERS)
    return num_envs * replay_rate(subject, list(actions), seconds)


def calls(game: str, method: str, num_envs: int | None, seconds: float) -> float:
    """Time a method in mid-episode, on a vector env or, with no `num_envs`, on a single env."""
    spec, rng = find_spec(game), np.random.default_rng(0)
    env: Any = gym.make_vec(spec, num_envs) if num_envs else gym.make(spec).unwrapped
    env.reset(seed=0)
    for _ in range(12):
        env.step(random_actions(gym.spaces.Discrete(1), env.action_masks(), rng))
    arguments = [env.get_state()] if method == "set_state" else []
    return (num_envs or 1) * calls_per_second(partial(getattr(env, method), *arguments), seconds)


def memory(game: str, num_envs: int, seconds: float, **options: Any) -> float:
    """Measure the peak memory of making, resetting and stepping the envs, results included."""
    for count in (2, num_envs):  # The first loads the game.
        tracemalloc.start()
        envs = gym.make_vec(find_spec(game), count, **options)
        envs.reset(seed=0)
        envs.step(np.zeros(count, int))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return peak / num_envs  # pyright: ignore[reportPossiblyUnboundVariable]


def workers(game: str, count: int, seconds: float) -> float:
    """Time `AsyncVectorEnv`, with one env in each worker."""
    return vector(game, count, 2 * seconds, vectorization_mode="async")


def first_step(game: str, seconds: float) -> float:
    """Time a new process from its start to the end of its first step, with numba's cache warm."""

    def start() -> float:
        began = perf_counter()
        subprocess.run([sys.executable, "-c", _FIRST_STEP, game], check=True)
        return perf_counter() - began

    start()
    return start()
