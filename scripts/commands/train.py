"""`swipegym train`."""

import dataclasses
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...envs import checks
from ...envs.registry import make_game, players_of, versions_of
from ...envs.system.figures import rounded
from ...envs.system.progress import progress_bar
from ...envs.system.signals import HANG_UP, STOPS, handling
from ...render.gl.context import RenderError
from ..arguments import GameName, GameOptions, Import, parse_pairs
from ..players import resolve_game
from .evaluate import describe
from .record import write_video

if TYPE_CHECKING:
    from ...agents.training.runs import Progress, Run

_DEFAULT_MINUTES = 3.0
_VIDEO_MOVES = 600
_SECONDS_BETWEEN_LINES = 15


def train(
    game: GameName,
    agent: Annotated[
        str | None, typer.Option(help="What to train: ppo, the default, dqn, afterstate, ntuple or expert.")
    ] = None,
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
    device: Annotated[
        str, typer.Option(help="Where torch trains, such as cuda, cuda:1, mps or auto.")
    ] = "cpu",
    module: Import = None,
) -> None:
    """Train an agent, evaluate it on unseen seeds, and record it playing."""
    from ...agents.evaluation.seeds import MAX_EPISODES
    from ...agents.loading import split_observation
    from ...agents.training import trainers as training
    from ...agents.training.runs import ENV_OPTIONS, Config, Run
    from ...envs.adapters.observations import make_observer

    options = parse_pairs(option)
    env_options = {name: options.pop(name) for name in ENV_OPTIONS if name in options}
    env_id, options = resolve_game(game, None, options)
    if episodes is not None:
        checks.whole_number("episodes", episodes, 1, MAX_EPISODES)
    if resume:
        if out is None or seed is not None or option or setting:
            raise ValueError("--resume needs --out, and takes the seed, options and settings from that run")
        config = Run.open(out).config
        if config.env_id in versions_of(env_id) and game != env_id:  # A short name may mean a later one now.
            env_id = config.env_id
        if (env_id, agent or config.agent) != (config.env_id, config.agent):
            raise ValueError(f"{out} is a run of {config.agent} on {config.env_id}")
        if minutes is not None or steps is not None:
            config = dataclasses.replace(config, minutes=minutes, steps=steps)
        training.check_saved(config, device)
        held = Run.resume(out)
    else:
        agent = "ppo" if agent is None else agent
        rules = make_game(env_id, **options)
        if "reward" in rules.options:  # Points teach faster than wins alone.
            rules = make_game(env_id, **{"reward": "margin", **options})
        env_options, observation = split_observation(env_options)
        if observation:  # As JSON can hold them.
            env_options |= make_observer(rules, **observation).options
        if env_options.get("obs_type") == "cells":
            del env_options["obs_type"]
        settings = training.settings_for(
            agent, rules, parse_pairs(setting), env_options.get("obs_type", "cells")
        )
        minutes = _DEFAULT_MINUTES if minutes is None and steps is None else minutes
        config = Config(env_id, rules.options, agent, settings, seed or 0, minutes, steps, env_options)
        training.trainer(agent).check(config, device)
        held = Run.create(out, config)

    with held as run:
        run.config = config
        print(f"Training {config.agent} on {env_id} in {run.folder}", flush=True)
        finished = _train_until_stopped(run, device)
        run.draw_curve()
        if not finished:
            sys.exit(f"Stopped and saved. To go on: swipegym train {game} --out {run.folder} --resume")
        _report(run, episodes, video)


def _train_until_stopped(run: "Run", device: str) -> bool:
    """A Ctrl-C, kill or hang-up stops at the next whole checkpoint. A second Ctrl-C or kill stops at once."""
    from ...agents.training import trainers as training

    stopped, next_line = False, 0.0

    def stop(number: int, frame: Any) -> None:
        nonlocal stopped
        if stopped and number not in HANG_UP:  # A closing terminal can send several.
            raise SystemExit(128 + number)
        stopped = True

    def keep_going(progress: "Progress") -> bool:
        nonlocal next_line
        share = run.config.share_done(progress.steps, progress.seconds)
        note = f"{progress.steps:,} steps, mean score {rounded(progress.mean_score)}".removesuffix(
            ", mean score nan"
        )
        bar.update(task, completed=share, note=note)
        if bar.disable and progress.seconds >= next_line:
            next_line = progress.seconds + _SECONDS_BETWEEN_LINES
            with suppress(OSError):  # Whoever was reading has gone, which must not cost the run.
                print(f"{share:4.0%}  {note}", file=sys.stderr, flush=True)
        return not stopped

    with progress_bar(transient=False) as bar, handling(stop, *STOPS):
        task = bar.add_task("training", total=1.0, note="")
        training.trainer(run.config.agent).train(run, keep_going, device)
    return not stopped


def _report(run: "Run", episodes: int | None, video: bool) -> None:
    from ...agents.evaluation.games import play_one
    from ...agents.evaluation.protocol import evaluate_players, load_players
    from ...agents.evaluation.seeds import TUNING_SEED, evaluation_seeds
    from ...agents.loading import OURS, SEARCHING
    from ...render.stage import make_view
    from ...render.video import VideoWriter

    env_id, depth = run.config.env_id, 1 if run.config.agent in SEARCHING else None
    for rival in (f"{OURS}random", f"{OURS}greedy") if players_of(env_id) > 1 else (None,):
        players = load_players(env_id, run.folder, rival, {}, depth, None)
        games = episodes or (1000 if players.agent.game.compiled else 100)
        result = evaluate_players(players, run.folder, rival, games, TUNING_SEED)
        run.save_json(
            "evaluation_greedy.json" if result.get("rival") == "greedy" else "evaluation.json", result
        )
        print(describe(result), flush=True)
    agent = players.agent  # pyright: ignore[reportPossiblyUnboundVariable]
    if video:
        replay = play_one(agent, evaluation_seeds(TUNING_SEED, 1)[0], _VIDEO_MOVES)
        shape = ((360 * make_view(agent.game).screens, 640), 30, 2.0)
        try:
            run.save_report("play.mp4", lambda path: write_video(VideoWriter(path, *shape), replay))
        except RenderError as error:
            print(f"The run is saved, but has no video: {error}", file=sys.stderr)
