"""Frame rates, on the fullest boards that come up in random play."""

import itertools
import tempfile
from pathlib import Path
from time import perf_counter
from typing import Any

import gymnasium as gym
import numpy as np

from ...agents.evaluation.episodes import play_one
from ...agents.scripted import RandomAgent
from ...envs.batch import Batch
from ...envs.game import Game
from ...envs.registry import find_spec, make_game
from ...envs.state.actions import random_legal_actions
from ...render.camera import Camera
from ...render.play.devices.window import Window
from ...render.stage import make_view
from ...render.video import VideoWriter
from ..human import in_a_window
from .method import Stopwatch, repeat_for


def _full_states(game: Game) -> "itertools.cycle[np.ndarray]":
    batch, rng = Batch(game, 512 if game.compiled else 4), np.random.default_rng(0)
    step, states = batch.reset(0), []
    for _ in range(300):
        step = batch.step(random_legal_actions(step.masks, rng))
        fullness = np.count_nonzero(step.obs, axis=1) * ~step.terminated
        states.append((fullness.max(), batch.get_state(include_rng=True)[[fullness.argmax()]]))
    return itertools.cycle(state for _, state in sorted(states, key=lambda pair: pair[0])[-20:])


def frames(game: str, size: list[int], seconds: float) -> float:
    env: Any = gym.make(find_spec(game), render_mode="rgb_array", render_size=size)
    env.reset(seed=0)
    states, watch = _full_states(env.unwrapped.game), Stopwatch()
    watch.time(env, "render")
    repeat_for(seconds, lambda: (env.unwrapped.set_state(next(states)), env.render()), watch)
    return watch.calls / watch.seconds


def video(game: str, seconds: float) -> float:
    """Time a video of random play at `swipegym record`'s default size and rate: drawn, mixed and encoded."""
    agent = RandomAgent(make_game(game))
    with tempfile.TemporaryDirectory() as folder:
        writer, watch = (
            VideoWriter(Path(folder, "game.mp4"), screens=make_view(agent.game).screens),
            Stopwatch(),
        )
        writer.write(play_one(agent, 0, 1))
        watch.time(Camera, "frame")
        replay, began = play_one(agent, 0, round(6 * seconds) + 2), perf_counter()
        writer.write(replay)
        return watch.calls / (perf_counter() - began)


def window(game: str, seconds: float) -> float:
    """Measure the frame rate of a real window at its default size, while moves play. It aims at 60."""
    batch = in_a_window(Batch(make_game(game)))
    states, rng, watch = _full_states(batch.game), np.random.default_rng(0), Stopwatch()
    watch.time(Window, "show")

    def play_a_move() -> None:
        step = batch.set_state(next(states))
        for _ in range(batch.game.players):
            step = batch.step(random_legal_actions(step.masks, rng))

    elapsed = repeat_for(3 * seconds, play_a_move, watch)
    return watch.calls / elapsed
