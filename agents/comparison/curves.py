"""Reads learning curves that other programs wrote: CSV files, SB3's monitor files and TensorBoard's logs."""

import csv
import json
import math
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...envs import checks
from ...envs.system.extras import needs_extra
from ..training.runs import CONFIG_FILE, Progress

MAX_BYTES = 500_000_000
_MOST_POINTS, _MOST_TITLE_LINES = 100, 20
_STEP_KEYS = (
    *("step", "steps", "timestep", "timesteps", "total_steps", "total_timesteps", "time/total_timesteps"),
    *("global_step", "env_steps"),
)
_SCORE_KEYS = (
    *("score", "mean_score", "return", "mean_return", "reward", "mean_reward", "value", "episodic_return"),
    *("rollout/ep_rew_mean", "eval/mean_reward", "charts/episodic_return"),
)
_RUN_KEYS = ("seed", "run")
_MONITORS, _EVENTS = "*monitor.csv", "*tfevents*"


class Curve(NamedTuple):
    """One training run's scores."""

    game: str | None
    """The game's name or id, if the file gives it."""
    points: list[Progress]


def holds_curves(path: Path) -> bool:
    """Return whether a path names learning curves, and not a result or one of swipegym's runs."""
    if path.is_dir():
        return not (path / CONFIG_FILE).exists() and any([*path.rglob(kind)] for kind in (_MONITORS, _EVENTS))
    return path.suffix.lower() in (".csv", ".tsv") or path.match(_EVENTS)


def read_curves(path: Path, score_key: str | None = None) -> list[Curve]:
    """Read a file's curves, or a folder's. The logs in each folder within that are one run.

    Args:
        path: A CSV file, a monitor file, an event file, or a folder of either of the last two.
        score_key: The column or tag that has the score. By default, the only one with a usual name.

    Returns:
        The curves, each averaged down to at most 100 points.
    """
    files = [*sorted(path.rglob(_MONITORS)), *sorted(path.rglob(_EVENTS))] if path.is_dir() else [path]
    if sum(file.stat().st_size for file in files) > MAX_BYTES:
        raise ValueError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB")
    if len({file.match(_EVENTS) for file in files}) > 1:
        raise ValueError(f"{path} has both monitor files and TensorBoard's logs: name one kind")
    runs: dict[Path, list[Path]] = {}
    for file in files:
        runs.setdefault(file.parent, []).append(file)
    try:
        curves = [curve for run in runs.values() for curve in _read_run(run, score_key)]
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path} cannot be read as a learning curve: {error}") from error
    if not (curves := [curve for curve in curves if curve.points]):
        raise ValueError(f"{path} has no scores")
    return curves


def _read_run(files: Sequence[Path], score_key: str | None) -> list[Curve]:
    if files[0].match(_EVENTS):
        return [Curve(None, _averaged([*_events(files, score_key)]))]
    texts = [file.read_text("utf-8-sig").splitlines() for file in files]
    if all(lines and lines[0].startswith('#{"') for lines in texts):
        return [_monitored(texts, score_key)]
    return [curve for lines in texts for curve in _tabulated(lines, score_key)]


def _averaged(points: Sequence[tuple[float, float]]) -> list[Progress]:
    """Sort pairs of steps and scores, and average them over equal spans of steps if there are many."""
    steps, scores = np.array(sorted(each for each in points if np.isfinite(each).all())).reshape(-1, 2).T
    if len(steps) > _MOST_POINTS:
        spans = np.digitize(steps, np.linspace(steps[0], steps[-1], _MOST_POINTS, endpoint=False))
        counts = np.bincount(spans)
        steps, scores = (
            np.bincount(spans, each)[counts > 0] / counts[counts > 0] for each in (steps, scores)
        )
    return [
        Progress(round(step), math.nan, score) for step, score in zip(steps, scores.tolist(), strict=True)
    ]


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


def _only(names: Sequence[str], usual: Collection[str], kind: str, remedy: str) -> int:
    """Find the place of the one name that is among the usual ones."""
    places = [place for place, name in enumerate(names) if _plain(name) in usual]
    if len(places) == 1:
        return places[0]
    found = ", ".join(checks.show(names[place]) for place in places or range(min(len(names), 20)))
    problem = f"its {kind} could be any of" if places else f"it has no {kind} among"
    raise ValueError(f"{problem} {found}: {remedy}")


