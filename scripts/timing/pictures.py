"""Frame rates, on the fullest boards that come up in random play."""

import itertools
import tempfile
from pathlib import Path
from time import perf_counter
from typing import Any

import gymnasium as gym
import numpy as np

from ...agents.evaluation.episodes import play_one, start_episode
from ...agents.loading import OURS
from ...agents.players import load_players
from ...agents.scripted import RandomAgent
from ...envs.batch import Batch
from ...envs.game import Game
from ...envs.registry import find_spec, make_game
from ...envs.state.actions import random_legal_actions
from ...render.controls import Input
from ...render.inspector.timeline import Timeline
from ...render.play.devices.window import Window
from ...render.play.frontend import Frontend
from ...render.play.inspector import Inspector
from ...render.play.loading import warm_up
from ...render.video import VideoWriter
from ..human import in_a_window
from ..videos import Video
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


def video(game: str, seconds: float, episodes: int = 1) -> float:
    """Time a video of random play at `swipegym record`'s default size and rate: drawn, mixed and encoded."""
    agent = RandomAgent(make_game(game))
    with tempfile.TemporaryDirectory() as folder:
        video, watch = Video(Path(folder, "game.mp4"), agent.game, episodes), Stopwatch()
        labels = [f"seed {seed}" for seed in range(episodes)]
        video.write([play_one(agent, seed, 1) for seed in range(episodes)], labels)
        watch.time(VideoWriter, "_frame")
        replays = [play_one(agent, seed, round(6 * seconds) + 2) for seed in range(episodes)]
        began = perf_counter()
        video.write(replays, labels)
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


def inspector(game: str, seconds: float) -> float:
    """Measure the frame rate of `swipegym watch`, while `greedy` plays ahead of the move that is shown."""
    _, agents, max_steps, names = load_players(game, f"{OURS}greedy")
    replay, upcoming = start_episode(agents, 0, max_steps, names, with_values=True)
    warm_up(replay.game)
    frontend, watch = Frontend(), Stopwatch()
    viewer = Inspector(frontend, Timeline(replay, None, upcoming).begin())
    watch.time(Window, "show")

    def frame() -> None:
        frontend.window.wait_for_frame()
        frontend.window.poll()
        if not viewer.is_playing:
            viewer.handle(Input("pause"))
        viewer.frame()

    elapsed = repeat_for(3 * seconds, frame, watch)
    return watch.calls / elapsed
