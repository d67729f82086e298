"""`swipegym compare`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.table import Column, Table

from ...envs import checks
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
        print(f"Intervals are 95%. Plotted in {out}")


def _table(title: str, *columns: str) -> Table:
    return Table(
        Column(title, overflow="fold"), *(Column(name, justify="right") for name in columns), box=None
    )


def _print(comparison: dict[str, Any]) -> None:
    tables = []
    for name, game in comparison["games"].items():
        form = ".1%" if game["measure"] == "win_rate" else ",.0f"

        def shown(row: dict[str, Any], sign: str = "", form: str = form) -> str:
            return f"{row['mean']:{sign}{form}}" + (
                "" if row["margin_95"] is None else f" ± {row['margin_95']:{form}}"
            )

        tables.append(scores := _table(name, game["measure"].replace("_", " "), "games", "runs"))
        for label, row in game["agents"].items():
            means = row["run_means"]
            spread = f", from {min(means):{form}} to {max(means):{form}}" if len(means) > 1 else ""
            scores.add_row(label, shown(row), f"{row['games']:,}", f"{len(means)}{spread}")
        for row in game["differences"]:
            games = f"{row['paired_games']:,} paired" if row["paired_games"] else "unpaired"
            scores.add_row(f"{row['agent']} − {row['less']}", shown(row, "+"), games, "")
    if overall := comparison["across_games"]:
        tables.append(scores := _table("across games", "interquartile mean", "interval"))
        for label, row in overall["agents"].items():
            scores.add_row(label, f"{row['iqm']:.3f}", "{:.3f} to {:.3f}".format(*row["interval_95"]))
        for label in overall["left_out"]:
            scores.add_row(label, "not in every game", "")
    for table in tables:
        output().print(table, "")
