"""What the model-free networks share."""

import itertools
from typing import Any, ClassVar

import numpy as np
import torch
from gymnasium import Space
from numpy.typing import ArrayLike
from torch import nn

from ....envs.game import Game
from .rows import run_layers, runs_in_rows
from .sparse import MOST_VALUES, OneHotInputs, SparseLinear

BINS = 81
"""A continuous action's range is cut into this many equal bins, each with its own logit."""
# For a larger layer, torch's product of matrices is as fast as skipping zeros is.
_MOST_WEIGHTS = 2**16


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

    def action_values(self, obs: torch.Tensor) -> torch.Tensor:
        """Value each action for DQN. By default, this is a duelling head on the logits and the value.

        Args:
            obs: A batch of observations.

        Returns:
            Values of shape (batch, actions).
        """
        logits, values = self(obs)
        return logits + (values - logits.mean(1))[:, None]

    def constant(self, array: ArrayLike) -> torch.Tensor:
        """Wrap a table that must follow the network's device, but is no part of its weights.

        Args:
            array: The table.

        Returns:
            A buffer, to assign to an attribute of the network.
        """
        return nn.Buffer(torch.from_numpy(np.array(array)), persistent=False)


def mean_under(logits: torch.Tensor, action_values: torch.Tensor) -> torch.Tensor:
    """Value each state by its actions' values, so that the critic's loss teaches those values too."""
    return (logits.detach().softmax(1) * action_values).sum(1)


class Layers(nn.Sequential):
    """Linear layers with a ReLU between each two. On the CPU, small ones run as one compiled step.

    Args:
        inputs: The number of inputs, or how observations become inputs.
        widths: Each layer's number of outputs.
        rectify: Whether the inputs go through a ReLU too.
    """

    def __init__(self, inputs: int | OneHotInputs, widths: list[int], rectify: bool = False) -> None:
        is_sparse = isinstance(inputs, OneHotInputs)
        first = SparseLinear(inputs, widths[0]) if is_sparse else nn.Linear(inputs, widths[0])
        later = [nn.Linear(*pair) for pair in itertools.pairwise(widths)]
        super().__init__(first, *(part for layer in later for part in (nn.ReLU(inplace=True), layer)))
        self._first = inputs.find if is_sparse else rectify
        is_small = all(layer.weight.numel() <= _MOST_WEIGHTS for layer in (first, *later)[is_sparse:])
        # Torch is quicker for a lone dense layer, which has a few outputs where the rows would have 32.
        self._suits_rows = is_small and (is_sparse or bool(later))

    def forward(self, input: torch.Tensor, weight: torch.Tensor | None = None) -> Any:
        """Run the layers. A `weight` stands in for the first layer's, as for inputs in another order."""
        first, *later = self
        parameters: Any = [each for layer in (first, *later[1::2]) for each in (layer.weight, layer.bias)]
        parameters[0] = parameters[0] if weight is None else weight
        if self._suits_rows and runs_in_rows(input, parameters[0]):
            return run_layers(input, self._first, parameters)
        outputs = input.relu() if self._first is True else input
        outputs = first(outputs) if weight is None else nn.functional.linear(outputs, *parameters[:2])
        for layer in later:
            outputs = layer(outputs)
        return outputs


class Heads(Layers):
    """Dense layers, then a value and the logits. They begin at zero, so the policy begins as `random`."""

    def __init__(
        self, inputs: int | OneHotInputs, layers: list[int], scores: int, rectify: bool = False
    ) -> None:
        super().__init__(inputs, [*layers, 1 + scores], rectify)
        for weights in self[-1].parameters():
            nn.init.zeros_(weights)

    def forward(
        self, input: torch.Tensor, weight: torch.Tensor | None = None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        outputs = super().forward(input, weight)
        return outputs[:, 1:], outputs[:, 0]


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
