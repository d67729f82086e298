"""Means and differences with 95% intervals, and one score across games."""

import itertools
import json
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import stats

from ..evaluation.references import reference_scores
from ..evaluation.summaries import margin_95
from .entries import Entry, Task, task_names

_RESAMPLES = 2000


def _over_runs(entry: Entry) -> dict[int, float]:
    scores: dict[int, list[float]] = {}
    for run in entry.by_seed():
        for seed, score in run.items():
            scores.setdefault(seed, []).append(score)
    return {seed: sum(each) / len(each) for seed, each in scores.items()}


def run_means(entry: Entry) -> list[float]:
    return [float(np.mean([*run.values()])) for run in entry.by_seed()]


def _margin(samples: Sequence[Sequence[float]], *entries: Entry) -> float | None:
    """Adds the chance of the games and that of training as if independent, which errs on the wide side."""
    margins = [margin_95(np.array(sample)) for sample in samples]
    margins += [margin_95(np.array(run_means(entry))) for entry in entries if len(entry.results) > 1]
    return None if None in margins else math.hypot(*margins)  # pyright: ignore[reportArgumentType]


def mean_of(entry: Entry) -> dict[str, Any]:
    scores = [*_over_runs(entry).values()]
    return {
        "mean": float(np.mean(scores)),
        "margin_95": _margin([scores], entry),
        "games": len(scores) * (2 if entry.task.rival else 1),
        "run_means": run_means(entry),
    }


def difference(first: Entry, second: Entry) -> dict[str, Any]:
    """Paired, on the games that both played. With fewer than two of those, it is of all their games."""
    ours, theirs = _over_runs(first), _over_runs(second)
    gaps = [ours[seed] - theirs[seed] for seed in ours if seed in theirs]
    if len(gaps) > 1:
        mean, samples = np.mean(gaps), [gaps]
    else:
        samples = [[*ours.values()], [*theirs.values()]]
        mean, gaps = np.mean(samples[0]) - np.mean(samples[1]), []
    return {"mean": float(mean), "margin_95": _margin(samples, first, second), "paired_games": len(gaps)}


def interquartile_mean(tasks: Sequence[Sequence[np.ndarray]]) -> tuple[float, list[float]]:
    """Of the mean scores of each task's runs, given each run's games (Agarwal and others, 2021).

    Every task has the same weight. The bootstrap draws runs within each task, and games within each run.
    """
    slots = 4 * math.lcm(*map(len, tasks))  # So that a quarter of them is whole.
    games = [run for runs in tasks for run in runs]
    samples = [*games, *(np.arange(len(runs)) for runs in tasks)]
    varying = [place for place, sample in enumerate(samples) if len(sample) > 1]

    def statistic(*drawn: np.ndarray) -> float:
        chosen = dict(enumerate(samples)) | dict(zip(varying, drawn, strict=True))
        means, first, values = np.array([chosen[run].mean() for run in range(len(games))]), 0, []
        for task, runs in enumerate(tasks):
            values.append(means[first + chosen[len(games) + task].astype(int)].repeat(slots // len(runs)))
            first += len(runs)
        return float(stats.trim_mean(np.concatenate(values), 0.25))

    value = statistic(*(data := [samples[place] for place in varying]))
    if all(np.ptp(sample) == 0 for sample in data):
        return value, [value, value]
    options: Any = {"vectorized": False, "method": "percentile", "rng": np.random.default_rng(0)}
    interval = stats.bootstrap(
        data, statistic, n_resamples=_RESAMPLES, batch=20, **options
    ).confidence_interval
    return value, [float(interval.low), float(interval.high)]


def _across_games(entries: Sequence[Entry], names: dict[Task, str]) -> dict[str, Any]:
    """Of the agents that played every one-player task."""
    tasks = [task for task in names if not task.rival]
    played = {(entry.label, entry.task): entry for entry in entries}
    labels = [*dict.fromkeys(entry.label for entry in entries)]
    complete = [label for label in labels if all((label, task) in played for task in tasks)]
    if len(tasks) < 2:
        return {}
    references, scores = {}, {}
    for task in tasks if complete else ():
        low, high = references[task] = reference_scores(task.env_id, json.loads(task.options), task.max_steps)
        if high <= low:
            raise ValueError(f"{names[task]} cannot be normalised, since search does not beat random on it")
    for label in complete:
        normalised = [
            [(np.array([*run.values()]) - low) / (high - low) for run in played[label, task].by_seed()]
            for task, (low, high) in references.items()
        ]
        scores[label] = dict(zip(("iqm", "interval_95"), interquartile_mean(normalised), strict=True))
    return {
        "reference_scores": {names[task]: pair for task, pair in references.items()},
        "agents": scores,
        "left_out": [label for label in labels if label not in complete],
    }


def compare(entries: Sequence[Entry]) -> dict[str, Any]:
    """What `swipegym compare --json` prints."""
    names, tasks = task_names([entry.task for entry in entries]), {}
    for task, name in names.items():
        own = [entry for entry in entries if entry.task == task]
        tasks[name] = {
            "measure": "win_rate" if task.rival else "score",
            "agents": {entry.label: mean_of(entry) for entry in own},
            "differences": [
                {"agent": first.label, "less": second.label, **difference(first, second)}
                for first, second in itertools.combinations(own, 2)
            ],
        }
    return {"games": tasks, "across_games": _across_games(entries, names)}
