"""Black To White's network for `afterstate`."""

import itertools

import numpy as np
import torch
from torch import nn

from ....envs.compiling import rule
from ....envs.game import Game
from ...sb3.networks.parts import in_parts, parts_for, share_of
from ...sb3.networks.value_layers import ValueLayers


@in_parts
@rule
def _describe(part: int, parts: int, boards: np.ndarray, pairs: np.ndarray, facts: np.ndarray) -> None:
    """Write which cells are filled, which of the pairs are alike, and the number of tiles."""
    for index in share_of(len(boards), part, parts):
        cells, row, tiles = boards[index], facts[index], 0
        for cell in range(np.uint64(len(cells))):
            row[cell] = cells[cell] > 0
            tiles += cells[cell] > 0
        alike = row[len(cells) :]
        for pair in range(np.uint64(len(pairs))):
            first = cells[pairs[pair, 0]]
            alike[pair] = (first == cells[pairs[pair, 1]]) & (first > 0)
        alike[len(pairs)] = tiles / 4


class Likeness(nn.Module):
    """Values a board by which nearby tiles are alike, since the patterns are interchangeable."""

    def __init__(self, game: Game, layers: list[int]) -> None:
        super().__init__()
        places = np.argwhere(np.ones(game.board_shape))
        pairs = itertools.combinations(range(game.cell_count), 2)
        near = [pair for pair in pairs if np.abs(places[pair[0]] - places[pair[1]]).sum() <= 3]
        self._pairs, self._width = np.array(near, np.uint8), game.cell_count + len(near) + 2
        self.layers = ValueLayers(self._width, layers)

    def forward(self, afterstates: np.ndarray) -> torch.Tensor:
        facts = np.empty((len(afterstates), self._width), np.float32)
        _describe(parts_for(len(facts)), afterstates["cells"].copy(), self._pairs, facts)
        facts[:, -1:] = afterstates["extras"] / 7
        return self.layers(facts)
