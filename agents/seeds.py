"""Which games a seed stands for, in evaluation, datasets and training. Different seeds share no game."""

import numpy as np

from ..envs import checks

MAX_EPISODES = 10**7
MODEL_EPISODES, MODEL_MOVES = 20, 200
"""A served language model's defaults, which are small since each move is a request."""
TUNING_SEED = 1
"""A run is scored on these games as it ends, so that tuning never sees the default ones."""

_FIRST_EVALUATION_GAME = 20_000_000_000
_LAST_SEED = 10**11
_FIRST_DATASET_GAME = 2**62
_FIRST_TRAINING_GAME = 2**63


def evaluation_seeds(seed: int, episodes: int) -> range:
    """Each game's own seed, for `reset`. They lie far above the seeds that people pick for their envs."""
    first = _FIRST_EVALUATION_GAME + checks.whole_number("seed", seed, 0, _LAST_SEED) * MAX_EPISODES
    return range(first, first + checks.whole_number("episodes", episodes, 1, MAX_EPISODES))


def dataset_seeds(seed: int, episodes: int) -> range:
    """No evaluation has them, so an agent that learns from a dataset is scored on other games."""
    games, offset = evaluation_seeds(seed, episodes), _FIRST_DATASET_GAME - _FIRST_EVALUATION_GAME
    return range(games.start + offset, games.stop + offset)


def training_seed(seed: int, steps: int) -> int:
    """The first env's, for a run that starts or resumes after so many steps. No evaluation has it."""
    return _FIRST_TRAINING_GAME + int(np.random.default_rng([seed, steps]).integers(2**62))
