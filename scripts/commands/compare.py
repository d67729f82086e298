"""`swipegym compare`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.table import Column, Table

from ...envs import checks
from ...envs.system.figures import rounded, with_margin
from ...envs.system.files import check_new_file, free_path
from ..arguments import AsJson, Force, Import, output
from ..pages import write_chart

_SOURCES_HELP = "Files from `evaluate --json`, or runs' folders. LABEL=PATH names one, or pools several."


def compare(
    sources: Annotated[list[str], typer.Argument(metavar="RESULT_OR_RUN...", help=_SOURCES_HELP)],
    out: Annotated[
        Path | None, typer.Option(help="The plot, as .png, .pdf or .svg. By default, a new comparison-N.png.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
    module: Import = None,
) -> None:
    """Print and plot results and runs side by side."""
    from ...agents.comparison import plots, statistics
    from ...agents.comparison.entries import read_entries

    out = out or free_path(Path(), "comparison", ".png")
    checks.one_of(f"the suffix of {out.name}", out.suffix.lower(), (".png", ".pdf", ".svg"))
    check_new_file(out, force)
    comparison = statistics.compare(entries := read_entries(sources))
    write_chart(out, plots.plot(entries, comparison))
    if as_json:
        print(json.dumps(comparison | {"plot": str(out)}))
    else:
        _print(comparison)
        print(f"Intervals are 95%. With one run, they leave out the luck of training.\nPlotted in {out}")


def _table(title: str, *columns: str) -> Table:
    return Table(
        Column(title, overflow="fold"), *(Column(name, justify="right") for name in columns), box=None
    )


def _shown(row: dict[str, Any], is_rate: bool, sign: str = "") -> str:
    if not is_rate:
        return with_margin(row["mean"], row["margin_95"], sign)
    interval = (
        " ({:{sign}.1%} to {:{sign}.1%})".format(*row["interval_95"], sign=sign) if row["interval_95"] else ""
    )
    return f"{row['mean']:{sign}.1%}{interval}"


def _print(comparison: dict[str, Any]) -> None:
    tables = []
    for name, game in comparison["games"].items():
        is_rate = game["measure"] == "win_rate"
        number = "{:.1%}".format if is_rate else rounded
        tables.append(scores := _table(name, game["measure"].replace("_", " "), "games", "runs"))
        for label, row in game["agents"].items():
            means = row["run_means"]
            spread = f", from {number(min(means))} to {number(max(means))}" if len(means) > 1 else ""
            scores.add_row(label, _shown(row, is_rate), f"{row['games']:,}", f"{len(means)}{spread}")
        for row in game["differences"]:
            games = f"{row['paired_games']:,} paired" if row["paired_games"] else "unpaired"
            scores.add_row(f"{row['agent']} − {row['less']}", _shown(row, is_rate, "+"), games, "")
    if overall := comparison["across_games"]:
        tables.append(scores := _table("across games", "interquartile mean", "interval"))
        for label, row in overall["agents"].items():
            interval = "needs 2 training seeds" if row["episodes_interval_95"] else "needs 2 episodes"
            interval = "{:.3f} to {:.3f}".format(*row["interval_95"]) if row["interval_95"] else interval
            scores.add_row(label, f"{row['iqm']:.3f}", interval)
        for label in overall["left_out"]:
            scores.add_row(label, "not in every game", "")
    for table in tables:
        output().print(table, "")
