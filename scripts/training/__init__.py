"""`train`: runs of swipegym's learners, each with its evaluation and a video."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...agents.seeds import MAX_EPISODES
from ...agents.training.runs import new_folder
from ...agents.training.trainers import trainer
from ...envs import checks
from .configs import checked_seeds, create_runs, new_config, resumed_runs
from .one_run import Job
from .side_by_side import train_all

_DEFAULT_MINUTES = 3.0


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
    seeds: Sequence[int] | None = None,
    init: str | os.PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    episodes: int | None = None,
    video: bool = True,
    film: bool = False,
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
        seeds: Up to 1,000 training seeds, in place of `seed`. Each gets a run with the whole budget, in the
            folder `seed-N` within `out`, and as many train at once as there are cores.
        init: A run's folder, a weights file or the name of a shipped agent, whose weights the run starts
            from. The run takes their agent, network and observations, and their options unless given others.
        settings: Hyperparameters that differ from the game's defaults, such as `{"gamma": 0.995}`.
        episodes: How many episodes to evaluate on. The default is 1,000, or 100 on physics.
        video: Whether to record the trained agent, in the run's `play.mp4`.
        film: Whether to keep the weights at six points in the training, and record them side by side in the
            run's `progress.mp4`. A resumed run goes on as it began.
        device: Where torch trains, such as `"cuda"`, `"mps"` or `"auto"`.
        **options: The game's options, `obs_type` with the options that go with it, `illegal_reward`,
            `illegal_move` and `max_episode_steps`.

    Returns:
        The run's folder, which `load`, `evaluate`, `record` and `compare` take. With `seeds`, it is the
        folder that holds the runs, which `compare` takes.

    Raises:
        KeyboardInterrupt: If Ctrl-C stopped the training. The run is saved first.
    """
    folder = None if out is None else Path(out)
    budget = {} if minutes is None and steps is None else {"minutes": minutes, "steps": steps}
    if episodes is not None:
        checks.whole_number("episodes", episodes, 1, MAX_EPISODES)
    seeds = None if seeds is None else checked_seeds(seeds, seed)
    if not resume:
        budget = budget or {"minutes": _DEFAULT_MINUTES, "steps": None}
        config, initial = new_config(env_id, agent, options, settings, init, **budget)
        config = replace(config, seed=seed or 0)
        trainer(config.agent, config.make_game()).check(config, device)
        configs = create_runs(folder := folder or new_folder(config), config, initial, seeds)
    elif folder is None or seed is not None or init is not None or options or settings:
        raise ValueError("resume needs out, and takes the seed, init, options and settings from that run")
    else:
        configs = resumed_runs(folder, env_id, agent, seeds, budget, device)
    jobs = [Job(*run, device, episodes, video, film) for run in configs.items()]
    if not train_all(jobs):
        raise TrainingStopped(folder)
    return folder
