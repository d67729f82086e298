"""Means and differences with 95% intervals, and one score across games."""

import itertools
import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..evaluation.references import PROTOCOL, normalised, reference_scores
from ..registry import AGENTS
from .entries import Entry, Task, task_names
from .intervals import (
    Interval,
    difference_interval,
    interquartile_interval,
    interquartile_mean,
    mean_interval,
)


def _over_runs(entry: Entry) -> dict[int, float]:
    scores: dict[int, list[float]] = {}
    for run in entry.by_seed():
        for seed, score in run.items():
            scores.setdefault(seed, []).append(score)
    return {seed: sum(each) / len(each) for seed, each in scores.items()}


def run_means(entry: Entry) -> list[float]:
    return [float(np.mean([*run.values()])) for run in entry.by_seed()]


def _estimate(mean: float, interval: Interval | None) -> dict[str, Any]:
    """`margin_95` is the longer side of the interval. Only a win rate's sides differ."""
    margin = None if interval is None else max(mean - interval[0], interval[1] - mean)
    return {"mean": mean, "margin_95": margin, "interval_95": interval}


def mean_of(entry: Entry) -> dict[str, Any]:
    scores, means = np.array([*_over_runs(entry).values()]), run_means(entry)
    return _estimate(float(scores.mean()), mean_interval(scores, means, bool(entry.task.opponent))) | {
        "games": len(scores) * (2 if entry.task.opponent else 1),
        "run_means": means,
    }


def difference(first: Entry, second: Entry) -> dict[str, Any]:
    """Pair the episodes that both agents played. With fewer than two of those, use all their episodes."""
    ours, theirs = _over_runs(first), _over_runs(second)
    gaps = np.array([ours[seed] - theirs[seed] for seed in ours if seed in theirs])
    samples = [gaps] if len(gaps) > 1 else [np.array([*each.values()]) for each in (ours, theirs)]
    mean = float(gaps.mean() if len(gaps) > 1 else samples[0].mean() - samples[1].mean())
    interval = difference_interval(samples, [run_means(first), run_means(second)], bool(first.task.opponent))
    return _estimate(mean, interval) | {"paired_games": len(gaps) if len(gaps) > 1 else 0}


def is_scripted(entry: Entry) -> bool:
    scripted = [name for name, spec in AGENTS.items() if not spec.trainer]
    return all(result["agent"] in scripted and "training" not in result for result in entry.results)


def _overall(entries: Sequence[Entry], references: dict[str, tuple[float, float]]) -> dict[str, Any]:
    """One training seed says nothing of how far others would differ, so it gives no `interval_95`."""
    means, scores = [], []
    for entry, reference in zip(entries, references.values(), strict=True):
        means.append(normalised(run_means(entry), reference))
        # It is the mean that is normalised, so the episodes count by the slope at their mean.
        episodes = np.array([*_over_runs(entry).values()])
        scores.append(
            episodes * np.diff(normalised(episodes.mean() + np.array([-0.005, 0.005]), reference)) / 0.01
        )
    has_seeds = all(len(entry.results) > 1 or is_scripted(entry) for entry in entries)
    return {
        "iqm": float(interquartile_mean(means)),
        "normalised": {name: each.tolist() for name, each in zip(references, means, strict=True)},
        "interval_95": interquartile_interval(means, scores, over_runs=True) if has_seeds else None,
        "episodes_interval_95": interquartile_interval(means, scores, over_runs=False),
    }


def _across_games(entries: Sequence[Entry], names: dict[Task, str]) -> dict[str, Any]:
    """Aggregate the normalised scores of the agents that played every one-player task."""
    scored = {entry.task for entry in entries}
    tasks = [task for task in names if task in scored and not (task.opponent or task.starts)]
    played = {(entry.label, entry.task): entry for entry in entries}
    labels = [*dict.fromkeys(entry.label for entry in entries)]
    complete = [label for label in labels if all((label, task) in played for task in tasks)]
    if len(tasks) < 2:
        return {}
    references, scores = {}, {}
    for task in tasks if complete else ():
        low, high = references[names[task]] = reference_scores(
            task.env_id, json.loads(task.options), task.max_steps
        )
        if high <= low:
            raise ValueError(f"{names[task]} cannot be normalised, since search does not beat random on it")
    for label in complete:
        scores[label] = _overall([played[label, task] for task in tasks], references)
    return {
        "reference_scores": {name: [*pair] for name, pair in references.items()},
        "agents": scores,
        "left_out": [label for label in labels if label not in complete],
    }


def statistics_of(entries: Sequence[Entry]) -> dict[str, Any]:
    """Work out the content of a `Comparison`."""
    names, tasks = task_names([entry.task for entry in entries]), {}
    entries = [entry for entry in entries if entry.results]
    for task, name in names.items():
        own = [entry for entry in entries if entry.task == task]
        tasks[name] = {
            "measure": "win_rate" if task.opponent else "score",
            "agents": {entry.label: mean_of(entry) for entry in own},
            "differences": [
                {"agent": first.label, "less": second.label, **difference(first, second)}
                for first, second in itertools.combinations(own, 2)
            ],
        }
    return {"protocol": PROTOCOL, "games": tasks, "across_games": _across_games(entries, names)}
