"""`train`: a run of one of swipegym's learners, with its evaluation and a video."""

import dataclasses
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import Any

from ..agents.evaluation.protocol import evaluate
from ..agents.loading import OURS, split_observation
from ..agents.profiles import profile_of
from ..agents.seeds import MAX_EPISODES, TUNING_SEED, evaluation_seeds
from ..agents.training.runs import ENV_OPTIONS, Config, Progress, Run
from ..agents.training.trainers import check_saved, settings_for, trainer
from ..envs import checks
from ..envs.adapters.observations import make_observer
from ..envs.registry import find_spec, make_game, versions_of
from ..envs.system.figures import rounded
from ..envs.system.progress import progress_bar
from ..envs.system.signals import HANG_UP, STOPS, handling
from ..render.gl.context import RenderError
from ..render.stage import make_view
from .recording import record

_DEFAULT_MINUTES = 3.0
_VIDEO_MOVES = 600
_SECONDS_BETWEEN_LINES = 15


class TrainingStopped(KeyboardInterrupt):
    """Ctrl-C, a kill or a hang-up stopped the training. The run is saved, and can be resumed."""

    def __init__(self, folder: Path) -> None:
        super().__init__(f"the run is saved: go on with out={str(folder)!r} and resume=True")
        self.folder = folder


def train(
    env_id: str,
    agent: str | None = None,
    *,
    minutes: float | None = None,
    steps: int | None = None,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    episodes: int | None = None,
    video: bool = True,
    device: str = "cpu",
    **options: Any,
) -> Path:
    """Train an agent, evaluate it on episodes that it has not seen, and record it playing.

    The progress and the evaluation are printed. In a match, the agent trains by self-play.

    Args:
        env_id: The game's id or short name, such as `"swipegym/2048-v0"` or `"2048"`.
        agent: What to train: `"ppo"`, which is the default, `"dqn"`, `"afterstate"`, or on 2048 `"ntuple"`
            or `"expert"`.
        minutes: How long the whole run trains for. The default is 3.
        steps: How many env steps the whole run trains for, in place of `minutes`.
        out: The run's folder, which must be empty. The default is a new folder in `runs`.
        resume: Whether to go on with the run in `out`, with its own seed, options and settings.
        seed: The training seed. The default is 0.
        settings: Hyperparameters that differ from the game's defaults, such as `{"gamma": 0.995}`.
        episodes: How many episodes to evaluate on. The default is 1,000, or 100 on physics.
        video: Whether to record the trained agent, in the run's `play.mp4`.
        device: Where torch trains, such as `"cuda"`, `"mps"` or `"auto"`.
        **options: The game's options, `obs_type` with the options that go with it, `illegal_reward`,
            `illegal_move` and `max_episode_steps`.

    Returns:
        The run's folder, which `load`, `evaluate`, `record` and `compare` take.

    Raises:
        KeyboardInterrupt: If Ctrl-C stopped the training. The run is saved first.
    """
    folder = None if out is None else Path(out)
    if episodes is not None:
        checks.whole_number("episodes", episodes, 1, MAX_EPISODES)
    if not resume:
        minutes = _DEFAULT_MINUTES if minutes is None and steps is None else minutes
        config = _new_config(
            env_id, "ppo" if agent is None else agent, options, settings, seed, minutes, steps
        )
        trainer(config.agent, config.make_game()).check(config, device)
        held = Run.create(folder, config)
    elif folder is None or seed is not None or options or settings:
        raise ValueError("resume needs out, and takes the seed, options and settings from that run")
    else:
        config = _resumed_config(env_id, agent, folder)
        if minutes is not None or steps is not None:
            config = dataclasses.replace(config, minutes=minutes, steps=steps)
        check_saved(config, device)
        held = Run.resume(folder)
    with held as run:
        run.config = config
        print(f"Training {config.agent} on {config.env_id} in {run.folder}", flush=True)
        finished = _train_until_stopped(run, device)
        run.draw_curve()
        if not finished:
            raise TrainingStopped(run.folder)
        _evaluate_and_record(run, episodes, video)
    return run.folder


