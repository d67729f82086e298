"""A comparison as one picture."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from .entries import Entry, task_names

_COLOURS = ("#f65e3b", "#1f6bff", "#1f9d8b", "#e0a800", "#7a62c9", "#8a8a8a", "#d6409f", "#222222")


def tidy(axes: Any, title: str, **labels: Any) -> None:
    axes.set(**labels)
    axes.set_title(title, loc="left", fontsize=11)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)


def draw_intervals(axes: Any, rows: dict[str, tuple[float, float, float]], colours: dict[str, str]) -> None:
    for place, (label, (middle, low, high)) in enumerate(rows.items()):
        axes.plot([low, high], [place, place], color=colours.get(label, "#222222"), linewidth=2)
        axes.plot(middle, place, "o", color=colours.get(label, "#222222"))
    axes.set_yticks(range(len(rows)), [*rows])
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.axvline(0, color="#8a8a8a", linewidth=1)


def spans_of(rows: dict[str, dict[str, Any]]) -> dict[str, tuple[float, float, float]]:
    return {label: (row["mean"], *(row["interval_95"] or [row["mean"]] * 2)) for label, row in rows.items()}


def draw_curves(axes: Any, entries: Sequence[Entry], colours: dict[str, str]) -> dict[str, Any]:
    """Draw a learning curve for each run, and return a line for each label."""
    lines = {}
    for entry in entries:
        for history in filter(None, entry.curves):
            steps, _, scores = np.transpose(history)
            steps, scores = steps[np.isfinite(scores)], scores[np.isfinite(scores)]
            (lines[entry.label],) = axes.plot(steps / 1e6, scores, color=colours[entry.label], linewidth=1)
    return lines


def draw_learning(axes: Any, entries: Sequence[Entry], colours: dict[str, str], title: str) -> None:
    """Draw learning curves on a linear scale, with their legend."""
    lines = draw_curves(axes, entries, colours)
    axes.legend([*lines.values()], [*lines], frameon=False, fontsize=9)
    tidy(axes, title, xlabel="steps (millions)", ylabel="mean score while training", xlim=0)
    axes.set_ylim(min(axes.dataLim.y0, 0))


def colours_of(entries: Sequence[Entry]) -> dict[str, str]:
    return dict(zip(dict.fromkeys(entry.label for entry in entries), itertools.cycle(_COLOURS)))


@rc_context({"text.parse_math": False})
def plot(entries: Sequence[Entry], comparison: dict[str, Any]) -> Figure:
    """Draw each game's scores, differences and learning curves in a row, and then the overall scores."""
    colours, overall = colours_of(entries), comparison["across_games"].get("agents")
    games, names = comparison["games"], task_names([entry.task for entry in entries])
    has_differences = any(game["differences"] for game in games.values())
    has_scores = any(game["agents"] for game in games.values())
    columns = has_scores + has_differences + any(entry.curves for entry in entries)
    heights = [max(2.6, 1 + 0.28 * len(game["differences"])) for game in games.values()] + [2.6] * bool(
        overall
    )
    figure = Figure((5.2 * columns, sum(heights)), dpi=100, layout="constrained")
    grid = figure.add_gridspec(len(heights), columns, height_ratios=heights)
    for row, (task, name) in enumerate(names.items()):
        game, measure = games[name], games[name]["measure"].replace("_", " ")
        if game["agents"]:
            draw_intervals(axes := figure.add_subplot(grid[row, 0]), spans_of(game["agents"]), colours)
            tidy(axes, name, xlabel=f"mean {measure}, with 95% interval")
        if gaps := {f"{each['agent']} − {each['less']}": each for each in game["differences"]}:
            draw_intervals(axes := figure.add_subplot(grid[row, 1]), spans_of(gaps), {})
            tidy(axes, "differences", xlabel=f"{measure}, with 95% interval")
        if trained := [entry for entry in entries if entry.task == task and entry.curves]:
            draw_learning(
                figure.add_subplot(grid[row, -1]), trained, colours, "learning" if game["agents"] else name
            )
    if overall:
        spans = spans_of({label: each | {"mean": each["iqm"]} for label, each in overall.items()})
        draw_intervals(axes := figure.add_subplot(grid[-1, 0]), spans, colours)
        tidy(axes, "across games", xlabel="interquartile mean of normalised scores")
    return figure
