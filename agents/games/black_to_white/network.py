"""Black To White's model-free network."""

from typing import Any

import numpy as np
import torch
from torch import nn

from ....envs import boards
from ....envs.game import Game
from ...sb3.networks.network import Heads, Network, OneHot

_CHANNELS = 32


class LinePairs(Network):
    """Runs one filter over each two neighbouring lines, as seen from the wall that a swipe points at.

    The patterns are interchangeable, so the network sees only which cells are filled and which are alike. The
    four swipes share all their weights.
    """

    default_layers = [32]  # noqa: RUF012

    def __init__(self, game: Game, space: Any, layers: list[int]) -> None:
        super().__init__(game, space, layers)
        lines = np.array(boards.lines(game.board_shape))
        windows = np.concatenate([lines[:, :-1], lines[:, 1:]], axis=2).transpose(2, 1, 0)
        self.windows, self.pairs = self.constant(windows), self.constant(np.triu_indices(len(windows), 1))
        self.encode, self._cells = OneHot(game.value_counts[game.cell_count :]), game.cell_count
        self.filter = nn.Linear(len(windows) + self.pairs.shape[1], _CHANNELS)
        self.heads = Heads(_CHANNELS * windows.shape[1] + self.encode.width, layers, 1)

    def forward(self, obs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        # The batch is the last axis throughout, which makes picking cells a matter of copying rows.
        cells = obs.T.to(torch.int8, memory_format=torch.contiguous_format)[self.windows]
        first, second = cells[self.pairs]
        marks = torch.cat([(first == second) & (first > 0), cells > 0]).flatten(1).float()
        found = torch.addmm(self.filter.bias[:, None], self.filter.weight, marks).relu_()
        extras = self.encode(obs[:, self._cells :]).T.repeat(1, self.actions)
        scores, values = self.heads(torch.cat([found.view(-1, extras.shape[1]), extras]).T)
        return scores.view(self.actions, -1).T, values.view(self.actions, -1).mean(0)
