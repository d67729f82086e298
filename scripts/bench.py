"""`swipegym bench`."""

import json
import os
import platform
import statistics
import subprocess
import sys
from importlib.util import find_spec as find_module
from typing import Annotated, Any

import typer
from rich.table import Column, Table

from ..envs.registry import find_spec, registered_ids
from .arguments import AsJson, output, progress_bar
from .timing.cases import Case, cases_for


def bench(
    game: Annotated[str | None, typer.Argument(metavar="[GAME]", help="By default, every game.")] = None,
    only: Annotated[str, typer.Option(help="Only the rows with this text, and their yardsticks.")] = "",
    rounds: Annotated[int, typer.Option(min=1, help="Fresh processes for each row; the median counts.")] = 3,
    seconds: Annotated[float, typer.Option(min=0.01, max=600, help="How long each one is timed for.")] = 1.0,
    as_json: AsJson = False,
) -> None:
    """Time the games through each interface, beside other libraries."""
    games = [game] if game else registered_ids()
    every = [case for name in games for case in cases_for(find_spec(name).id, name)]
    wanted = [case for case in every if only.lower() in case.name.lower()]
    if not wanted:
        raise ValueError(f"no row has {only!r} in its name")
    yardsticks = [case.against for case in wanted if case.against]
    ordered = sorted([*wanted, *yardsticks], key=lambda case: case.function.startswith("peers"))
    cases = {case.name: case for case in ordered}
    missing = {name: case for name, case in cases.items() if case.needs and not find_module(case.needs[0])}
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
    machine = f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    if as_json:
        print(json.dumps({"machine": machine, "rows": rows, "skipped": [*missing]}))
    else:
        output().print(_table(rows, machine))


def _measure(case: Case, seconds: float) -> float:
    arguments = json.dumps({**case.arguments, "seconds": seconds})
    command = [sys.executable, "-m", f"{__package__}.timing", case.function, arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise ChildProcessError(f"timing {case.name} failed: {done.stderr.strip().rpartition(chr(10))[2]}")
    return json.loads(done.stdout.splitlines()[-1])


def _row(case: Case, samples: dict[str, list[float]]) -> dict[str, Any]:
    value = statistics.median(samples[case.name])
    row = {"subject": case.subject, "interface": case.interface, "value": value, "unit": case.unit}
    if case.against and case.against.name in samples:
        row |= {"against": case.against.name, "ratio": value / statistics.median(samples[case.against.name])}
    return row | {"samples": samples[case.name]}


def _figure(value: float, unit: str) -> str:
    if unit.startswith("of "):
        return f"{value:.1%} {unit}"
    if unit == "s":
        return f"{value:.2f} s"
    scale, prefix = (1e6, "M ") if value >= 1e6 else (1e3, "k ") if value >= 1e4 else (1, "")
    return f"{value / scale:,.{(value / scale < 100) + (value / scale < 10)}f} {prefix}{unit}"


def _table(rows: list[dict[str, Any]], machine: str) -> Table:
    table = Table("", "interface", Column("speed", justify="right"), "ratio", box=None, caption=machine)
    for row in rows:
        ratio = f"{row['ratio']:.{1 if row['ratio'] > 3 else 2}f}× {row['against']}" if "ratio" in row else ""
        table.add_row(row["subject"], row["interface"], _figure(row["value"], row["unit"]), ratio)
    return table
