"""Writes a finished track into the manual."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ...agents.comparison import plots, statistics
from ...agents.comparison.entries import Entry, Result, Task, read_result
from ...agents.loading import SHIPPED
from ...agents.training.runs import Progress, Run
from ...envs.registry import short_name
from ..pages import fill_blocks, table, write_chart, write_page
from .runner import Runner, seeds_of
from .tracks import TRACKS, Row, Training

PAGE = "leaderboard.md"
_TILES_SHOWN, _RAREST_TILE = 2, 0.01


def _entry(runner: Runner, row: Row) -> Entry:
    results = [read_result(runner.result_file(row, seed)) for seed in seeds_of(row)]
    if isinstance(row.agent, Training):
        curves = [Run.open(runner.run_folder(row.agent, seed)).history for seed in seeds_of(row)]
    else:
        shipped = SHIPPED.glob(f"{row.game}.{row.agent}.json")
        curves = [[Progress(*each) for each in json.loads(path.read_text())["history"]] for path in shipped]
    return Entry(row.label, Task.of(results[0]), results, curves)


def _remarks(results: Sequence[Result]) -> str:
    def share(kind: str, counts: Any) -> float:
        shares = [each.get(kind, {}) for each in results]
        return sum(part for each in shares for key, part in each.items() if counts(key)) / len(results)

    tiles = sorted({int(tile) for each in results for tile in each.get("highest_tile_shares", ())})
    reached = {tile: share("highest_tile_shares", lambda key, tile=tile: int(key) >= tile) for tile in tiles}
    common = [(tile, part) for tile, part in reached.items() if part >= _RAREST_TILE]
    remarks = [f"{part:.0%} reach {tile:,}" for tile, part in common[-_TILES_SHOWN:]]
    for cause, word in (("cleared", "won"), ("time_limit", "truncated")):
        if part := share("cause_shares", cause.__eq__):
            remarks.append(f"{part:.1%} {word}")
    return "; ".join(remarks)


def _scores(entry: Entry) -> dict[str, str]:
    mean = statistics.mean_of(entry)
    return {
        "agent": f"`{entry.label}`"
        if "," not in entry.label
        else "`{}`,{}".format(*entry.label.split(",", 1)),
        "score": f"{mean['mean']:,.0f} ± {mean['margin_95']:,.0f}",
        "mean moves": f"{np.mean([each['mean_steps'] for each in entry.results]):,.0f}",
        "episodes": f"{mean['games']:,}",
    }


def _against_optimal(entry: Entry) -> dict[str, str]:
    if "optimal_score" not in entry.results[0]:
        return {}
    columns = {
        "share of optimal score": ("optimal_score_share", ".1%"),
        "optimal moves": ("optimal_move_share", ".1%"),
        "regret per move": ("mean_regret", ".2f"),
    }
    return {
        name: format(np.mean([each[key] for each in entry.results]), form)
        for name, (key, form) in columns.items()
    }


def _training(entry: Entry) -> dict[str, str]:
    if not entry.curves:
        return dict.fromkeys(("score of each run", "training steps", "training minutes"), "")
    steps, seconds, _ = np.mean([history[-1] for history in entry.curves], axis=0)
    return {
        "score of each run": " / ".join(f"{mean:,.0f}" for mean in statistics.run_means(entry)),
        "training steps": f"{float(f'{steps / 1e6:.3g}'):,g} M",
        "training minutes": f"{seconds / 60:.1f}",
    }


def _one_player_table(entries: Sequence[Entry]) -> str:
    games = [*dict.fromkeys(entry.task for entry in entries)]
    ranked = sorted(entries, key=lambda entry: (games.index(entry.task), -statistics.mean_of(entry)["mean"]))
    return table(
        [
            {
                "game": short_name(each.task.env_id),
                **_scores(each),
                **_against_optimal(each),
                **_training(each),
                "notes": _remarks(each.results),
            }
            for each in ranked
        ]
    )


def _match_table(entries: Sequence[Entry]) -> str:
    rows: dict[str, dict[str, str]] = {}
    for entry in entries:
        (result,), name = entry.results, short_name(entry.task.env_id)
        name += f" `-o game={short_name(result['options']['game'])}`" if name == "duel" else ""
        rate = "{:.0%} ({:.0%} to {:.0%})".format(result["win_rate"], *result["win_rate_95"])
        rows.setdefault(name, {"game": name})[f"`{result['agent']}` against `{result['rival']}`"] = rate
    return table([*rows.values()])


def _curves(rows: Sequence[Row], entries: Sequence[Entry]) -> Figure | None:
    """Each training once, under the game that it was on."""
    trained: dict[str, dict[Training, Entry]] = {}
    for row, entry in zip(rows, entries, strict=True):
        if isinstance(row.agent, Training):
            trained.setdefault(row.agent.game, {}).setdefault(row.agent, entry)
    if not trained:
        return None
    across = 3 if len(trained) > 4 else min(len(trained), 2)
    down, colours = (
        -(-len(trained) // across),
        plots.colours_of([e for own in trained.values() for e in own.values()]),
    )
    figure = Figure((max(4.4 * across, 6), 3 * down), dpi=90, layout="constrained")
    for place, (game, own) in enumerate(trained.items(), 1):
        plots.draw_curves(figure.add_subplot(down, across, place), [*own.values()], colours, game)
    return figure


def publish(runner: Runner, track: str, rows: Sequence[Row], docs: Path) -> None:
    entries = [_entry(runner, row) for row in rows]
    text = (_match_table if entries[0].task.opponent else _one_player_table)(entries)
    if figure := _curves(rows, entries):
        write_chart(docs / "images" / f"learning-{track}.png", figure)
        text += f"\n\n![Learning curves](images/learning-{track}.png)"
    if not (docs / PAGE).exists():
        blocks = (f"## {name.title()}\n\n<!-- track: {name} -->\n<!-- end -->\n" for name in TRACKS)
        write_page(docs / PAGE, "\n".join(["# Leaderboard\n", *blocks]))
    fill_blocks(docs / PAGE, "track", {track: text})
