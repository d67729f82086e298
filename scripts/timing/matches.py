"""The two-player games, through PettingZoo's usual loops."""

from typing import Any

import numpy as np
from pettingzoo import make, parallel_registry

from ...envs.registry import find_spec
from ...envs.versus import make_vec
from .method import Subject, steps_per_second


def pettingzoo(game: str, seconds: float) -> float:
    if (env_id := find_spec(game).id) in parallel_registry:
        return steps_per_second(_simultaneous(make("parallel", env_id)), 2, seconds)
    return steps_per_second(_in_turn(make("aec", env_id)), 1, seconds)


def duel(game: str, seconds: float) -> float:
    return steps_per_second(_in_turn(make("aec", "swipegym/Duel-v0", game=game)), 1, seconds)


def vector(game: str, num_envs: int, seconds: float, match: str | None = None) -> float:
    envs = make_vec(match, num_envs, game=game) if match else make_vec(game, num_envs)
    subject = Subject(lambda: envs.reset(seed=0), envs.step, lambda result: result[-1]["action_mask"])
    return steps_per_second(subject, num_envs, seconds)


def _in_turn(env: Any) -> Subject:
    def reset(seed: int | None = 0) -> Any:
        env.reset(seed=seed)
        return env.last()

    def step(action: int) -> Any:
        env.step(action)
        result = env.last()
        return reset(None) if result[2] or result[3] else result

    return Subject(reset, step, lambda result: result[0]["action_mask"], int)


def _simultaneous(env: Any) -> Subject:
    def step(actions: dict[str, int]) -> Any:
        result = env.step(actions)
        return result if env.agents else env.reset()

    def by_agent(actions: np.ndarray) -> dict[str, int]:
        return dict(zip(env.possible_agents, actions.tolist(), strict=True))

    return Subject(
        lambda: env.reset(seed=0),
        step,
        lambda result: [obs["action_mask"] for obs in result[0].values()],
        by_agent,
    )
