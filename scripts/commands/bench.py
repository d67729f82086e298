"""`swipegym bench`."""

import json
import platform
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from ...envs.registry import all_ids, find_spec
from ...envs.system.cores import usable_cores
from ...envs.system.progress import progress_bar
from .. import timing
from ..arguments import AnyGame, AsJson, output
from ..timing.cases import Case, cases_for
from ..timing.report import PAGES, console_table, publish


def bench(
    game: AnyGame = None,
    only: Annotated[str, typer.Option(help="Only the rows with this text, and their yardsticks.")] = "",
    rounds: Annotated[int, typer.Option(min=1, help="Fresh processes for each row; the median counts.")] = 3,
    seconds: Annotated[float, typer.Option(min=0.01, max=600, help="How long each one is timed for.")] = 1.0,
    docs: Annotated[Path | None, typer.Option(help="Rewrite the tables and chart in this folder.")] = None,
    as_json: AsJson = False,
) -> None:
    """Time one game, or all, through each interface, beside other libraries."""
    if docs and (game or only or not all((docs / page).is_file() for page in PAGES)):
        pages = " and ".join(PAGES)
        raise ValueError(f"--docs needs a folder with {pages}, and every row: leave out GAME and --only")
    games = [game] if game else all_ids()
    every = [case for name in games for case in cases_for(find_spec(name).id, name)]
    wanted = [case for case in every if only.lower() in case.name.lower()]
    if not wanted:
        raise ValueError(f"no row has {only!r} in its name")
    named = {case.name for case in wanted}
    yardsticks = [case.against for case in wanted if case.against and case.against.name not in named]
    ordered = sorted([*wanted, *yardsticks], key=lambda case: case.function.startswith("peers"))
    cases = {case.name: case for case in ordered}
    missing = {name: case for name, case in cases.items() if not case.can_run}
    for module, advice in dict.fromkeys(case.needs for case in missing.values() if case.needs):
        print(f"Skipping what needs {module}; {advice}", file=sys.stderr)

    samples: dict[str, list[float]] = {name: [] for name in cases if name not in missing}
    with progress_bar() as bar:
        task = bar.add_task("timing", total=rounds * len(samples), note="")
        for name in [*samples] * rounds:  # In turn, so that a slow minute falls on all alike.
            bar.update(task, note=name)
            samples[name].append(_measure(cases[name], seconds))
            bar.advance(task)
    rows = [_row(cases[name], samples) for name in samples]
    machine = f"{platform.machine()}, {usable_cores()} cores, Python {platform.python_version()}"
    if as_json:
        print(json.dumps({"machine": machine, "rows": rows, "skipped": [*missing]}))
    else:
        output().print(console_table(rows, machine))
    if docs:
        publish(rows, docs)


def _measure(case: Case, seconds: float) -> float:
    arguments = json.dumps({**case.arguments, "seconds": seconds})
    command = [sys.executable, "-m", timing.__name__, case.function, arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise ChildProcessError(f"timing {case.name} failed: {done.stderr.strip().rpartition(chr(10))[2]}")
    return json.loads(done.stdout.splitlines()[-1])


def _row(case: Case, samples: dict[str, list[float]]) -> dict[str, Any]:
    value = statistics.median(samples[case.name])
    row = {"subject": case.subject, "interface": case.interface, "value": value, "unit": case.unit}
    row |= {"is_peer": case.function.startswith("peers"), "num_envs": case.arguments.get("num_envs")}
    if case.against and case.against.name in samples:
        row |= {"against": case.against.name, "ratio": value / statistics.median(samples[case.against.name])}
    return row | {"samples": samples[case.name]}
