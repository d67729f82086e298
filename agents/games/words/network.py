"""The model-free network for Words."""

import itertools
from typing import Any

import numpy as np
import torch
from torch import nn

from ....envs.game import Game
from ...sb3.networks.network import Heads, Network

_LINE_CHANNELS = 8
# These parts must move further than dense weights do, at the same learning rate.
_WORTH_GAIN, _ATTENTION_GAIN = 2.0, 3.0


def _look_up(table: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
    """Index a table along its last axis."""
    found = table.gather(-1, places.flatten().expand(*table.shape[:-1], -1))
    return found.view(*table.shape[:-1], *places.shape)


class Trigrams(Network):
    """Learns one value for each three letters, wherever they are, along a line or across three lines.

    Which three letters count toward a swipe is learnt too, as attention that depends on where the lines have
    gaps. The network is given no word, and is not told where a swipe takes a letter.
    """

    default_layers = [32]  # noqa: RUF012

    def __init__(self, game: Game, space: Any, layers: list[int]) -> None:
        super().__init__(game, space, layers)
        self._size, self._letters = size, letters = game.board_shape[0], game.cell_values
        self.triples = self.constant(np.transpose([*itertools.combinations(range(size), 3)]))
        self.bits = self.constant(2 ** np.arange(size)[:, None])
        self.mirrored = self.constant([int(f"{gaps:0{size}b}"[::-1], 2) for gaps in range(2**size)])
        self.worth = nn.Parameter(torch.zeros(letters - 1, letters - 1, letters - 1))
        self.pair_worth = nn.Parameter(torch.zeros(2, letters - 1, letters - 1))
        self.across = nn.Parameter(torch.eye(size).repeat(2**size, 1, 1) / _ATTENTION_GAIN)
        self.along = nn.Parameter(torch.zeros(self.triples.shape[1], 2**size))
        self.lines = nn.Parameter(torch.randn(2**size, _LINE_CHANNELS) / 2)
        self.heads = Heads(2 * size * _LINE_CHANNELS + letters, layers, self.actions)
        self.value_of_worth = nn.Parameter(torch.zeros(()))

    def _worths(self, first: torch.Tensor, second: torch.Tensor, third: torch.Tensor) -> torch.Tensor:
        worth = nn.functional.pad(self.worth + self.pair_worth[0, ..., None] + self.pair_worth[1], (1, 0) * 3)
        return _look_up(worth.flatten(), (first * self._letters + second) * self._letters + third)

    def _links(self, filled: torch.Tensor) -> torch.Tensor:
        """Find the attention from each cell of a line to each cell of the next line, in all directions."""
        slots = (self.across * _ATTENTION_GAIN).softmax(2)
        slots = torch.stack([slots, slots[self.mirrored].flip(1)])
        links = torch.einsum("wais,wbjs->wijab", slots, slots).flatten(3)
        return _look_up(links, filled[:, :-1] * 2**self._size + filled[:, 1:]).permute(0, 3, 4, 1, 2, 5)

    def forward(self, obs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        rows = obs.long().T.reshape(self._size, self._size, -1)
        lines = torch.stack([rows, rows.transpose(0, 1)])  # Axis, line, cell, batch.
        filled = ((lines > 0) * self.bits).sum(2)
        along = self._worths(*lines[:, :, self.triples].unbind(2))
        along = along * _look_up((self.along * _ATTENTION_GAIN).sigmoid(), filled).permute(1, 2, 0, 3)
        across = self._worths(
            lines[:, :-2, :, None, None], lines[:, 1:-1, None, :, None], lines[:, 2:, None, None]
        )
        links = self._links(filled)
        across = (across * links[:, :, 1:, None]).sum(5) * links[:, :, :-1]
        (left, up), (right, down) = (across.sum((2, 3, 4)) + along.sum((1, 2))) * _WORTH_GAIN
        worths = torch.stack([up, right, down, left], dim=1)

        layout = self.lines.index_select(0, filled.flatten(0, 1).T.flatten()).view(len(obs), -1)
        letters = layout.new_zeros(len(obs), self._letters).scatter_add_(
            1, obs.long(), layout.new_full(obs.shape, 1 / self._size)
        )
        scores, values = self.heads(torch.cat([layout, letters], dim=1))
        return scores + worths, values + self.value_of_worth * worths.logsumexp(1)
