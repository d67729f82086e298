"""Frame rates, on the fullest boards that come up in random play."""

import itertools
from typing import Any

import gymnasium as gym
import numpy as np

from ...envs.batch import Batch
from ...envs.game import Game
from ...envs.registry import find_spec
from ...render.play.window import Window
from .method import Stopwatch, repeat_for


def _full_states(game: Game) -> "itertools.cycle[np.ndarray]":
    batch, random = Batch(game, 512 if game.compiled else 4), np.random.default_rng(0)
    step, states = batch.reset(0), []
    for _ in range(300):
        step = batch.step((random.random(step.masks.shape) * step.masks).argmax(axis=1))
        fullness = np.count_nonzero(batch.states["cells"], axis=1) * ~step.terminated
        states.append((fullness.max(), batch.states[[fullness.argmax()]]))
    return itertools.cycle(state for _, state in sorted(states, key=lambda pair: pair[0])[-20:])


def frames(game: str, size: list[int], seconds: float) -> float:
    env: Any = gym.make(find_spec(game), render_mode="rgb_array", render_size=size)
    env.reset(seed=0)
    states, watch = _full_states(env.unwrapped.game), Stopwatch()
    watch.time(env, "render")
    repeat_for(seconds, lambda: (env.unwrapped.set_state(next(states)), env.render()), watch)
    return watch.calls / watch.seconds


def window(game: str, seconds: float) -> float:
    """In a real window at its default size, while moves play. It aims at 60."""
    env: Any = gym.make(find_spec(game), render_mode="human").unwrapped
    states, random, watch = _full_states(env.game), np.random.default_rng(0), Stopwatch()
    watch.time(Window, "show")

    def play_a_move() -> None:
        _, info = env.set_state(next(states))
        env.step(random.choice(np.flatnonzero(info["action_mask"])))

    elapsed = repeat_for(3 * seconds, play_a_move, watch)
    return watch.calls / elapsed
