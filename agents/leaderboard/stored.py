"""The leaderboard's results, which ship with the package: a JSON Lines file for each game.

A file's first line gives its format. Each other line is one result, with the row that it is for and its
learning curve.
"""

import json
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...envs import checks
from ...envs.system.files import replacing
from ..comparison.entries import Entry, Result, Task
from ..loading import SHIPPED
from ..seeds import evaluation_seeds
from ..training.runs import Progress
from .tables import Row, Training

FOLDER = SHIPPED / "results"
FORMAT, FORMAT_VERSION = "swipegym-leaderboard", 1
_CURVE_POINTS = 40


def _key(row: Row, seed: int | None) -> str:
    """Tables share a result wherever their rows ask for the same work, whatever they call it."""
    agent = row.agent._asdict() if isinstance(row.agent, Training) else row.agent
    return json.dumps({"agent": agent, "seed": seed, "arguments": row.arguments}, sort_keys=True)


def thinned(history: Sequence[Progress]) -> list[Progress]:
    """Keep enough of a learning curve to plot it, with its first and last scores."""
    scored = [row for row in history if not math.isnan(row.mean_score)]
    places = np.linspace(0, len(scored) - 1, min(len(scored), _CURVE_POINTS)).round().astype(int)
    return [scored[place]._replace(mean_score=round(scored[place].mean_score, 1)) for place in places]


class Store:
    """Reads and writes the results in one folder."""

    def __init__(self, folder: Path = FOLDER) -> None:
        self._folder = folder
        self._by_game: dict[str, dict[str, dict[str, Any]]] = {}

    def _lines(self, game: str) -> dict[str, dict[str, Any]]:
        if game not in self._by_game:
            path, lines = self._folder / f"{game}.jsonl", []
            if path.exists():
                header, *lines = map(json.loads, path.read_text("utf-8").splitlines())
                checks.one_of(f"the format of {path}", header.get("format"), [FORMAT])
                checks.one_of(f"the format version of {path}", header["format_version"], [FORMAT_VERSION])
            self._by_game[game] = {json.dumps(line["row"], sort_keys=True): line for line in lines}
        return self._by_game[game]

    def has(self, row: Row, seed: int | None) -> bool:
        line = self._lines(row.game).get(_key(row, seed))
        return line is not None and line["result"]["episodes"] >= row.episodes

    def add(self, row: Row, seed: int | None, result: Result, history: Sequence[Progress]) -> None:
        """Keep a result, without its episodes' seeds, which follow from its `seed`."""
        kept = {name: value for name, value in result.items() if name != "seeds"}
        kept["agent"] = row.agent.agent if isinstance(row.agent, Training) else row.agent
        key = _key(row, seed)
        self._lines(row.game)[key] = {"row": json.loads(key), "curve": thinned(history), "result": kept}
        self._write(row.game)

    def _write(self, game: str) -> None:
        lines = [{"format": FORMAT, "format_version": FORMAT_VERSION}]
        lines += [line for _, line in sorted(self._lines(game).items())]
        with replacing(self._folder / f"{game}.jsonl") as partial:
            partial.write_text(
                "".join(f"{json.dumps(line, separators=(',', ':'))}\n" for line in lines), "utf-8"
            )

    def entries(self, rows: Iterable[Row]) -> list[Entry]:
        """Return an entry for each of these rows that has a result for every one of its seeds."""
        entries = []
        for row in (row for row in rows if all(self.has(row, seed) for seed in row.seeds)):
            lines = [self._lines(row.game)[_key(row, seed)] for seed in row.seeds]
            results: list[Result] = [_with_seeds(line["result"]) for line in lines]
            curves = [[*map(Progress._make, line["curve"])] for line in lines if line["curve"]]
            entries.append(Entry(row.label, Task.of(results[0]), results, curves))
        return entries


def _with_seeds(result: dict[str, Any]) -> dict[str, Any]:
    seatings = 2 if "rival" in result else 1
    return result | {"seeds": [*evaluation_seeds(result["seed"], result["episodes"] // seatings)] * seatings}
