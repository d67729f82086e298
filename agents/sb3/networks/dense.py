"""The network that suits any game, and any array of observations."""

from typing import Any

import numpy as np
import torch
from torch import nn

from ....envs.game import Game
from .network import Heads, Network, OneHot
from .sparse import MOST_VALUES, OneHotInputs


class Dense(Network):
    """Dense layers, on one-hot encoded cells or on any other observation as it is."""

    default_layers = [128, 64]  # noqa: RUF012

    def __init__(self, game: Game, space: Any, layers: list[int]) -> None:
        super().__init__(game, space, layers)
        has_cells = space.dtype.kind == "i" and space.shape == game.value_counts.shape
        if has_cells and game.value_counts.max() <= MOST_VALUES:
            self.encode, inputs = None, OneHotInputs(game.value_counts)
        else:
            self.encode = OneHot(game.value_counts) if has_cells else nn.Flatten()
            inputs = self.encode.width if isinstance(self.encode, OneHot) else int(np.prod(space.shape))
        self.heads, self._scale = Heads(inputs, layers, self.actions), 255 if space.dtype == np.uint8 else 1

    def forward(self, obs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        inputs = obs if self.encode is None else self.encode(obs).float()
        return self.heads(inputs if self._scale == 1 else inputs / self._scale)
