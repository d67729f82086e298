"""Trains several runs at once, in a process for each core."""

import io
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import partial
from typing import Any

from ...agents.training.runs import Config, Progress
from ...envs.registry import all_ids, find_spec, players_of, register, resolve
from ...envs.system.cores import usable_cores
from ...envs.system.processes import Children, Parent
from .one_run import Job, carry_out, progress_display, stopping_by_signal


def _users_games(config: Config) -> list[tuple[str, Any, int | None, int]]:
    """List what another process must register to make a run's game."""
    specs = map(find_spec, filter(None, [config.env_id, config.options.get("game")]))
    own = [spec for spec in specs if spec.namespace != "swipegym"]
    return [(spec.id, spec.kwargs["rules"], spec.max_episode_steps, players_of(spec.id)) for spec in own]


def _work_for(parent: Parent) -> None:
    """In a child, carry out one job. The run saves itself when the parent hangs up or dies."""
    job, games = parent.receive()
    parent.terminate_on_hang_up()
    for env_id, rules, max_episode_steps, players in games:
        resolve(rules)  # The game's module may register it.
        if env_id not in all_ids():
            register(env_id, rules, max_episode_steps, players=players)

    def send(message: Any) -> None:
        with suppress(BrokenPipeError):  # The parent has died, and the run must still be saved.
            parent.send(message)

    try:
        with redirect_stdout(printed := io.StringIO()), redirect_stderr(printed):
            finished = carry_out(job, send)
        send(printed.getvalue() if finished else None)
    except (ValueError, OSError) as error:
        send(ValueError(str(error)))


def _carry_out_in_child(children: Children, job: Job, report: Callable[[Progress], None]) -> bool:
    try:
        with children.start(_work_for, (job, _users_games(job.config))) as child:
            while isinstance(message := child.receive(), Progress):
                report(message)
    except (CancelledError, ChildProcessError) as error:
        message = None if children.stopped else ChildProcessError(f"the run in {job.folder} failed: {error}")
    if isinstance(message, Exception):
        children.stop()
        raise message
    print(message or "", end="", flush=True)
    return message is not None


def train_all(jobs: Sequence[Job]) -> bool:
    """Carry out the jobs, as many at a time as there are cores.

    Args:
        jobs: Runs of one game, which differ in their seed.

    Returns:
        Whether all were finished. If a signal stopped them, each is saved.
    """
    workers = min(len(jobs), usable_cores())
    # A game that is registered by its class, as in a script or a notebook, exists in this process alone.
    can_share = all(isinstance(rules, str) for _, rules, *_ in _users_games(jobs[0].config))
    if workers == 1 or not can_share:
        return all(map(carry_out, jobs))
    children = Children(OMP_NUM_THREADS=str(usable_cores() // workers))
    with (
        progress_display([job.config for job in jobs]) as show,
        stopping_by_signal(children.stop),
        ThreadPoolExecutor(workers) as pool,
    ):
        try:
            reports = [partial(show, index) for index in range(len(jobs))]
            return all([*pool.map(partial(_carry_out_in_child, children), jobs, reports)])
        finally:
            children.stop()
