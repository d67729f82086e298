"""Tianshou's DQN on 2048, with action masks."""

import gymnasium as gym
import numpy as np
import torch
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

from swipegym.envs.wrappers import MaskInObservation


def make_env():
    return MaskInObservation(gym.make("swipegym/2048-v0", obs_type="onehot"), keys=("obs", "mask"))


def make_envs(seed):
    envs = DummyVectorEnv(
        [lambda: gym.wrappers.TransformReward(make_env(), lambda points: points**0.5 / 20)] * 64
    )
    envs.seed(seed)
    return envs


torch.manual_seed(0), np.random.seed(0)  # noqa: NPY002  (Tianshou explores with numpy's global generator)
network = Net(state_shape=288, action_shape=4, hidden_sizes=[64])
policy = DiscreteQLearningPolicy(
    model=network, action_space=make_env().action_space, eps_training=0.1, eps_inference=0.05
)
dqn = DQN(
    policy=policy,
    optim=AdamOptimizerFactory(lr=0.001),
    gamma=0.95,
    n_step_return_horizon=3,
    target_update_freq=50,
)


def mean_score():
    envs = DummyVectorEnv([make_env] * 64)
    envs.seed(10**9)
    return Collector(dqn, envs).collect(n_episode=256, reset_before_collect=True).returns.mean()


print(f"untrained: {mean_score():.0f}")
collector = Collector(dqn, make_envs(0), VectorReplayBuffer(50_000, 64), exploration_noise=True)
settings = {
    "collection_step_num_env_steps": 256,
    "update_step_num_gradient_steps_per_sample": 1 / 64,
    "batch_size": 256,
}
dqn.run_training(
    OffPolicyTrainerParams(
        training_collector=collector,
        max_epochs=1,
        epoch_num_steps=60_000,
        show_progress=False,
        verbose=False,
        **settings,
    )
)
print(f"trained: {mean_score():.0f}")
