"""RLlib's PPO with action masks, on env runners spread over a Ray cluster.

It needs the extras ray and train, and a running cluster. docs/clusters.md says how to start one.
"""

import argparse
from typing import Any

import gymnasium as gym
import numpy as np
import ray
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.tune import register_env

REWARD_SCALE = 0.01


class MaskInObservation(gym.Wrapper):
    """The planes, flattened, and then the mask. A policy in RLlib sees no `info`."""

    def __init__(self, env: gym.Env) -> None:
        super().__init__(env)
        size = gym.spaces.flatdim(env.observation_space) + gym.spaces.flatdim(env.action_space)
        self.observation_space = gym.spaces.Box(0, 1, (size,), np.float32)

    def _joined(self, planes: np.ndarray, info: dict[str, Any]) -> np.ndarray:
        return np.concatenate([planes.ravel(), info["action_mask"]], dtype=np.float32)

    def reset(self, **options: Any) -> Any:
        planes, info = self.env.reset(**options)
        return self._joined(planes, info), info

    def step(self, action: Any) -> Any:
        planes, reward, terminated, truncated, info = self.env.step(action)
        return self._joined(planes, info), reward * REWARD_SCALE, terminated, truncated, info


class MaskedNetwork(TorchRLModule, ValueFunctionAPI):
    def setup(self) -> None:
        self.actions = int(self.action_space.n)
        self.body = torch.nn.Sequential(
            torch.nn.Linear(self.observation_space.shape[0], 256),
            torch.nn.ReLU(),
            torch.nn.Linear(256, 128),
            torch.nn.ReLU(),
        )
        self.policy, self.value = torch.nn.Linear(128, self.actions), torch.nn.Linear(128, 1)

    def _forward(self, batch: dict[str, Any], **_: Any) -> dict[str, Any]:
        embeddings, illegal = self.body(batch[Columns.OBS]), batch[Columns.OBS][:, -self.actions :] == 0
        logits = self.policy(embeddings).masked_fill(illegal, -1e8)
        return {Columns.ACTION_DIST_INPUTS: logits, Columns.EMBEDDINGS: embeddings}

    def _forward_inference(self, batch: dict[str, Any], **_: Any) -> dict[str, Any]:
        return {Columns.ACTION_DIST_INPUTS: self._forward(batch)[Columns.ACTION_DIST_INPUTS]}

    _forward_exploration = _forward_inference

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> torch.Tensor:
        return self.value(self.body(batch[Columns.OBS]) if embeddings is None else embeddings).squeeze(-1)


def make_env(config: dict[str, Any]) -> gym.Env:
    # The id names its module, so that each worker imports it. An illegal move would end the game.
    return MaskInObservation(
        gym.make(f"swipegym.envs:{config['id']}", obs_type="planes", illegal_move="terminate")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--address", default="auto")
    parser.add_argument("--game", default="swipegym/2048-v0")
    parser.add_argument("--runners", type=int, default=2)
    parser.add_argument("--iterations", type=int, default=30)
    arguments = parser.parse_args()

    ray.init(arguments.address)
    register_env("swipegym", make_env)
    algorithm = (
        PPOConfig()
        .environment("swipegym", env_config={"id": arguments.game})
        .env_runners(num_env_runners=arguments.runners, num_envs_per_env_runner=16)
        .rl_module(rl_module_spec=RLModuleSpec(MaskedNetwork))
        .training(train_batch_size_per_learner=8192, minibatch_size=512, num_epochs=3, lr=2e-3)
        .training(gamma=0.9, lambda_=0.6, use_kl_loss=False)
        .debugging(seed=0)
        .build_algo()
    )
    for _ in range(arguments.iterations):
        sampled = algorithm.train()["env_runners"]
        steps, score = (
            sampled["num_env_steps_sampled_lifetime"],
            sampled["episode_return_mean"] / REWARD_SCALE,
        )
        runners = algorithm.env_runner_group.num_healthy_remote_workers()
        print(f"{steps:.0f} steps on {runners} remote runners: mean score {score:.0f}", flush=True)
    algorithm.stop()


if __name__ == "__main__":
    main()
