"""Loads a Minari dataset into d3rlpy, and clones its moves: `python offline_with_d3rlpy.py DATASET`.

d3rlpy's own `get_minari` shifts the observations of every episode after the first. This needs only d3rlpy and
Minari, not swipegym. Collect the dataset with `-o obs_type=onehot`.
"""

import sys

import d3rlpy
import minari
import numpy as np
from d3rlpy.dataset import Episode, InfiniteBuffer, ReplayBuffer


def as_d3rlpy_episode(episode):
    """Minari has one more observation than actions, and d3rlpy wants as many of each."""
    observations, terminated = episode.observations.astype(np.float32), bool(episode.terminations[-1])
    actions, rewards = episode.actions[:, None], episode.rewards[:, None].astype(np.float32)
    if terminated:
        return Episode(observations[:-1], actions, rewards, terminated)
    # Of an episode that was cut short, the last row serves only as the next observation.
    actions, rewards = (np.pad(column, ((0, 1), (0, 0))) for column in (actions, rewards))
    return Episode(observations, actions, rewards, terminated)


def load(dataset_id):
    dataset = minari.load_dataset(dataset_id)
    return ReplayBuffer(
        InfiniteBuffer(),
        episodes=[as_d3rlpy_episode(episode) for episode in dataset],
        action_space=d3rlpy.ActionSpace.DISCRETE,
        action_size=int(dataset.action_space.n),
    )


if __name__ == "__main__":
    d3rlpy.seed(0)
    buffer, learner = load(sys.argv[1]), d3rlpy.algos.DiscreteBCConfig(batch_size=256).create()
    learner.build_with_dataset(buffer)
    agreement = d3rlpy.metrics.DiscreteActionMatchEvaluator()
    print(f"untrained: {agreement(learner, buffer):.2f}")
    learner.fit(buffer, 1000, 1000, logger_adapter=d3rlpy.logging.NoopAdapterFactory(), show_progress=False)
    print(f"trained: {agreement(learner, buffer):.2f}")
