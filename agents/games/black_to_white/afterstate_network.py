"""Black To White's network for `afterstate`."""

import itertools

import numpy as np
import torch
from torch import nn

from ....envs.game import Game
from ...sb3.networks.value_layers import dense_layers, run_layers


class Likeness(nn.Module):
    """Values a board by which nearby tiles are alike, since the patterns are interchangeable."""

    def __init__(self, game: Game, layers: list[int]) -> None:
        super().__init__()
        places = np.argwhere(np.ones(game.board_shape))
        pairs = itertools.combinations(range(game.cell_count), 2)
        near = [pair for pair in pairs if np.abs(places[pair[0]] - places[pair[1]]).sum() <= 3]
        self._first, self._second = np.transpose(near)
        self.layers = dense_layers(game.cell_count + len(near) + 2, *layers)

    def forward(self, afterstates: np.ndarray) -> torch.Tensor:
        cells = afterstates["cells"]
        first = cells[:, self._first]
        alike, filled = (first == cells[:, self._second]) & (first > 0), cells > 0
        facts = (filled, alike, filled.sum(axis=1, keepdims=True) / 4, afterstates["extras"] / 7)
        return run_layers(self.layers, np.concatenate(facts, axis=1, dtype=np.float32))
