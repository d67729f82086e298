"""Reads results, runs and curves, and groups them into an entry for each agent on each task."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...envs import checks
from ...envs.registry import find_spec, make_game, short_name
from ..evaluation.protocol import evaluate
from ..training.runs import Progress, Run, runs_in
from .curves import Curve, holds_curves, read_curves

_MAX_BYTES = 500_000_000
_KEYS = ("game", "agent", "options", "max_episode_steps", "seed", "seeds", "scores")

Result = Mapping[str, Any]
Source = Result | str | os.PathLike[str]
"""A result, a JSON file of one, a run's folder, or a file or folder of learning curves."""


class Task(NamedTuple):
    """A game with its options, time limit, opponent and starts. Scores compare only within a task."""

    env_id: str
    options: str
    """The game's options, as JSON."""
    max_steps: int | None
    opponent: str | None
    starts: str | None = None

    @staticmethod
    def of(result: Result) -> "Task":
        options = json.dumps(result["options"], sort_keys=True)
        return Task(
            result["game"], options, result["max_episode_steps"], result.get("rival"), result.get("starts")
        )

    @staticmethod
    def usual(game: str) -> "Task":
        """Return a one-player game's task with its default options and time limit."""
        options, spec = json.dumps(make_game(game).options, sort_keys=True), find_spec(game)
        return Task(spec.id, options, spec.max_episode_steps, None)


class Entry(NamedTuple):
    """One agent on one task, with a result for each of its runs. An agent may have only curves."""

    label: str
    task: Task
    results: list[Result]
    curves: list[list[Progress]]

    def by_seed(self) -> list[dict[int, float]]:
        """Return each run's scores by seed. In a match, that is the share of its two episodes won."""
        runs = []
        for result in self.results:
            values = np.greater(result["outcomes"], 0) if self.task.opponent else np.array(result["scores"])
            seeds, games = np.unique(result["seeds"], return_inverse=True)
            runs.append(
                dict(zip(seeds.tolist(), np.bincount(games, values) / np.bincount(games), strict=True))
            )
        return runs


def task_names(tasks: Sequence[Task]) -> dict[Task, str]:
    """Name each task by its game, and by whatever tells it from that game's other tasks."""
    terms = {task: json.loads(task.options) | {"max_episode_steps": task.max_steps} for task in tasks}
    names = {}
    for task in terms:
        others = [terms[other] for other in terms if other.env_id == task.env_id]
        against = [f"against {task.opponent}"] if task.opponent else []
        against += [f"from starts {task.starts}"] if task.starts else []
        names[task] = " ".join([short_name(task.env_id), *_differences(terms[task], others), *against])
    return names


def _differences(own: dict[str, Any], others: Sequence[dict[str, Any]]) -> list[str]:
    differing = (name for name in own if any(other.get(name) != own[name] for other in others))
    return [f"{name}={checks.show(own[name])}" for name in differing]


def read_result(path: Path) -> Result:
    if path.stat().st_size > _MAX_BYTES:
        raise ValueError(f"{path} is over the limit of {_MAX_BYTES // 10**6} MB")
    return checked_result(path.read_bytes(), path)


def checked_result(given: bytes | Mapping[str, Any], name: Path | str) -> Result:
    try:
        result = json.loads(given) if isinstance(given, bytes) else dict(given)
        if missing := [key for key in _KEYS if key not in result]:
            raise ValueError(f"it has no {missing[0]!r}, so evaluate the agent again")
        seeds = checks.integer_array("its seeds", result["seeds"], (len(result["scores"]),))
        for key in ("scores", "outcomes") if "rival" in result else ("scores",):
            if np.shape(result[key]) != seeds.shape or not np.isfinite(result[key]).all():
                raise ValueError(f"its {key} are not a number for each game")
        hash((short_name(result["game"]), Task.of(result), _name(result), *_terms(result)))
    except Exception as error:  # A file of another kind can raise anything.
        raise ValueError(f"{name} is not a result from `evaluate`: {error}") from error
    return result


def _terms(result: Result) -> dict[str, Any]:
    """Return the facts of a result that tell its agent from another agent of the same name."""
    terms = {name: result[name] for name in ("depth", "seconds", "wrappers") if name in result}
    shown = {f"shown_{name}": value for name, value in result.get("observation", {}).items()}
    return terms | result.get("training", {}).get("settings", {}) | shown


def _name(result: Result) -> str:
    obs_type = result.get("observation", {}).get("obs_type", "cells")
    return f"{result.get('training', result)['agent']}" + ("" if obs_type == "cells" else f" on {obs_type}")


def _score_run(run: Run, others: Sequence[Result]) -> Result:
    """Evaluate a run on the episodes of another result of its game, or else on the protocol's."""
    config = run.config
    config.make_game()  # This refuses a stranger's run that names a module to import.
    alike = [each for each in others if (each["game"], each["options"]) == (config.env_id, config.options)]
    alike = [each for each in alike if "starts" not in each]
    terms: dict[str, Any] = {}
    if alike:
        terms = {"episodes": len(alike[0]["scores"]), "seed": alike[0]["seed"]}
        if "rival" not in alike[0]:
            terms["max_episode_steps"] = alike[0]["max_episode_steps"]
        elif alike[0]["rival"] in ("greedy", "search"):
            terms["versus"] = f"swipegym:{alike[0]['rival']}"
    return evaluate(config.env_id, run.folder, **terms)


