"""Bubble Shooter's model-free network."""

from typing import Any

import numpy as np
import torch
from torch import nn

from ....envs.bubble_shooter import field
from ....envs.bubble_shooter.field import CELLS, COLUMNS, ROWS
from ....envs.bubble_shooter.rules import LOADED, STAGGER
from ....envs.game import Game
from ...sb3.networks.network import Heads, Network, OneHot

# A cell is empty, or has another colour, or has the loaded one.
_KINDS, _PATCH_CELLS, _CHANNELS = 3, 7, 4
_GAIN = 3.0


def _cells_along(aims: int) -> np.ndarray:
    """For each row and aim, find the cell nearest to the aim's line on an empty field with a stagger of 0."""
    rows, span = np.arange(ROWS)[:, None], field.WIDTH - 1
    slopes = np.tan(np.linspace(-1, 1, aims) * field.WIDEST_AIM)
    x = field.CANNON_X - 0.5 + slopes * (field.CANNON_Y - 0.5 - rows * field.ROW_HEIGHT)
    columns = np.rint(span - np.abs(x % (2 * span) - span) - rows % 2 / 2).clip(0, COLUMNS - 1)
    return rows * COLUMNS + columns.astype(int)


class Aims(Network):
    """Runs one filter on each cell with its six neighbours, and then one gated filter along every aim.

    The network is given which cells lie along an aim. It must learn what stops a shot, and what is worth
    hitting. Colours are interchangeable, and a board of one stagger is the mirror image of a board of the
    other.
    """

    default_layers = [32]  # noqa: RUF012

    def __init__(self, game: Game, space: Any, layers: list[int]) -> None:
        super().__init__(game, space, layers)
        cells, around = np.arange(CELLS), field.neighbour_table()[0].T
        self.neighbours = self.constant(np.where(around == cells, CELLS, around.astype(int)))
        self.mirrored = self.constant(cells.reshape(ROWS, COLUMNS)[:, ::-1].ravel())
        self.along = self.constant(_cells_along(self.actions))
        patches = torch.tensor(np.indices([_KINDS] * _PATCH_CELLS).reshape(_PATCH_CELLS, -1).T)
        self.patch_marks = self.constant(OneHot(np.full(_PATCH_CELLS, _KINDS))(patches).T.numpy())
        self.by_patch = nn.Parameter(torch.zeros(_CHANNELS, len(patches)))
        self.by_cell = nn.Parameter(torch.zeros(_CHANNELS, _PATCH_CELLS * _KINDS))
        self.encode = OneHot(game.value_counts[CELLS + STAGGER + 1 :])
        self.heads = Heads(2 * ROWS + self.encode.width, layers, 0)

    def forward(self, obs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        # The batch is the last axis throughout, which makes picking cells a matter of copying rows.
        # Torch's arithmetic is also much faster on floats than on small integers.
        entries = obs.T.to(torch.float32, memory_format=torch.contiguous_format)
        staggered, loaded = entries[CELLS + STAGGER], entries[CELLS + LOADED]
        cells = entries[:CELLS].lerp(entries.index_select(0, self.mirrored), staggered)
        filled = cells.clamp(max=1)
        patches = filled + 1 - (cells - loaded).abs_().clamp_(max=1)
        kinds = nn.functional.pad(patches, (0, 0, 0, 1))
        for neighbours in self.neighbours:
            patches = kinds.index_select(0, neighbours).add_(patches, alpha=_KINDS)
        table, places = (self.by_patch + self.by_cell @ self.patch_marks) * _GAIN, patches.long().flatten()
        stops, worths, for_neighbours, for_value = (row.gather(0, places).view(CELLS, -1) for row in table)
        for_neighbours, stops = nn.functional.pad(for_neighbours, (0, 0, 0, 1)), (stops - 1).sigmoid()
        for neighbours in self.neighbours:
            worths = worths + for_neighbours.index_select(0, neighbours)

        # From the ceiling down, so that the lowest row, which a shot meets first, decides.
        worths, stops = (
            each.index_select(0, self.along.flatten()).view(ROWS, self.actions, -1).unbind()
            for each in (worths, stops)
        )
        scores = worths[0]
        for worth, stop in zip(worths[1:], stops[1:], strict=True):
            scores = scores.lerp(worth, stop)
        scores = scores.flatten().view_as(scores)  # So that its gradient comes back with the batch last too.
        rows = [each.view(ROWS, COLUMNS, -1).mean(1).T for each in (for_value, filled)]
        _, values = self.heads(torch.cat([*rows, self.encode(obs[:, CELLS + STAGGER + 1 :])], dim=1))
        return scores.lerp(scores.flip(0), staggered).T, values
