"""95% confidence intervals over episodes and training seeds. The tests simulate the coverage of each."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import stats

from ..evaluation.summaries import margin_95, wilson_interval

Interval = list[float]
_DRAWS = 4000


def _widened(mean: float, interval: Interval, *run_means: Sequence[float]) -> Interval:
    """Add the variation between each agent's training seeds, as if it were independent of the episodes'.

    The runs' means vary with their episodes too, so this errs on the wide side.
    """
    margins = [margin_95(np.array(means)) or 0.0 for means in run_means]
    return [mean - math.hypot(mean - interval[0], *margins), mean + math.hypot(interval[1] - mean, *margins)]


def mean_interval(scores: np.ndarray, run_means: Sequence[float], is_rate: bool) -> Interval | None:
    """Return Student's interval of a mean score, or Wilson's of a win rate. One score gives none."""
    mean = float(scores.mean())
    if is_rate:
        return np.clip(_widened(mean, wilson_interval(mean, len(scores)), run_means), 0, 1).tolist()
    margin = margin_95(scores)
    return None if margin is None else _widened(mean, [mean - margin, mean + margin], run_means)


def difference_interval(
    samples: Sequence[np.ndarray], run_means: Sequence[Sequence[float]], is_rate: bool
) -> Interval | None:
    """Return the interval of a difference, from one sample of paired differences or from two of scores."""
    signs = (1, -1)[: len(samples)]
    mean = float(np.dot(signs, [sample.mean() for sample in samples]))
    if is_rate:
        # A sample with no losses does not show that there are none. So each gets one result of either
        # extreme, as in the intervals of Bonett and Price, and of Agresti and Caffo.
        samples = [np.append(sample, (-1 if len(samples) == 1 else 0, 1)) for sample in samples]
    margins = [margin for sample in samples if (margin := margin_95(sample)) is not None]
    if len(margins) < len(samples):
        return None
    centre, margin = float(np.dot(signs, [sample.mean() for sample in samples])), math.hypot(*margins)
    interval = _widened(mean, [min(centre - margin, mean), max(centre + margin, mean)], *run_means)
    return np.clip(interval, -1, 1).tolist() if is_rate else interval


def interquartile_mean(run_means: Sequence[np.ndarray]) -> np.ndarray:
    """Return the interquartile mean of all runs on all games (Agarwal and others, 2021), as rliable does.

    Each game has an array whose last axis is its runs. Where their numbers differ, games weigh alike.
    """
    slots = math.lcm(*(means.shape[-1] for means in run_means))
    pooled = np.concatenate([means.repeat(slots // means.shape[-1], axis=-1) for means in run_means], axis=-1)
    return stats.trim_mean(pooled, 0.25, axis=-1)


def interquartile_interval(
    run_means: Sequence[np.ndarray], scores: Sequence[np.ndarray], over_runs: bool
) -> Interval | None:
    """Return the interval of `interquartile_mean`.

    A plain bootstrap of a few runs is far too narrow, since it takes their spread for the true one. So the
    error of each game's mean is drawn from Student's t, and resampling varies only the runs around that mean.

    Args:
        run_means: For each game, the mean score of each run.
        scores: For each game, the score of each episode, averaged over the runs.
        over_runs: Whether to cover the variation between training seeds, as well as between episodes.
    """
    if min(map(len, scores)) < 2:
        return None
    rng, drawn = np.random.default_rng(0), []
    for means, episodes in zip(map(np.sort, run_means), scores, strict=True):
        errors = rng.standard_t(len(episodes) - 1, (_DRAWS, 1)) * stats.sem(episodes)
        if over_runs and (runs := len(means)) > 1:
            changes = np.sort(rng.choice(means, (_DRAWS, runs)), axis=1) - means
            shifts = rng.standard_t(runs - 1, (_DRAWS, 1)) * stats.sem(means)
            errors = errors + shifts + changes - changes.mean(axis=1, keepdims=True)
        drawn.append(means + errors)
    return np.quantile(interquartile_mean(drawn), (0.025, 0.975)).tolist()
