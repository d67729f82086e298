"""A comparison as text."""

import io
from collections.abc import Sequence
from typing import Any

from rich.console import Console
from rich.table import Column, Table

from ...envs.system.figures import rounded, with_margin


def new_table(title: str, *columns: str) -> Table:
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


def describe_comparison(comparison: Any) -> str:
    tables = []
    for name, game in comparison["games"].items():
        if not game["agents"]:
            continue
        is_rate = game["measure"] == "win_rate"
        number = "{:.1%}".format if is_rate else rounded
        tables.append(scores := new_table(name, game["measure"].replace("_", " "), "episodes", "runs"))
        for label, row in game["agents"].items():
            means = row["run_means"]
            spread = f", from {number(min(means))} to {number(max(means))}" if len(means) > 1 else ""
            scores.add_row(label, _shown(row, is_rate), f"{row['games']:,}", f"{len(means)}{spread}")
        for row in game["differences"]:
            games = f"{row['paired_games']:,} paired" if row["paired_games"] else "unpaired"
            scores.add_row(f"{row['agent']} − {row['less']}", _shown(row, is_rate, "+"), games, "")
    if overall := comparison["across_games"]:
        tables.append(scores := new_table("across games", "interquartile mean", "interval"))
        for label, row in overall["agents"].items():
            interval = "needs 2 training seeds" if row["episodes_interval_95"] else "needs 2 episodes"
            interval = "{:.3f} to {:.3f}".format(*row["interval_95"]) if row["interval_95"] else interval
            scores.add_row(label, f"{row['iqm']:.3f}", interval)
        for label in overall["left_out"]:
            scores.add_row(label, "not in every game", "")
    return as_text(tables, ["Intervals are 95%. With one run, they leave out the luck of training."])


def as_text(tables: Sequence[Table], notes: Sequence[str], width: int | None = None) -> str:
    # Labels are users' text, so they are never read as markup. A notebook's FORCE_COLOR must add no escapes.
    text = io.StringIO()
    console = Console(
        file=text,
        markup=False,
        highlight=False,
        emoji=False,
        force_jupyter=False,
        color_system=None,
        width=width,
    )
    for table in tables:
        console.print(table, "")
    lines = [line.rstrip() for line in text.getvalue().splitlines()]
    return "\n".join([*lines, *notes])
