"""A Gaussian PPO policy for Bubble Shooter's continuous aim, on features that are counted by hand.

Runs' checkpoints name these classes by their paths, so those must stay.
"""

from typing import Any

import torch
from gymnasium import spaces
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn

from ...envs.bubble_shooter.field import CELLS, COLUMNS, ROWS
from ...envs.bubble_shooter.rules import LOADED


class Underside(BaseFeaturesExtractor):
    """Reads how low each column hangs, and which of its lowest three bubbles have the loaded colour."""

    def __init__(self, observation_space: spaces.Space) -> None:
        super().__init__(observation_space, 4 * COLUMNS)

    def forward(self, obs: torch.Tensor) -> torch.Tensor:
        board = obs[:, :CELLS].view(-1, ROWS, COLUMNS)
        lowest = ((board > 0) * torch.arange(ROWS, device=obs.device)[:, None]).amax(dim=1, keepdim=True)
        bubbles = board.gather(1, (lowest - torch.arange(3, device=obs.device)[:, None]).clamp(min=0))
        alike = bubbles == obs[:, CELLS + LOADED, None, None]
        return torch.cat([lowest / 3 - 2.5, alike.float()], dim=1).flatten(1)


class _RawCells(BasePolicy):
    """A policy that skips stable-baselines3's one-hot encoding."""

    def extract_features(self, obs: Any, features_extractor: BaseFeaturesExtractor) -> torch.Tensor:
        return features_extractor(obs)


class AimPolicy(ActorCriticPolicy, _RawCells):  # pyright: ignore
    pass


def aim_policy(layers: list[int]) -> tuple[Any, dict[str, Any]]:
    return AimPolicy, {
        "features_extractor_class": Underside,
        "net_arch": layers,
        "activation_fn": nn.ReLU,
        "log_std_init": -1.2,
    }
