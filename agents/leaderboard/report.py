"""Agents on the whole suite, as figures, one table and one picture."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from ...envs.registry import short_name
from ...envs.system.figures import with_margin
from ..comparison import plots
from ..comparison.entries import Entry, Task
from ..comparison.statistics import statistics_of
from ..comparison.tables import as_text, new_table
from ..evaluation.references import normalised, reference_scores
from .tables import PHYSICS, REFERENCES, SUITE

TITLES: dict[str, str] = dict(
    zip((*SUITE, PHYSICS), ("2048", "Words", "Grid", "Bubble Shooter", "Physics"), strict=True)
)
_REFERENCE_LINES = dict(zip(REFERENCES, ("-", "--", ":"), strict=True))
_GREY, _TEXT_WIDTH = "#6b6b6b", 160


def game_of(task: Task) -> str:
    return short_name(task.env_id)


def suite_statistics(entries: Sequence[Entry]) -> dict[str, Any]:
    """Work out a comparison in which physics has its own means, but no part in those across games."""
    statistics = statistics_of([entry for entry in entries if game_of(entry.task) != PHYSICS])
    statistics["games"] |= statistics_of([each for each in entries if game_of(each.task) == PHYSICS])["games"]
    return statistics


def _ranked(statistics: Mapping[str, Any]) -> dict[str, Any]:
    return dict(sorted(statistics["across_games"]["agents"].items(), key=lambda item: -item[1]["iqm"]))


def _span(overall: Mapping[str, Any]) -> tuple[float, float, float]:
    low, high = overall["interval_95"] or overall["episodes_interval_95"] or [overall["iqm"]] * 2
    return overall["iqm"], low, high


def table_rows(statistics: Mapping[str, Any]) -> list[dict[str, str]]:
    """Return a row for each agent, with the best first: its mean on each game, and its overall score."""
    rows = []
    for label, overall in _ranked(statistics).items():
        shown = [round(each, 2) + 0.0 for each in _span(overall)]
        row = {"agent": label, "interquartile mean": "{:.2f} ({:.2f} to {:.2f})".format(*shown)}
        for game in filter(statistics["games"].__contains__, TITLES):
            mean = statistics["games"][game]["agents"].get(label)
            row[TITLES[game]] = with_margin(mean["mean"], mean["margin_95"]) if mean else "not run"
        rows.append(row)
    return rows


def describe_suite(result: Mapping[str, Any]) -> str:
    rows = table_rows(result)
    table = new_table(f"protocol {result['protocol']}", *[*rows[0]][1:])
    for row in rows:
        table.add_row(*row.values())
    notes = ["Intervals are 95%. The interquartile mean is of log scores, from random at 0 to expert at 1."]
    notes += [
        f"{label} is off the protocol: {'; '.join(ways)}." for label, ways in result["departures"].items()
    ]
    return as_text([table], notes, _TEXT_WIDTH)


@rc_context({"text.parse_math": False})
def plot_suite(entries: Sequence[Entry], statistics: Mapping[str, Any]) -> Figure:
    """Draw the normalised scores overall and on each game, and below them each game's learning curves."""
    ranked, games = _ranked(statistics), [game for game in TITLES if game in statistics["games"]]
    learners = [entry for entry in entries if entry.label not in REFERENCES]
    colours = plots.colours_of(learners) | dict.fromkeys(REFERENCES, _GREY)
    heights = [1 + 0.26 * len(ranked), *[2.7] * any(entry.curves for entry in learners)]
    figure = Figure((2.5 * len(games) + 3.4, sum(heights)), dpi=100)
    figure.set_layout_engine("constrained", w_pad=0.08)
    grid = figure.add_gridspec(len(heights), 1 + len(games), height_ratios=heights)
    overall = figure.add_subplot(grid[0, 0])
    plots.draw_intervals(overall, {name: _span(each) for name, each in ranked.items()}, colours)
    plots.tidy(overall, "Interquartile mean", xlabel="normalised score")
    handles = {}
    for column, game in enumerate(games, 1):
        own, means = (
            [each for each in entries if game_of(each.task) == game],
            statistics["games"][game]["agents"],
        )
        reference = reference_scores(own[0].task.env_id, own[0].results[0]["options"], own[0].task.max_steps)
        spans = {label: tuple(normalised(span, reference)) for label, span in plots.spans_of(means).items()}
        axes = figure.add_subplot(grid[0, column], sharex=overall)
        plots.draw_intervals(
            axes, {label: spans.get(label, (float("nan"),) * 3) for label in ranked}, colours
        )
        plots.tidy(axes, TITLES[game], xlabel="normalised score", yticklabels=[])
        if trained := [entry for entry in own if entry.curves and entry.label not in REFERENCES]:
            handles |= plots.draw_curves(axes := figure.add_subplot(grid[1, column]), trained, colours)
            for label in _REFERENCE_LINES.keys() & means.keys():
                line = {"color": _GREY, "linestyle": _REFERENCE_LINES[label], "linewidth": 1}
                handles[label] = axes.axhline(means[label]["mean"], **line)
            plots.tidy(axes, "", xlabel="steps (millions)", yscale="log", xlim=0)
            # The first episodes to end are the shortest, and their scores would stretch the axis.
            axes.set_ylim(reference[0] / 3, 1.5 * max(reference[1], axes.dataLim.ymax))
            axes.yaxis.set(major_locator=LogLocator(subs=(1, 3), numticks=20), minor_formatter="")
            axes.yaxis.set_major_formatter("{x:,.0f}")
    if handles:
        (key := figure.add_subplot(grid[1, 0])).axis("off")
        order = [label for label in ranked if label in handles]
        title = "Mean score of\ntraining episodes"
        key.legend(
            [handles[label] for label in order], order, title=title, loc="center", frameon=False, fontsize=9
        )
    return figure
