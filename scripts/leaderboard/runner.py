"""Trains and evaluates the rows that have no stored result yet, in one process for each core."""

import hashlib
import io
import json
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from ...agents.evaluation.protocol import evaluate
from ...agents.exact.optimal import solve
from ...agents.leaderboard.stored import Store
from ...agents.leaderboard.tables import Row, Training
from ...agents.loading import OURS
from ...agents.training.runs import CONFIG_FILE, Run
from ...envs.system.cores import usable_cores
from ...envs.system.processes import Children, Parent
from ..training import train


def _work(parent: Parent) -> None:
    """Train one agent with one seed, and evaluate it for each of its rows. It saves if the parent goes."""
    rows, seed, folder = parent.receive()
    parent.terminate_on_hang_up()
    game, agent, history = rows[0].game, rows[0].agent, []
    with redirect_stdout(io.StringIO()):
        if isinstance(agent, Training):
            terms: dict[str, Any] = {
                "steps": agent.steps,
                "seed": seed,
                "settings": agent.settings,
                **agent.options,
            }
            terms = {"resume": True} if (folder / CONFIG_FILE).exists() else terms
            if not (folder / "evaluation.json").exists():
                train(game, agent.agent, out=folder, video=False, episodes=2, **terms)
            history = Run.open(folder).history
        for row in rows:
            if row.solved:
                solve(game, **row.arguments)
            source = folder if isinstance(agent, Training) else OURS + agent
            parent.send((dict(evaluate(game, source, row.episodes, **row.arguments)), history))


class Runner:
    """Fills a store. A run that was stopped goes on from its folder in `runs`."""

    def __init__(self, store: Store, runs: Path) -> None:
        self._store, self._runs, self._lock = store, runs, threading.Lock()
        self._children = Children(OMP_NUM_THREADS="1")

    def run_folder(self, row: Row, seed: int | None) -> Path:
        """A digest of the row's terms keeps a run from being resumed for other terms."""
        digest = hashlib.sha256(json.dumps(row.agent, sort_keys=True).encode()).hexdigest()[:6]
        return self._runs / f"{row.game}-{row.label.partition(',')[0]}-{digest}" / f"seed-{seed}"

    def _finish(self, rows: list[Row], seed: int | None) -> None:
        name = f"{rows[0].label} on {rows[0].game}{'' if seed is None else f', seed {seed}'}"
        try:
            with self._children.start(_work, (rows, seed, self.run_folder(rows[0], seed))) as child:
                for row in rows:
                    result, history = child.receive()
                    with self._lock:
                        self._store.add(row, seed, result, history)
                    print(f"{name}: {result['mean_score']:,.0f}", flush=True)
        except ChildProcessError as error:
            raise ChildProcessError(f"{name} failed: {str(error).splitlines()[-1]}") from None

    def run(self, rows: Sequence[Row]) -> None:
        jobs: dict[tuple[Path, str], tuple[list[Row], int | None]] = {}
        for row in rows:
            own = "" if isinstance(row.agent, Training) else json.dumps(row.arguments)
            for seed in (seed for seed in row.seeds if not self._store.has(row, seed)):
                jobs.setdefault((self.run_folder(row, seed), own), ([], seed))[0].append(row)
        with ThreadPoolExecutor(usable_cores()) as pool:
            try:
                for job in as_completed(pool.submit(self._finish, *each) for each in jobs.values()):
                    job.result()
            except BaseException:
                self._children.stop()
                raise
