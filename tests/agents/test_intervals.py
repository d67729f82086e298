"""Each 95% interval covers the true value about 95 times in 100, in simulations where that is known."""

import numpy as np
import pytest
from scipy import stats

from swipegym.agents.comparison.intervals import (
    difference_interval,
    interquartile_interval,
    interquartile_mean,
    mean_interval,
)

TRIALS = 400
# Two standard errors of so many trials below 95%.
LEAST = 0.928


def coverage(truth, draw_interval):
    rng = np.random.default_rng(0)
    return np.mean([low <= truth <= high for low, high in (draw_interval(rng) for _ in range(TRIALS))])


def skewed_scores(rng, runs, spread, episodes=100):
    """Their true mean is 2. Runs differ by `spread`, and share half the luck of each episode."""
    return (
        rng.normal(0, spread, (runs, 1)) + rng.exponential(1, episodes) + rng.exponential(1, (runs, episodes))
    )


def wins(rng, rate, seeds):
    """For each seed, the share won of its two episodes, which go alike half the time."""
    first, second = rng.random((2, seeds)) < rate
    return (first + 1.0 * np.where(rng.random(seeds) < 0.5, first, second)) / 2


@pytest.mark.parametrize(("runs", "spread"), [(1, 0), (2, 1), (3, 0.1), (3, 1), (10, 1)])
def test_a_mean_score(runs, spread):
    def interval(rng):
        scores = skewed_scores(rng, runs, spread)
        return mean_interval(scores.mean(0), scores.mean(1), is_rate=False)

    assert coverage(2, interval) >= LEAST
    assert spread < 1 or coverage(2 + 10 / runs**2 + 1, interval) < 0.7, "it is not simply wide"


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize(("runs", "spread"), [(1, 0), (3, 1)])
def test_a_difference_of_scores(paired, runs, spread):
    def interval(rng):
        ours, theirs = np.split(skewed_scores(rng, 2 * runs, spread), 2)
        theirs = (theirs if paired else skewed_scores(rng, runs, spread)) - 0.5
        samples = [ours.mean(0) - theirs.mean(0)] if paired else [ours.mean(0), theirs.mean(0)]
        return difference_interval(samples, [ours.mean(1), theirs.mean(1)], is_rate=False)

    assert coverage(0.5, interval) >= LEAST
    assert coverage(0.5 + 0.6 + 4 * spread, interval) < 0.5


@pytest.mark.parametrize("rate", [0.5, 0.9, 0.98])
@pytest.mark.parametrize("seeds", [10, 100])
def test_a_win_rate_and_a_difference_of_two(rate, seeds):
    def alone(rng):
        return mean_interval(won := wins(rng, rate, seeds), [won.mean()], is_rate=True)

    def paired(rng):
        return difference_interval([wins(rng, rate, seeds) - wins(rng, 0.99, seeds)], [], is_rate=True)

    def unpaired(rng):
        return difference_interval([wins(rng, rate, seeds), wins(rng, 0.99, seeds)], [], is_rate=True)

    assert min(coverage(rate, alone), *(coverage(rate - 0.99, each) for each in (paired, unpaired))) >= LEAST
    assert coverage(rate - 1.5 / seeds**0.5, alone) < 0.5


def test_a_win_rate_over_training_seeds():
    def interval(rng):
        won = np.array([wins(rng, rate, 100) for rate in rng.beta(8, 2, 3)])
        return mean_interval(won.mean(0), won.mean(1), is_rate=True)

    assert coverage(0.8, interval) >= LEAST


def test_the_interquartile_mean_is_rliables_and_weighs_games_alike():
    for runs, games in [(1, 2), (1, 5), (3, 2), (3, 3), (3, 5), (5, 7), (4, 4)]:
        matrix = np.random.default_rng(0).exponential(size=(runs, games))
        assert interquartile_mean([*matrix.T]) == pytest.approx(stats.trim_mean(matrix, 0.25, axis=None))
    assert interquartile_mean([np.array(each) for each in ([0], [1] * 9, [3], [100])]) == 2


@pytest.mark.parametrize(
    ("runs", "centres", "spreads"),
    [
        (1, [0.1, 0.4, 0.7, 1.2], [0] * 4),
        (2, [0.3, 0.5], [0.1, 0.2]),
        (3, [0.5] * 4, [0.1] * 4),
        (3, [0.1, 0.4, 0.7, 1.2], [0, 0.1, 0, 0]),
        (5, [0.3, 0.4, 0.5, 0.6], [0.1, 0.2, 0.1, 0.2]),
    ],
)
def test_the_interquartile_mean_across_games(runs, centres, spreads):
    def true_means(rng, count):
        return [rng.normal(centre, spread, count) for centre, spread in zip(centres, spreads, strict=True)]

    def interval(rng):
        games = [each[:, None] + (skewed_scores(rng, runs, 0) - 2) / 10 for each in true_means(rng, runs)]
        return interquartile_interval(
            [each.mean(1) for each in games], [each.mean(0) for each in games], True
        )

    truth = interquartile_mean(true_means(np.random.default_rng(1), 10**5))
    assert LEAST <= coverage(truth, interval) < 1
