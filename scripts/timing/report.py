"""The figures of `swipegym bench`, for the terminal and for the manual."""

from pathlib import Path
from typing import Any

from rich.table import Column, Table

from ..pages import fill_blocks, table, write_chart

PAGE = "benchmarks.md"

Row = dict[str, Any]


def _figure(row: Row) -> str:
    value = row["value"]
    if row["unit"].startswith("of "):
        return f"{value:.1%}"
    scale, prefix = (1e6, " M") if value >= 1e6 else (1e3, " k") if value >= 1e4 else (1, "")
    return f"{value / scale:,.{(value / scale < 100) + (value / scale < 10)}f}{prefix}"


def _ratio(row: Row) -> str:
    return f"{row['ratio']:.{(row['ratio'] < 20) + (row['ratio'] < 3)}f}×" if "ratio" in row else ""


def console_table(rows: list[Row], machine: str) -> Table:
    shown = Table("", "interface", Column("figure", justify="right"), "", "ratio", box=None, caption=machine)
    for row in rows:
        ratio = f"{_ratio(row)} {row.get('against', '')}"
        shown.add_row(row["subject"], row["interface"], _figure(row), row["unit"], ratio)
    return shown


def publish(rows: list[Row], docs: Path) -> None:
    """One line for each interface, and a column for each one-player game. The rest get lines of their own."""
    games = {row["subject"] for row in rows if row["interface"] == "first step"}
    lines: dict[str, dict[str, str]] = {}
    for row in rows:
        column = row["subject"] if row["subject"] in games else _home(row)
        name = row["interface"] if row["subject"] in games else f"{row['subject']}: {row['interface']}"
        line = lines.setdefault(name, {"interface": name, "unit": row["unit"]})
        line[column] = f"{_figure(row)} ({_ratio(row)})".removesuffix(" ()")
    fill_blocks(docs / PAGE, "bench", {"all": table([*lines.values()])})
    write_chart(docs / "images" / "speed.png", _chart(rows))


def _home(row: Row) -> str:
    """The column of the game that a peer or a match plays."""
    return "bubble-shooter" if row["subject"].startswith("bubble") else "2048"


def _chart(rows: list[Row]) -> Any:
    from matplotlib.figure import Figure

    curves: dict[str, list[Row]] = {}
    for row in rows:
        if (
            row["num_envs"]
            and row["unit"] == "steps/s"
            and (row["is_peer"] or row["interface"].startswith("make_vec"))
            and "Procgen" not in row["subject"]
        ):
            curves.setdefault(row["subject"] + " (2048)" * row["is_peer"], []).append(row)
    figure = Figure((8, 4.8), dpi=110, layout="constrained")
    axes = figure.subplots()
    for name, points in curves.items():
        sizes, speeds = zip(*sorted((point["num_envs"], point["value"]) for point in points), strict=True)
        axes.loglog(sizes, speeds, "o--" if points[0]["is_peer"] else "o-", label=name)
    sizes = sorted({point["num_envs"] for points in curves.values() for point in points})
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.set(xlabel="envs in the batch", ylabel="steps a second")
    axes.minorticks_off()
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False)
    return figure
