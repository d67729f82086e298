"""What the model-free networks share."""

import itertools
from typing import ClassVar

import numpy as np
import torch
from gymnasium import Space
from numpy.typing import ArrayLike
from torch import nn

from ....envs.game import Game
from .sparse import MOST_VALUES, OneHotInputs, SparseLinear

BINS = 81
"""A continuous action's range is cut into this many equal bins, each with its own logit."""


class Network(nn.Module):
    """The base class of the model-free networks. Pass a subclass as `network` in `policy_kwargs`.

    `forward(obs)` returns logits of shape (batch, actions), and values of shape (batch,).

    Args:
        game: The game, with its options.
        space: The observation space.
        layers: The widths of the dense layers. The class attribute `default_layers` gives their default.
    """

    default_layers: ClassVar[list[int]]

    def __init__(self, game: Game, space: Space, layers: list[int]) -> None:
        super().__init__()
        self.actions = BINS if game.continuous else len(game.action_names)

    def constant(self, array: ArrayLike) -> torch.Tensor:
        """Wrap a table that must follow the network's device, but is no part of its weights.

        Args:
            array: The table.

        Returns:
            A buffer, to assign to an attribute of the network.
        """
        return nn.Buffer(torch.from_numpy(np.array(array)), persistent=False)


class Heads(nn.Sequential):
    """Dense layers, then a value and the logits. They begin at zero, so the policy begins as `random`."""

    def __init__(self, inputs: int | OneHotInputs, layers: list[int], scores: int) -> None:
        first = (
            SparseLinear(inputs, layers[0])
            if isinstance(inputs, OneHotInputs)
            else nn.Linear(inputs, layers[0])
        )
        hidden = [first, *(nn.Linear(*pair) for pair in itertools.pairwise(layers))]
        last = nn.Linear(layers[-1], 1 + scores)
        for weights in last.parameters():
            nn.init.zeros_(weights)
        super().__init__(*(part for layer in hidden for part in (layer, nn.ReLU(inplace=True))), last)

    def forward(self, input: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        outputs = super().forward(input)
        return outputs[..., 1:], outputs[..., 0]


class OneHot(nn.Module):
    """One-hot encodes ten times faster than stable-baselines3. A large count becomes its logarithm."""

    def __init__(self, counts: np.ndarray) -> None:
        super().__init__()
        is_large = counts > MOST_VALUES
        widths = np.where(is_large, 1, counts)
        self.width, self._has_large = int(widths.sum()), is_large.any()
        self.starts = nn.Buffer(torch.tensor(np.cumsum(widths) - widths), persistent=False)
        self.is_large = nn.Buffer(torch.tensor(is_large), persistent=False)

    def forward(self, obs: torch.Tensor) -> torch.Tensor:
        rows = torch.zeros(len(obs), self.width, device=obs.device)
        if not self._has_large:
            return rows.scatter_(1, self.starts + obs, 1.0)
        marks = torch.where(self.is_large, obs.float().log1p() / 4, 1.0)
        return rows.scatter_(1, self.starts + obs * ~self.is_large, marks)
