"""Reads results and runs, and groups them into an entry for each agent on each task."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...envs import checks
from ...envs.registry import from_saved, short_name
from ..evaluation.protocol import evaluate
from ..training.runs import CONFIG_FILE, Progress, Run

_MAX_BYTES = 500_000_000
_KEYS = ("game", "agent", "options", "max_episode_steps", "seed", "seeds", "scores")

Result = dict[str, Any]


class Task(NamedTuple):
    """Scores can be compared only within one."""

    env_id: str
    options: str
    """As JSON."""
    max_steps: int | None
    rival: str | None

    @staticmethod
    def of(result: Result) -> "Task":
        options = json.dumps(result["options"], sort_keys=True)
        return Task(result["game"], options, result["max_episode_steps"], result.get("rival"))


class Entry(NamedTuple):
    """One agent on one task, with a result for each of its runs."""

    label: str
    task: Task
    results: list[Result]
    curves: list[list[Progress]]

    def by_seed(self) -> list[dict[int, float]]:
        """For each run, each game's score. In a match, it is the share won of each seed's two games."""
        runs = []
        for result in self.results:
            values = np.greater(result["outcomes"], 0) if self.task.rival else np.array(result["scores"])
            seeds, games = np.unique(result["seeds"], return_inverse=True)
            runs.append(
                dict(zip(seeds.tolist(), np.bincount(games, values) / np.bincount(games), strict=True))
            )
        return runs


def task_names(tasks: Sequence[Task]) -> dict[Task, str]:
    """A game's name, with whatever tells its tasks apart."""
    terms = {task: json.loads(task.options) | {"max_episode_steps": task.max_steps} for task in tasks}
    names = {}
    for task in terms:
        others = [terms[other] for other in terms if other.env_id == task.env_id]
        against = [f"against {task.rival}"] if task.rival else []
        names[task] = " ".join([short_name(task.env_id), *_differences(terms[task], others), *against])
    return names


def _differences(own: dict[str, Any], others: Sequence[dict[str, Any]]) -> list[str]:
    differing = (name for name in own if any(other.get(name) != own[name] for other in others))
    return [f"{name}={checks.show(own[name])}" for name in differing]


def read_result(path: Path) -> Result:
    if path.stat().st_size > _MAX_BYTES:
        raise ValueError(f"{path} is over the limit of {_MAX_BYTES // 10**6} MB")
    try:
        result = json.loads(path.read_bytes())
        if missing := [key for key in _KEYS if key not in result]:
            raise ValueError(f"it has no {missing[0]!r}, so evaluate the agent again")
        seeds = checks.integer_array("its seeds", result["seeds"], (len(result["scores"]),))
        for name in ("scores", "outcomes") if "rival" in result else ("scores",):
            if np.shape(result[name]) != seeds.shape or not np.isfinite(result[name]).all():
                raise ValueError(f"its {name} are not a number for each game")
        hash((short_name(result["game"]), Task.of(result), _name(result), *_terms(result)))
    except Exception as error:  # A file of another kind can raise anything.
        raise ValueError(f"{path} is not a result from `swipegym evaluate --json`: {error}") from error
    return result


def _terms(result: Result) -> dict[str, Any]:
    """What tells one agent from another of the same name."""
    terms = {name: result[name] for name in ("depth", "seconds", "wrappers") if name in result}
    shown = {f"shown_{name}": value for name, value in result.get("observation", {}).items()}
    return terms | result.get("training", {}).get("settings", {}) | shown


def _name(result: Result) -> str:
    obs_type = result.get("observation", {}).get("obs_type", "cells")
    return f"{result.get('training', result)['agent']}" + ("" if obs_type == "cells" else f" on {obs_type}")


def _score_run(folder: Path, others: Sequence[Result]) -> Result:
    """On the games of another result, where one is of its game, and else on the protocol's."""
    config = Run.open(folder).config
    from_saved(config.env_id, config.options)  # A stranger's run must not choose what is imported.
    alike = [each for each in others if (each["game"], each["options"]) == (config.env_id, config.options)]
    terms: dict[str, Any] = {}
    if alike:
        terms = {"episodes": len(alike[0]["scores"]), "seed": alike[0]["seed"]}
        if "rival" not in alike[0]:
            terms["max_episode_steps"] = alike[0]["max_episode_steps"]
        elif alike[0]["rival"] in ("greedy", "search"):
            terms["versus"] = f"swipegym:{alike[0]['rival']}"
    return evaluate(config.env_id, folder, **terms)


class _Source(NamedTuple):
    label: str | None
    path: Path
    result: Result


def _label(source: _Source, sources: Sequence[_Source]) -> str:
    """Runs that differ in their seed alone share one. Other results never do, unless the user says so."""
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
        return str(source.path).removesuffix(".json")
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


def read_entries(arguments: Sequence[str]) -> list[Entry]:
    """Each is a result's file or a run's folder, perhaps after "LABEL="."""
    named = [*map(_label_and_path, arguments)]
    for place, (_, path) in enumerate(named):
        if path.resolve() in (earlier.resolve() for _, earlier in named[:place]):
            raise ValueError(f"{path} is given twice")
        if path.is_dir():
            Run.open(path)  # Before any run is scored.
    files = {path: read_result(path) for _, path in named if not path.is_dir()}
    sources = [
        _Source(label, path, files.get(path) or _score_run(path, [*files.values()])) for label, path in named
    ]
    entries: dict[tuple[str, Task], Entry] = {}
    for source in sources:
        key = (_label(source, sources), Task.of(source.result))
        entry = entries.setdefault(key, Entry(*key, [], []))
        entry.results.append(source.result)
        if (source.path / CONFIG_FILE).is_file():
            entry.curves.append(Run.open(source.path).history)
    return [*entries.values()]
