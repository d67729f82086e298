"""Trains one run in this process, then evaluates it and records it."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from types import FrameType
from typing import NamedTuple

from ...agents.evaluation.protocol import evaluate
from ...agents.loading import OURS
from ...agents.profiles import profile_of
from ...agents.seeds import TUNING_SEED, evaluation_seeds
from ...agents.training.runs import Config, Progress, Run
from ...agents.training.trainers import trainer
from ...envs.system.figures import rounded
from ...envs.system.progress import progress_bar
from ...envs.system.signals import HANG_UP, STOPS, handling
from ...render.gl.context import RenderError
from ...render.stage import make_view
from ..recording import record
from .film import SnapshotSchedule, film_progress

_VIDEO_MOVES = 600
_SECONDS_BETWEEN_LINES = 15


class Job(NamedTuple):
    """A run whose folder exists, with the config to train it by, and what to do once it is trained."""

    folder: Path
    config: Config
    device: str
    episodes: int | None
    video: bool
    film: bool


@contextmanager
def progress_display(configs: Sequence[Config]) -> Iterator[Callable[[int, Progress], None]]:
    """Show a bar for each run, or else print a line now and then. Yields `show(run's index, progress)`."""
    labels = [f"seed {config.seed}" if len(configs) > 1 else "" for config in configs]
    next_lines = [0.0] * len(configs)

    def show(index: int, progress: Progress) -> None:
        share = configs[index].share_done(progress.steps, progress.seconds)
        note = f"{progress.steps:,} steps, mean score {rounded(progress.mean_score)}"
        note = note.removesuffix(", mean score nan")
        bar.start_task(tasks[index])
        bar.update(tasks[index], completed=share, note=note)
        if bar.disable and progress.seconds >= next_lines[index]:
            next_lines[index] = progress.seconds + _SECONDS_BETWEEN_LINES
            with suppress(OSError):  # Whoever was reading has gone, which must not cost the run.
                print(f"{labels[index]} {share:4.0%}  {note}", file=sys.stderr, flush=True)

    with progress_bar(transient=False) as bar:
        tasks = [bar.add_task(label or "training", start=False, total=1.0, note="") for label in labels]
        yield show


@contextmanager
def stopping_by_signal(on_stop: Callable[[], None]) -> Iterator[None]:
    """Call `on_stop` at Ctrl-C, a kill or a hang-up. A second Ctrl-C or kill exits at once."""
    stopped = False

    def stop(number: int, frame: FrameType | None) -> None:
        nonlocal stopped
        if stopped and number not in HANG_UP:  # A closing terminal can send several.
            raise SystemExit(128 + number)
        stopped = True
        on_stop()

    with handling(stop, *STOPS):
        yield


def carry_out(job: Job, report: Callable[[Progress], None] | None = None) -> bool:
    """Train a run, and then evaluate and record it.

    Args:
        job: The run.
        report: What to tell the progress to. By default, the progress is shown.

    Returns:
        Whether the run was finished. If a signal stopped it, it is saved.
    """
    with Run.resume(job.folder) as run:
        run.config = job.config
        print(f"Training {run.config.agent} on {run.config.env_id} in {run.folder}", flush=True)
        snapshots = SnapshotSchedule(run) if job.film or run.snapshots() else None
        if report:
            finished = _train_until_stopped(run, job.device, report, snapshots)
        else:
            with progress_display([run.config]) as show:
                finished = _train_until_stopped(run, job.device, partial(show, 0), snapshots)
        if finished:
            _evaluate_and_record(run, job.episodes, job.video)
    return finished


def _train_until_stopped(
    run: Run, device: str, report: Callable[[Progress], None], snapshots: SnapshotSchedule | None
) -> bool:
    """Train until the budget is spent or a signal comes, and save. Return whether the budget was spent."""
    stops: list[bool] = []

    def keep_going(progress: Progress) -> bool:
        report(progress)
        if snapshots:
            snapshots.note(progress)
        return not stops

    with stopping_by_signal(lambda: stops.append(True)):
        trainer(run.config.agent, run.config.make_game()).train(run, keep_going, device)
    run.draw_curve()
    return not stops


def _evaluate_and_record(run: Run, episodes: int | None, video: bool) -> None:
    """Evaluate a trained run and record it, in its folder, and print the results."""
    game, env_id, folder = run.config.make_game(), run.config.env_id, run.folder
    depth = 1 if profile_of(game).agents[run.config.agent].searches else None
    opponents = {"evaluation.json": f"{OURS}random", "evaluation_greedy.json": f"{OURS}greedy"}
    opponents = opponents if game.players > 1 else {"evaluation.json": None}
    for name, versus in opponents.items():
        count = episodes or (1000 if game.compiled else 100)
        result = evaluate(env_id, folder, count, TUNING_SEED, versus=versus, depth=depth)
        run.save_json(name, result)
        print(result, flush=True)

    seed, versus = evaluation_seeds(TUNING_SEED, 1)[0], [*opponents.values()][-1]

    def record_play(path: Path) -> None:
        size = (360 * make_view(game).screens, 640)
        shape = {"steps": _VIDEO_MOVES, "render_size": size, "fps": 30, "speed": 2.0, "force": True}
        replay = record(env_id, folder, path, versus=versus, seed=seed, depth=depth, **shape)
        print(f"Recorded {len(replay.actions):,} moves in {path}")

    try:
        if video:
            run.save_report("play.mp4", record_play)
        if run.snapshots():
            run.save_report("progress.mp4", lambda path: film_progress(run, path, seed, versus, depth))
    except RenderError as error:
        print(f"The run is saved, but has no video: {error}", file=sys.stderr)