def _score_place(names: Sequence[str], score_key: str | None, usual: Collection[str] = _SCORE_KEYS) -> int:
    return _only(names, usual if score_key is None else [_plain(score_key)], "score", "name one as score_key")


def _events(files: Sequence[Path], score_key: str | None) -> Iterator[tuple[float, float]]:
    with needs_extra("train", "reading TensorBoard's logs"):
        from tensorboard.backend.event_processing.event_file_loader import EventFileLoader
        from tensorboard.util.tensor_util import make_ndarray

    scalars: dict[str, list[tuple[int, Any]]] = {}
    for event in (event for file in files for event in EventFileLoader(str(file)).Load()):
        for value in event.summary.value:
            if not value.tensor.tensor_shape.dim:
                scalars.setdefault(value.tag, []).append((event.step, value.tensor))
    if tags := [*scalars]:
        for step, tensor in scalars[tags[_score_place(tags, score_key)]]:
            yield step, float(make_ndarray(tensor))


def _number(row: Sequence[str], place: int, line: int, delimiter: str = ",") -> float:
    """Read one cell, which may be empty. A comma or a point that could group thousands is refused."""
    text = row[place].strip() if place < len(row) else ""
    if re.fullmatch(rf"-?[1-9]\d{{0,2}}[,{'.' * (delimiter == ';')}]\d{{3}}", text):
        raise ValueError(f"{text!r} on line {line} could be in thousands or a decimal: write it another way")
    try:
        return float(text.replace(",", ".") or "nan")
    except ValueError:
        raise ValueError(f"{checks.show(text)} on line {line} is not a plain number") from None


def _monitored(texts: Sequence[Sequence[str]], score_key: str | None) -> Curve:
    """Read one run's monitor files. Each is taken for one env's, unless it gives the steps of them all."""
    points, header = [], {}
    for first, *lines in texts:
        header, (names, *rows) = json.loads(first[1:]), [*csv.reader(lines)] or [[]]
        clock = "total_steps" if "total_steps" in names else "l"
        places = _only(names, [clock], "length", "it is damaged"), _score_place(names, score_key, ["r"])
        table = [[_number(row, place, line) for place in places] for line, row in enumerate(rows, 3) if row]
        steps, scores = np.reshape(table, (-1, 2)).T
        if clock != "l":  # The count starts again where a later run was added to the file.
            steps = np.where((gains := np.diff(steps, prepend=0)) < 0, steps, gains)
        points += zip(np.nancumsum(steps) * len(texts), scores, strict=True)
    env_id = str(header.get("env_id"))
    return Curve(env_id if env_id.startswith("swipegym/") else None, _averaged(points))


def _header_of(lines: Sequence[str]) -> tuple[int, str]:
    """Find the line that names the columns, below any title, and the delimiter that it uses."""
    for index, line in enumerate(lines[:_MOST_TITLE_LINES]):
        for delimiter in ",;\t":
            names = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if sum(map(bool, names)) > 1 and any(_plain(name) in _STEP_KEYS for name in names):
                return index, delimiter
    raise ValueError("it needs a column named steps, and another of scores")


def _tabulated(lines: Sequence[str], score_key: str | None) -> list[Curve]:
    first, delimiter = _header_of(lines)
    names, *rows = csv.reader(lines[first:], delimiter=delimiter, skipinitialspace=True)
    places = _only(names, _STEP_KEYS, "step", "keep only one"), _score_place(names, score_key)
    game_places, run_places = (
        [place for place, name in enumerate(names) if _plain(name) in keys] for keys in (["game"], _RUN_KEYS)
    )
    runs: dict[tuple[str, ...], list[tuple[float, float]]] = {}
    for line, row in enumerate(rows, first + 2):
        if any(map(str.strip, row[len(names) :])):
            raise ValueError(f"line {line} has more cells than there are columns")
        if any(map(str.strip, row)):
            key = tuple("".join(row[place : place + 1]).strip() for place in (*game_places, *run_places))
            step, score = (_number(row, place, line, delimiter) for place in places)
            runs.setdefault(key, []).append((step, score))
    return [Curve(key[0] or None if game_places else None, _averaged(points)) for key, points in runs.items()]
