"""Swipegym, through the interfaces that users call."""

from importlib import import_module
from time import perf_counter
from typing import Any

import gymnasium as gym
import numpy as np

from ...envs.batch import Batch
from ...envs.game import Game
from ...envs.registry import find_spec, make_game
from .method import Subject, single_env, steps_per_second


class _Stopwatch:
    """Adds up the time spent in some methods."""

    seconds, calls = 0.0, 0

    def time(self, owner: Any, name: str) -> None:
        method = getattr(owner, name)

        def timed(*args: Any, **kwargs: Any) -> Any:
            began = perf_counter()
            result = method(*args, **kwargs)
            self.seconds += perf_counter() - began
            self.calls += 1
            return result

        setattr(owner, name, timed)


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


def share_of_ppo(game: str, num_envs: int, seconds: float) -> float:
    """The part of `swipegym train`'s wall time that is spent inside the VecEnv, masks included."""
    from ...agents import ppo
    from ...agents.runs import Config

    env_id = find_spec(game).id
    config = Config(env_id, {}, "ppo", ppo.default_settings(env_id) | {"n_envs": num_envs}, 0, None, 1)
    env = ppo.make_env(config)
    model, watch = ppo.new_model(config, env), _Stopwatch()
    for name in ("step_async", "step_wait", "env_method"):
        watch.time(env.unwrapped, name)
    for duration in (seconds, 4 * seconds):  # The first spell is a warm-up.
        watch.seconds, began = 0.0, perf_counter()
        while perf_counter() - began < duration:
            model.learn(1, reset_num_timesteps=False)
    return watch.seconds / (perf_counter() - began)  # pyright: ignore[reportPossiblyUnbound]


def _full_states(game: Game, count: int) -> list[np.ndarray]:
    """The fullest boards that come up in random play."""
    batch, random = Batch(game, 512 if game.compiled else 4), np.random.default_rng(0)
    step, states = batch.reset(0), []
    for _ in range(300):
        step = batch.step((random.random(step.masks.shape) * step.masks).argmax(axis=1))
        fullest = (np.count_nonzero(batch.states["cells"], axis=1) * ~step.terminated).argmax()
        states.append(batch.states[[fullest]])
    return sorted(states, key=lambda state: np.count_nonzero(state["cells"]) * (state["ending"][0] == 0))[
        -count:
    ]


def frames(game: str, size: list[int], seconds: float) -> float:
    env: Any = gym.make(find_spec(game), render_mode="rgb_array", render_size=size)
    env.reset(seed=0)
    states = _full_states(env.unwrapped.game, 20)
    for duration in (seconds / 4, seconds):  # The first spell is a warm-up.
        drawn, spent = 0, 0.0
        while spent < duration:
            env.unwrapped.set_state(states[drawn % len(states)])
            began = perf_counter()
            env.render()
            drawn, spent = drawn + 1, spent + perf_counter() - began
    return drawn / spent  # pyright: ignore[reportPossiblyUnbound]


def share_of_pymunk(game: str, seconds: float) -> float:
    """The part of a single env's `step` that is spent in `pymunk.Space.step`."""
    import pymunk

    env, random, watch = gym.make(find_spec(game)), np.random.default_rng(0), _Stopwatch()
    env.reset(seed=0)
    env.step(0)
    watch.time(pymunk.Space, "step")
    began = perf_counter()
    while perf_counter() - began < 2 * seconds:
        if env.step(random.integers(4))[2]:
            env.reset()
    return watch.seconds / (perf_counter() - began)


def workers(game: str, count: int, seconds: float) -> float:
    """`AsyncVectorEnv`, with one env in each worker."""
    return vector(game, count, 2 * seconds, vectorization_mode="async")


def window(game: str, seconds: float) -> float:
    """Frames a second in a real window, at its default size, while moves play on full boards."""
    env: Any = gym.make(find_spec(game), render_mode="human", max_episode_steps=-1).unwrapped
    states, random, watch = _full_states(env.game, 20), np.random.default_rng(0), _Stopwatch()
    env.reset(seed=0)
    watch.time(import_module("swipegym.render.play.window").Window, "show")
    for duration in (seconds, 3 * seconds):  # The first spell is a warm-up.
        watch.calls, began = 0, perf_counter()
        while perf_counter() - began < duration:
            _, info = env.set_state(states[random.integers(len(states))])
            env.step(random.choice(np.flatnonzero(info["action_mask"])))
    return watch.calls / (perf_counter() - began)  # pyright: ignore[reportPossiblyUnbound]


def ntuple(game: str, threads: int, seconds: float) -> float:
    """TD(0) on the default tuples, after the same two million moves each time."""
    from ...agents.ntuple.learning import Learner
    from ...agents.ntuple.network import TUPLES

    learner = Learner(make_game(game), TUPLES, coherence=False)
    learner.start_games(1, 0)
    learner.learn(2_000_000, 0.1)
    learner.start_games(threads, 1)
    moves, began = round(3e6 * seconds / threads) + 1, perf_counter()
    learner.learn(moves, 0.1)
    return moves * threads / (perf_counter() - began)