class _Scored(NamedTuple):
    label: str | None
    name: str
    """The source's path, or its place among the sources. It tells apart agents of the same name."""
    result: Result
    curve: list[Progress] | None


def _label(source: _Scored, sources: Sequence[_Scored]) -> str:
    """Choose a label. Runs that differ only in their seed share a label, and other results never do."""
    if source.label is not None:
        return source.label
    result, name = source.result, _name(source.result)
    namesakes = [
        other
        for other in sources
        if other.label is None and (_name(other.result), Task.of(other.result)) == (name, Task.of(result))
    ]
    twins = [other for other in namesakes if _terms(other.result) == _terms(result)]
    seeds = {other.result.get("training", {}).get("seed") for other in twins}
    if len(seeds) < len(twins):
        return source.name
    return " ".join([name, *_differences(_terms(result), [_terms(other.result) for other in namesakes])])


def _label_and_path(argument: str) -> tuple[str | None, Path]:
    """A label and a path may both hold "=", so split the argument where that leaves a path that exists."""
    parts = [] if argument.startswith(("./", "../", "/")) else argument.split("=")
    splits = [("=".join(parts[:count]), Path("=".join(parts[count:]))) for count in range(1, len(parts))]
    readings = [(None, Path(argument)), *(split for split in splits if split[0] and split[1] != Path())]
    found = [reading for reading in readings if reading[1].exists()]
    # A path that begins with ./ is how a user says where the label ends.
    found = [each for each in found if argument.startswith(f"{each[0]}=./")] or found
    if len(found) > 1:
        paths = " or ".join(str(path) for _, path in found)
        raise ValueError(f"{argument} could name {paths}: begin the path with ./")
    return found[0] if found else readings[-1]


def _labelled(given: Any, label: str | None = None) -> Iterator[tuple[str | None, Path | Result]]:
    """Flatten lists of sources, and dicts from labels to sources."""
    if isinstance(given, str) and label is None:
        label, path = _label_and_path(given)
        yield from _labelled(path, label)
    elif isinstance(given, str | os.PathLike):
        yield from ((label, path) for path in runs_in(Path(given)))
    elif isinstance(given, Mapping) and (label is not None or given.keys() >= {"game", "agent"}):
        yield label, checked_result(given, label or "a dict")
    elif isinstance(given, Mapping):
        for name, sources in given.items():
            yield from _labelled(sources, str(name))
    elif isinstance(given, list | tuple):
        for source in given:
            yield from _labelled(source, label)
    else:
        raise ValueError(f"compare takes results, their files and runs' folders, not {checks.show(given)}")


def _task_of(curve: Curve, label: str, game: str | None, entries: Sequence[Entry]) -> Task:
    """Find a curve's task: that of its label's results, or else of the others', or else its game's own."""
    if curve.game and game and find_spec(curve.game).id != find_spec(game).id:
        raise ValueError(f"the curve {label} is of {curve.game}, not of {game}")
    name = curve.game or game
    if name:
        entries = [entry for entry in entries if entry.task.env_id == find_spec(name).id]
    tasks = {entry.task for entry in [each for each in entries if each.label == label] or entries}
    if name and not tasks:
        return Task.usual(name)
    if len(tasks) != 1:
        raise ValueError(
            f"which game is the curve {label} of? Give `game`, a column named game, or a result's label"
        )
    return tasks.pop()


def _with_curves(
    entries: Sequence[Entry], label: str, curves: Sequence[Curve], game: str | None
) -> list[Entry]:
    """Add curves to the entries of a label, making new entries where it has none."""
    found = {(entry.label, entry.task): entry for entry in entries}
    for curve in curves:
        key = label, _task_of(curve, label, game, entries)
        found.setdefault(key, Entry(*key, [], [])).curves.append(curve.points)
    return [*found.values()]


def read_entries(
    sources: Sequence[Any], game: str | None = None, score_key: str | None = None
) -> list[Entry]:
    """Read whatever `compare` was given, and score any runs' folders."""
    if not (labelled := [*_labelled(sources)]):
        raise ValueError("there is nothing to compare: give results, their files or runs' folders")
    identities = [each.resolve() if isinstance(each, Path) else each for _, each in labelled]
    runs, results, curves = {}, {}, {}
    for place, (_, source) in enumerate(labelled):  # Every source is checked before any run is scored.
        if isinstance(source, Path) and identities[place] in identities[:place]:
            raise ValueError(f"{source} is given twice")
        if not isinstance(source, Path):
            results[place] = source
        elif holds_curves(source):
            curves[place] = read_curves(source, score_key)
        elif source.is_dir():
            runs[place] = Run.open(source)
        else:
            results[place] = read_result(source)
    scored = []
    for place, (label, source) in enumerate(labelled):
        if place in curves:
            continue
        run = runs.get(place)
        result = _score_run(run, [*results.values()]) if run else results[place]
        name = (
            str(source).removesuffix(".json")
            if isinstance(source, Path)
            else f"{result['agent']} {place + 1}"
        )
        scored.append(_Scored(label, name, result, run and run.history))
    entries: dict[tuple[str, Task], Entry] = {}
    for source in scored:
        key = (_label(source, scored), Task.of(source.result))
        entry = entries.setdefault(key, Entry(*key, [], []))
        entry.results.append(source.result)
        if source.curve is not None:
            entry.curves.append(source.curve)
    found = [*entries.values()]
    for place, own in curves.items():
        found = _with_curves(found, labelled[place][0] or str(labelled[place][1]), own, game)
    return found
