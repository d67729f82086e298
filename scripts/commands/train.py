"""`swipegym train`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from ..arguments import GameName, GameOptions, Import, parse_options, parse_pairs, parse_seeds


def train(
    game: GameName,
    agent: Annotated[
        str | None,
        typer.Option(help="What to train: ppo (the default), dqn, afterstate, expert, or on 2048 ntuple."),
    ] = None,
    minutes: Annotated[float | None, typer.Option(help="Train for this long. The default is 3.")] = None,
    steps: Annotated[int | None, typer.Option(help="Train for this many env steps instead.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="The run's folder. By default, a new one in runs/.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the run in --out.")] = False,
    seed: Annotated[int | None, typer.Option(help="The training seed. The default is 0.")] = None,
    seeds: Annotated[
        str | None,
        typer.Option(help="Several seeds, as 0..4 or 0,3,7. Each gets a run, and the runs share the cores."),
    ] = None,
    init: Annotated[
        str | None,
        typer.Option(metavar="RUN", help="Start from the weights of this run, or of this shipped agent."),
    ] = None,
    option: GameOptions = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A hyperparameter, such as gamma=0.995."),
    ] = None,
    episodes: Annotated[
        int | None, typer.Option(help="How many episodes to evaluate the trained agent on.")
    ] = None,
    video: Annotated[bool, typer.Option(help="Record the trained agent playing.")] = True,
    film: Annotated[
        bool, typer.Option("--film", help="Record how the agent's play improves, in the run's progress.mp4.")
    ] = False,
    device: Annotated[
        str, typer.Option(help="Where torch trains, such as cuda, cuda:1, mps or auto.")
    ] = "cpu",
    module: Import = None,
) -> None:
    """Train an agent, evaluate it on episodes that it has not seen, and record it playing."""
    from .. import training

    run: dict[str, Any] = {"minutes": minutes, "steps": steps, "out": out, "resume": resume, "seed": seed}
    run |= {"settings": parse_pairs(settings), "episodes": episodes, "video": video, "device": device}
    run |= {"seeds": None if seeds is None else parse_seeds(seeds), "init": init, "film": film}
    try:
        training.train(game, agent, **run, **parse_options(option, training.train))
    except training.TrainingStopped as stop:
        sys.exit(f"Stopped and saved. To go on: swipegym train {game} --out {stop.folder} --resume")
