"""A plain policy on the one-hot cells."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn


class CellFeatures(BaseFeaturesExtractor):
    """One dense layer on the one-hot cells, which policy and value share."""

    def __init__(self, observation_space: spaces.MultiDiscrete, width: int) -> None:
        super().__init__(observation_space, width)
        counts = observation_space.nvec.astype(np.int64)
        self.register_buffer("starts", torch.as_tensor(counts.cumsum() - counts), persistent=False)
        self.layer = nn.Linear(int(counts.sum()), width)

    def forward(self, cells: torch.Tensor) -> torch.Tensor:
        one_hot = torch.zeros(len(cells), self.layer.in_features, device=cells.device)
        return self.layer(one_hot.scatter_(1, cells.long() + self.get_buffer("starts"), 1.0)).relu()


class _RawCells(BasePolicy):
    """Skips the library's one-hot encoding, which goes cell by cell and is ten times slower."""

    def extract_features(self, obs: Any, features_extractor: BaseFeaturesExtractor) -> torch.Tensor:
        return features_extractor(obs)


class BoardPolicy(ActorCriticPolicy, _RawCells):  # pyright: ignore
    pass


def board_policy_options(layers: list[int]) -> dict[str, Any]:
    return {
        "features_extractor_class": CellFeatures,
        "features_extractor_kwargs": {"width": layers[0]},
        "net_arch": list(layers[1:]),
        "activation_fn": nn.ReLU,
    }
