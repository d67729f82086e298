"""Trains and scores rows with the commands that a user would run, in one process for each core.

Each finished step leaves a file in one folder, so running it again resumes from where it stopped.
"""

import io
import re
import runpy
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import redirect_stdout
from pathlib import Path

from ...agents.loading import OURS
from ...agents.training.runs import CONFIG_FILE, Run
from ...envs.system.cores import usable_cores
from ...envs.system.files import replacing
from ...envs.system.processes import Children, Parent
from .tracks import TRAINING_SEEDS, Row, Training


def seeds_of(row: Row) -> Sequence[int | None]:
    return TRAINING_SEEDS if isinstance(row.agent, Training) else [None]


def _run_command(parent: Parent) -> None:
    """Runs `swipegym` in a child, and sends what it prints. A run saves itself when the parent goes."""
    sys.argv[1:] = parent.receive()
    parent.terminate_on_hang_up()
    printed = io.StringIO()
    try:
        with redirect_stdout(printed):
            runpy.run_module("swipegym.scripts", run_name="__main__")
    except SystemExit as stop:
        if stop.code:
            raise
    parent.send(printed.getvalue())


class Runner:
    def __init__(self, folder: Path) -> None:
        self._folder, self._children = folder, Children(OMP_NUM_THREADS="1")

    def run_folder(self, training: Training, seed: int | None) -> Path:
        return self._folder / f"{training.name}-{seed}"

    def result_file(self, row: Row, seed: int | None) -> Path:
        games = [each for each in row.arguments if each.startswith(("game=", "size="))]
        words = [
            row.game,
            *games,
            row.label,
            *([] if seed is None else [f"seed {seed}"]),
            f"{row.games} games",
        ]
        return self._folder / "results" / f"{'-'.join(re.findall('[a-z0-9]+', ' '.join(words)))}.json"

    def _command(self, *arguments: object) -> str:
        command = [*map(str, arguments)]
        try:
            with self._children.start(_run_command, command) as child:
                return child.receive()
        except ChildProcessError as error:
            cause = str(error).rpartition("\n")[2].removeprefix("swipegym: ")
            raise ChildProcessError(f"`swipegym {' '.join(command)}` failed: {cause}") from None

    def _train(self, training: Training, seed: int | None) -> Path:
        folder = self.run_folder(training, seed)
        command = [
            "train",
            training.game,
            "--agent",
            training.agent,
            "--out",
            folder,
            "--no-video",
            "--episodes",
            2,
        ]
        if not (folder / CONFIG_FILE).exists():
            options = [part for option in training.options for part in ("-o", option)]
            self._command(*command, "--steps", training.steps, "--seed", seed, *options)
        elif ((config := Run.open(folder).config).steps, config.seed) != (training.steps, seed):
            raise ValueError(f"{folder} holds another run than the leaderboard's: give --runs a new folder")
        elif not (folder / "evaluation.json").exists():
            self._command(*command, "--resume")
        return folder

    def _finish(self, rows: list[Row], seed: int | None) -> None:
        """Train one agent with one seed, and score it for each of its rows."""
        agent = rows[0].agent
        agent = self._train(agent, seed) if isinstance(agent, Training) else OURS + agent
        for row in rows:
            if not (path := self.result_file(row, seed)).exists():
                if row.solved:
                    self._command("solve", row.game, *row.arguments)
                command = ["evaluate", row.game, "--agent", agent, "--episodes", row.games, *row.arguments]
                result = self._command(*command, "--json")
                with replacing(path) as partial:
                    partial.write_text(result)
                print(f"Wrote {path}", flush=True)

    def run(self, rows: Sequence[Row]) -> None:
        jobs: dict[tuple[object, int | None], list[Row]] = {}
        for row in rows:
            for seed in seeds_of(row):
                jobs.setdefault((row if seed is None else row.agent, seed), []).append(row)
        with ThreadPoolExecutor(usable_cores()) as pool:
            try:
                for job in as_completed(
                    pool.submit(self._finish, own, seed) for (_, seed), own in jobs.items()
                ):
                    job.result()
            except BaseException:
                self._children.stop()
                raise
