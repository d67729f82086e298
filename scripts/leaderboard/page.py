"""Writes the leaderboard's tables and figures into the manual, from stored results."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...agents.comparison import statistics
from ...agents.comparison.entries import Entry, Result
from ...agents.leaderboard import report
from ...agents.leaderboard.tables import BUDGETS, SUITE, TABLES
from ...envs.registry import short_name
from ..pages import fill_blocks, table, write_chart, write_page

PAGE = "leaderboard.md"
_GAME_PAGES = {game: f"{game.removesuffix('-grid')}.md" for game in SUITE}
_TILES_SHOWN, _RAREST_TILE = 2, 0.01


def _marked(label: str) -> str:
    name, comma, rest = label.partition(",")
    return f"`{name}`{comma}{rest}"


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
        "agent": _marked(entry.label),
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
    if "training" not in entry.results[0]:
        return {}
    return {
        "score of each run": " / ".join(f"{mean:,.0f}" for mean in statistics.run_means(entry)),
        "minutes a run": f"{np.mean([each['training']['minutes'] for each in entry.results]):.1f}",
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
                "notes": _remarks(each.results),
                **_training(each),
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


def _suite_blocks(name: str, entries: Sequence[Entry], docs: Path) -> dict[str, str]:
    """Draw a suite table's figure, and return the table with it, and the table of each run."""
    figures = report.suite_statistics(entries)
    write_chart(docs / "images" / f"suite-{name}.png", report.plot_suite(entries, figures))
    text = table([row | {"agent": _marked(row["agent"])} for row in report.table_rows(figures)])
    return {
        name: f"{text}\n\n![Normalised scores and learning curves](images/suite-{name}.png)",
        f"{name} runs": _one_player_table([each for each in entries if "training" in each.results[0]]),
    }


def _write_headroom(entries: Sequence[Entry], docs: Path) -> None:
    """Say on each game's page how the open table's agents compare."""
    for game, page in _GAME_PAGES.items():
        own = [entry for entry in entries if report.game_of(entry.task) == game]
        means = {entry.label: statistics.mean_of(entry)["mean"] for entry in own}
        if not (docs / page).exists() or len(own) < sum(row.game == game for row in TABLES["open"]):
            continue
        (stock,) = (mean for label, mean in means.items() if "stock" in label)
        text = (
            f"Headroom{' on the grid' * game.endswith('grid')}: `expert` scores "
            f"{means['expert'] / means['ppo']:.1f} times as much as [the best model-free agent]"
            f"(leaderboard.md#the-open-table), and {means['expert'] / stock:,.0f} times as much as a stock "
            f"network after 10 M steps. That model-free agent scores {means['ppo'] / means['rule']:.1f} "
            "times as much as `rule`."
        )
        fill_blocks(docs / page, "headroom", {game: text})


def publish(name: str, entries: Sequence[Entry], docs: Path) -> None:
    """Write one table. A suite table with a game that has no results yet is written as a plain list."""
    if name in BUDGETS and {report.game_of(entry.task) for entry in entries} >= {*SUITE}:
        blocks = _suite_blocks(name, entries, docs)
    else:
        blocks = {name: (_match_table if entries[0].task.opponent else _one_player_table)(entries)}
    if name == "open":
        _write_headroom(entries, docs)
    if not (docs / PAGE).exists():
        names = [*TABLES, *(f"{each} runs" for each in BUDGETS)]
        empty = (f"## {each}\n\n<!-- table: {each} -->\n<!-- end -->\n" for each in names)
        write_page(docs / PAGE, "\n".join(["# Leaderboard\n", *empty]))
    fill_blocks(docs / PAGE, "table", blocks)