def _new_config(
    name: str,
    agent: str,
    options: dict[str, Any],
    changes: Mapping[str, Any] | None,
    seed: int | None,
    minutes: float | None,
    steps: int | None,
) -> Config:
    env_options, observation = split_observation(
        {key: options.pop(key) for key in ENV_OPTIONS if key in options}
    )
    if "reward" in (game := make_game(name, **options)).options:  # Points teach faster than wins alone.
        game = make_game(name, **{"reward": "margin", **options})
    if observation:  # The observer has them in a form that JSON can hold.
        env_options |= make_observer(game, **observation).options
    if (obs_type := env_options.pop("obs_type", "cells")) != "cells":
        env_options["obs_type"] = obs_type
    settings = settings_for(agent, game, dict(changes or {}), obs_type)
    return Config(find_spec(name).id, game.options, agent, settings, seed or 0, minutes, steps, env_options)


def _resumed_config(name: str, agent: str | None, folder: Path) -> Config:
    config, env_id = Run.open(folder).config, find_spec(name).id
    ids = [env_id] if name == env_id else versions_of(env_id)  # A short name may mean a later version now.
    if config.env_id not in ids or agent not in (None, config.agent):
        raise ValueError(f"{folder} is a run of {config.agent} on {config.env_id}")
    return config


def _train_until_stopped(run: Run, device: str) -> bool:
    """Train until Ctrl-C, a kill or a hang-up, and save. A second Ctrl-C or kill stops at once."""
    stopped, next_line = False, 0.0

    def stop(number: int, frame: FrameType | None) -> None:
        nonlocal stopped
        if stopped and number not in HANG_UP:  # A closing terminal can send several.
            raise SystemExit(128 + number)
        stopped = True

    def keep_going(progress: Progress) -> bool:
        nonlocal next_line
        share = run.config.share_done(progress.steps, progress.seconds)
        note = f"{progress.steps:,} steps, mean score {rounded(progress.mean_score)}"
        bar.update(task, completed=share, note=(note := note.removesuffix(", mean score nan")))
        if bar.disable and progress.seconds >= next_line:
            next_line = progress.seconds + _SECONDS_BETWEEN_LINES
            with suppress(OSError):  # Whoever was reading has gone, which must not cost the run.
                print(f"{share:4.0%}  {note}", file=sys.stderr, flush=True)
        return not stopped

    with progress_bar(transient=False) as bar, handling(stop, *STOPS):
        task = bar.add_task("training", total=1.0, note="")
        trainer(run.config.agent, run.config.make_game()).train(run, keep_going, device)
    return not stopped


def _evaluate_and_record(run: Run, episodes: int | None, video: bool) -> None:
    game, env_id, folder = run.config.make_game(), run.config.env_id, run.folder
    depth = 1 if profile_of(game).agents[run.config.agent].searches else None
    opponents = {"evaluation.json": f"{OURS}random", "evaluation_greedy.json": f"{OURS}greedy"}
    opponents = opponents if game.players > 1 else {"evaluation.json": None}
    for name, versus in opponents.items():
        count = episodes or (1000 if game.compiled else 100)
        result = evaluate(env_id, folder, count, TUNING_SEED, versus=versus, depth=depth)
        run.save_json(name, result)
        print(result, flush=True)

    def film(path: Path) -> None:
        seed, size = evaluation_seeds(TUNING_SEED, 1)[0], (360 * make_view(game).screens, 640)
        shape = {"steps": _VIDEO_MOVES, "render_size": size, "fps": 30, "speed": 2.0, "force": True}
        replay = record(
            env_id, folder, path, versus=[*opponents.values()][-1], seed=seed, depth=depth, **shape
        )
        print(f"Recorded {len(replay.actions):,} moves in {path}")

    try:
        if video:
            run.save_report("play.mp4", film)
    except RenderError as error:
        print(f"The run is saved, but has no video: {error}", file=sys.stderr)
