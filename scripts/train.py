"""`swipegym train`."""

import dataclasses
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..envs import checks
from ..envs.registry import MATCHES, make_game
from ..render.context import RenderError
from .arguments import GameName, GameOptions, parse_pairs, progress_bar
from .evaluate import describe, score
from .players import resolve_game
from .record import write_video

if TYPE_CHECKING:
    from ..agents.runs import Progress, Run

_DEFAULT_MINUTES = 3.0
_ENV_OPTIONS = ("illegal_reward", "illegal_move", "max_episode_steps")
_VIDEO_MOVES = 600
_SECONDS_BETWEEN_LINES = 15


def train(
    game: GameName,
    agent: Annotated[str | None, typer.Option(help="What to train: ppo, the default, dqn or ntuple.")] = None,
    minutes: Annotated[float | None, typer.Option(help="Train for this long. The default is 3.")] = None,
    steps: Annotated[int | None, typer.Option(help="Train for this many env steps instead.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="The run's folder. By default, a new one in runs/.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the run in --out.")] = False,
    seed: Annotated[int | None, typer.Option(help="The default is 0.")] = None,
    option: GameOptions = None,
    setting: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A hyperparameter, such as gamma=0.995."),
    ] = None,
    episodes: Annotated[int | None, typer.Option(help="How many games to evaluate the result on.")] = None,
    video: Annotated[bool, typer.Option(help="Record the result playing.")] = True,
) -> None:
    """Train an agent, evaluate it on unseen seeds, and record it playing."""
    from ..agents import training
    from ..agents.loading import needs_extra
    from ..agents.runs import Config, Run

    options = parse_pairs(option)
    env_options = {name: options.pop(name) for name in _ENV_OPTIONS if name in options}
    env_id, options = resolve_game(game, None, options)
    if episodes is not None:
        checks.whole_number("episodes", episodes, 1)
    if resume:
        if out is None or seed is not None or option or setting:
            raise ValueError("--resume needs --out, and takes the seed, options and settings from that run")
        run = Run.open(out)
        if (env_id, agent or run.config.agent) != (run.config.env_id, run.config.agent):
            raise ValueError(f"{out} is a run of {run.config.agent} on {run.config.env_id}")
        if minutes is not None or steps is not None:
            run.save_config(dataclasses.replace(run.config, minutes=minutes, steps=steps))
    else:
        agent = "ppo" if agent is None else agent
        rules = make_game(env_id, **options)
        if "reward" in rules.options:  # Points teach faster than wins alone.
            rules = make_game(env_id, **{"reward": "margin", **options})
        settings = training.settings_for(agent, rules, parse_pairs(setting))
        minutes = _DEFAULT_MINUTES if minutes is None and steps is None else minutes
        config = Config(env_id, rules.options, agent, settings, seed or 0, minutes, steps, env_options)
        training.trainer(agent).check(config)
        run = Run.create(out, config)

    print(f"Training {run.config.agent} on {env_id} in {run.folder}", flush=True)
    finished = _train_until_stopped(run)
    try:
        with needs_extra("train", "the learning curve"):
            run.draw_curve()
    except ModuleNotFoundError as error:
        print(f"The run is saved, but {error}", file=sys.stderr)
    if not finished:
        sys.exit(f"Stopped and saved. To go on: swipegym train {game} --out {run.folder} --resume")
    _report(run, episodes, video)


def _train_until_stopped(run: "Run") -> bool:
    """A first Ctrl-C or kill stops at the next whole checkpoint, and a second at once."""
    from ..agents import training

    stopped, next_line = False, 0.0
    signals = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

    def restore() -> None:
        for number, handler in signals.items():
            signal.signal(number, handler)

    def stop(*_: Any) -> None:
        nonlocal stopped
        stopped = True
        restore()

    def keep_going(progress: "Progress") -> bool:
        nonlocal next_line
        share = run.config.share_done(progress.steps, progress.seconds)
        note = f"{progress.steps:,} steps, mean score {progress.mean_score:,.0f}".removesuffix(
            ", mean score nan"
        )
        bar.update(task, completed=share, note=note)
        if bar.disable and progress.seconds >= next_line:
            next_line = progress.seconds + _SECONDS_BETWEEN_LINES
            print(f"{share:4.0%}  {note}", file=sys.stderr, flush=True)
        return not stopped

    with progress_bar(transient=False) as bar:
        task = bar.add_task("training", total=1.0, note="")
        for number in signals:
            signal.signal(number, stop)
        try:
            training.trainer(run.config.agent).train(run, keep_going)
        finally:
            restore()
    return not stopped


def _report(run: "Run", episodes: int | None, video: bool) -> None:
    from ..agents import load
    from ..agents.evaluation import EVALUATION_SEED, play_one
    from ..agents.loading import load_pair
    from ..render.video import VideoWriter

    env_id, name = run.config.env_id, str(run.folder)
    if env_id in MATCHES:
        trials = {rival: load_pair(env_id, run.folder, rival) for rival in ("random", "greedy")}
    else:
        trials = {"": load(env_id, run.folder, depth=1 if run.config.agent == "ntuple" else None)}
    for rival, agent in trials.items():
        result = score(env_id, name, agent, episodes or (1000 if agent.game.compiled else 100), rival=rival)
        run.save_json("evaluation_greedy.json" if rival == "greedy" else "evaluation.json", result)
        print(describe(result), flush=True)
    *_, agent = trials.values()
    if video and agent.game.view:
        try:
            writer = VideoWriter(run.folder / "play.mp4", (360 * agent.game.screens, 640), fps=30, speed=2.0)
            write_video(writer, play_one(agent, EVALUATION_SEED, _VIDEO_MOVES))
        except RenderError as error:
            print(f"The run is saved, but has no video: {error}", file=sys.stderr)
