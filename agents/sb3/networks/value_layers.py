"""A small dense network, for the `afterstate` networks that work from counted features."""

from typing import cast

import numpy as np
import torch
from torch import nn

from .network import Layers


class ValueLayers(Layers):
    """Layers that begin by valuing every board at zero, so that the policy begins as `greedy`."""

    def __init__(self, inputs: int, layers: list[int]) -> None:
        super().__init__(inputs, [*layers, 1])
        nn.init.zeros_(cast(nn.Linear, self[-1]).weight)

    def forward(self, input: np.ndarray) -> torch.Tensor:  # pyright: ignore[reportIncompatibleMethodOverride]
        return super().forward(torch.from_numpy(input).to(next(self.parameters()))).view(-1)
