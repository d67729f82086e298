"""Swipegym, through the interfaces that users call."""

from time import perf_counter
from typing import Any

import gymnasium as gym

from ...envs.registry import find_spec
from .method import Subject, single_env, steps_per_second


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
    inside = 0.0

    def timed(method: Any) -> Any:
        def call(*args: Any, **kwargs: Any) -> Any:
            nonlocal inside
            began = perf_counter()
            result = method(*args, **kwargs)
            inside += perf_counter() - began
            return result

        return call

    for name in ("step_async", "step_wait", "env_method"):
        setattr(env.unwrapped, name, timed(getattr(env.unwrapped, name)))
    model = ppo.new_model(config, env)
    for duration in (seconds, 4 * seconds):  # The first spell is a warm-up.
        inside, began = 0.0, perf_counter()
        while perf_counter() - began < duration:
            model.learn(1, reset_num_timesteps=False)
    return inside / (perf_counter() - began)  # pyright: ignore[reportPossiblyUnbound]
