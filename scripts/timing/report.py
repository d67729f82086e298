"""The figures of `swipegym bench`, for the terminal and for the manual."""

from pathlib import Path
from typing import Any

from rich.table import Column, Table

from ..pages import fill_blocks, table, write_chart

SUMMARY_PAGE, FULL_PAGE = PAGES = ("benchmarks.md", "benchmarks-all.md")
_SUMMARY_GAMES = ("2048", "words", "bubble-shooter", "black-to-white-grid", "black-to-white")
# The summary's rows: the names that `--only` takes, and the same in plain words.
_SUMMARY_ROWS = {
    "gym.make": "single env",
    "make_vec, 64 envs": "vector env of 64",
    "make_vec, 4,096 envs": "vector env of 4,096",
    "batch, onehot": "vector env, one-hot observations",
    "pixels, 256 envs": "vector env, 64 × 64 pixels",
    "gym.make, text": "single env, text observations",
    "batch, SB3 VecEnv": "stable-baselines3 VecEnv",
    "`train`'s ppo": "PPO training, including learning",
    "PettingZoo, as a duel": "PettingZoo duel",
    "rgb_array, 360 × 640": "3D view at 360 × 640",
    "peak memory, 4,096 envs": "peak memory of a vector env",
    "first step": "time from launch to the first step",
}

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
    """Write a summary and a chart on one page of the manual, and every figure on another."""
    write_tables(rows, docs)
    write_chart(docs / "images" / "speed.png", _chart(rows))


def write_tables(rows: list[Row], docs: Path) -> None:
    one_player = {row["subject"] for row in rows if row["interface"] == "first step"}
    by_game = _by_interface([row for row in rows if row["subject"] in one_player])
    summary = [
        {"interface": label, **{key: by_game[name].get(key, "") for key in ("unit", *_SUMMARY_GAMES)}}
        for name, label in _SUMMARY_ROWS.items()
        if name in by_game  # Some rows need the train extra.
    ]
    matches = _by_interface([row for row in rows if row["subject"] not in one_player and not row["is_peer"]])
    peers = [
        {"library": row["subject"], "interface": row["interface"], "unit": row["unit"], "result": _cell(row)}
        for row in sorted(
            rows, key=lambda row: (row["subject"], row["unit"] != "steps/s", row["num_envs"] or 0)
        )
        if row["is_peer"]
    ]
    tables = {"one-player": [*by_game.values()], "two-player": [*matches.values()], "peers": peers}
    fill_blocks(docs / SUMMARY_PAGE, "bench", {"summary": table(summary)})
    fill_blocks(docs / FULL_PAGE, "bench", {name: table(lines) for name, lines in tables.items() if lines})


def _cell(row: Row) -> str:
    return f"{_figure(row)} ({_ratio(row)})".removesuffix(" ()")


def _by_interface(rows: list[Row]) -> dict[str, dict[str, str]]:
    """Arrange figures in a line for each interface, with a column for each game."""
    lines: dict[str, dict[str, str]] = {}
    for row in rows:
        line = lines.setdefault(row["interface"], {"interface": row["interface"], "unit": row["unit"]})
        line[row["subject"]] = _cell(row)
    return lines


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
