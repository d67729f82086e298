"""Bubble Shooter's model-free network."""

from typing import Any

import numpy as np
import torch
from torch import nn

from ....envs.bubble_shooter import field
from ....envs.bubble_shooter.field import CELLS, COLUMNS, ROWS
from ....envs.bubble_shooter.rules import LOADED, STAGGER
from ....envs.compiling import rule
from ....envs.game import Game
from ...sb3.networks.compiled import Given, checked_entries, compiled_step
from ...sb3.networks.network import Heads, Network, OneHot
from ...sb3.networks.parts import MOST_PARTS

# A cell is empty, or has another colour, or has the loaded one.
_KINDS, _PATCH_CELLS, _CHANNELS = 3, 7, 4
_GAIN, _SIDES = 3.0, _PATCH_CELLS - 1
# Where each channel starts, in a table that has an entry for every patch.
_STOP, _WORTH, _FOR_NEIGHBOURS, _FOR_VALUE = range(0, _CHANNELS * _KINDS**_PATCH_CELLS, _KINDS**_PATCH_CELLS)
# The columns of the scratch that has a row for each cell.
_PASSES, _GAINS, _WHOLE, _LENT, _PASSES_GRAD, _GAINS_GRAD, _BEYOND = range(7)
# Beyond the walls is one more cell, which is always empty.
_AROUND = field.neighbour_table()[0].astype(int)
_NEIGHBOURS = np.where(np.arange(CELLS)[:, None] == _AROUND, CELLS, _AROUND).astype(np.uint8)
_MIRRORED = np.arange(CELLS, dtype=np.uint8).reshape(ROWS, COLUMNS)[:, ::-1].flatten()


def _cells_along(aims: int) -> np.ndarray:
    """For each row and aim, find the cell nearest to the aim's line on an empty field with a stagger of 0."""
    rows, span = np.arange(ROWS)[:, None], field.WIDTH - 1
    slopes = np.tan(np.linspace(-1, 1, aims) * field.WIDEST_AIM)
    x = field.CANNON_X - 0.5 + slopes * (field.CANNON_Y - 0.5 - rows * field.ROW_HEIGHT)
    columns = np.rint(span - np.abs(x % (2 * span) - span) - rows % 2 / 2).clip(0, COLUMNS - 1)
    return rows * COLUMNS + columns.astype(int)


@rule
def _look(given: Given, part: int, sample: int, table: np.ndarray) -> bool:
    """Fill the part's scratch for one board, which is mirrored if it is staggered. Return whether it is."""
    obs, _, all_patches, all_gates = given
    entries, kinds, patches, gates = obs[sample], all_patches[part, 0], all_patches[part, 1], all_gates[part]
    is_staggered, loaded = entries[CELLS + STAGGER] != 0, entries[CELLS + LOADED]
    for cell in range(CELLS):
        colour = entries[_MIRRORED[cell] if is_staggered else cell]
        kinds[cell] = (colour != 0) + (colour == loaded)
    for cell in range(CELLS):
        patch = np.uint64(kinds[cell])
        for side in range(_SIDES):
            patch = patch * np.uint64(_KINDS) + kinds[_NEIGHBOURS[cell, side]]
        patches[cell] = patch
        gates[cell, _LENT] = table[patch + np.uint64(_FOR_NEIGHBOURS)]
    for cell in range(CELLS):
        worth = table[patches[cell] + np.uint32(_WORTH)]
        for side in range(_SIDES):
            worth += gates[_NEIGHBOURS[cell, side], _LENT]
        stop = np.float32(1) if cell < COLUMNS else table[patches[cell] + np.uint32(_STOP)]
        gates[cell, _PASSES], gates[cell, _GAINS], gates[cell, _WHOLE] = (
            np.float32(1) - stop,
            stop * worth,
            worth,
        )
    return is_staggered


@rule
def _score_aims(given: Given, part: int, sample: int, table: np.ndarray, outputs: np.ndarray) -> None:
    """Write each aim's logit, then each row's mean of the value's channel, then how full each row is."""
    is_staggered, (_, along, patches, gates) = _look(given, part, sample, table), given
    for aim in range(len(along)):
        score = np.float32(0)
        for row in range(ROWS):  # From the ceiling down, so that the row that a shot meets first decides.
            gate = gates[part, along[aim, row]]
            score = score * gate[_PASSES] + gate[_GAINS]
        outputs[len(along) - 1 - aim if is_staggered else aim] = score
    for row in range(ROWS):
        value, filled = np.float32(0), 0
        for cell in range(row * COLUMNS, (row + 1) * COLUMNS):
            value += table[patches[part, 1, cell] + np.uint32(_FOR_VALUE)]
            filled += patches[part, 0, cell] > 0
        outputs[len(along) + row], outputs[len(along) + ROWS + row] = value / COLUMNS, filled / COLUMNS


@rule
def _its_grads(
    given: Given, part: int, sample: int, table: np.ndarray, grads: np.ndarray, totals: np.ndarray
) -> None:
    is_staggered, (_, along, all_patches, all_gates) = _look(given, part, sample, table), given
    patches, gates = all_patches[part, 1], all_gates[part]
    for cell in range(CELLS):
        gates[cell, _PASSES_GRAD] = gates[cell, _GAINS_GRAD] = 0
    for aim in range(len(along)):
        score, grad = np.float32(0), grads[len(along) - 1 - aim if is_staggered else aim]
        for row in range(ROWS):
            gates[row, _BEYOND], gate = score, gates[along[aim, row]]
            score = score * gate[_PASSES] + gate[_GAINS]
        for row in range(ROWS - 1, -1, -1):
            gate = gates[along[aim, row]]
            gate[_PASSES_GRAD] += grad * gates[row, _BEYOND]
            gate[_GAINS_GRAD] += grad
            grad *= gate[_PASSES]
    for cell in range(CELLS):
        gates[cell, _LENT] = gates[cell, _GAINS_GRAD] * (np.float32(1) - gates[cell, _PASSES])
    for cell in range(CELLS):
        gate, own, lent = gates[cell], totals[patches[cell] :], np.float32(0)
        for side in range(_SIDES):
            lent += gates[_NEIGHBOURS[cell, side], _LENT]
        own[_STOP] += (
            gate[_GAINS_GRAD] * gate[_WHOLE] - gate[_PASSES_GRAD] if cell >= COLUMNS else np.float32(0)
        )
        own[_WORTH] += gate[_LENT]
        own[_FOR_NEIGHBOURS] += lent
        own[_FOR_VALUE] += grads[len(along) + cell // COLUMNS] * np.float32(1 / COLUMNS)


_read_board = compiled_step(_score_aims, _its_grads)


class Aims(Network):
    """Runs one filter on each cell with its six neighbours, and then one gated filter along every aim.

    The network is given which cells lie along an aim. It must learn what stops a shot, and what is worth
    hitting. Colours are interchangeable, and a board of one stagger is the mirror image of a board of the
    other.
    """

    default_layers = [32]  # noqa: RUF012

    def __init__(self, game: Game, space: Any, layers: list[int]) -> None:
        super().__init__(game, space, layers)
        self._counts = game.value_counts.astype(np.int64)
        self._along = np.ascontiguousarray(_cells_along(self.actions).T, np.uint8)
        patches = torch.tensor(np.indices([_KINDS] * _PATCH_CELLS).reshape(_PATCH_CELLS, -1).T)
        self.patch_marks = self.constant(
            OneHot(np.full(_PATCH_CELLS, _KINDS))(patches).T.contiguous().numpy()
        )
        self.by_patch = nn.Parameter(torch.zeros(_CHANNELS, len(patches)))
        self.by_cell = nn.Parameter(torch.zeros(_CHANNELS, _PATCH_CELLS * _KINDS))
        self.encode = OneHot(game.value_counts[CELLS + STAGGER + 1 :])
        self.heads = Heads(2 * ROWS + self.encode.width, layers, 0)

    def forward(self, obs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        table = (self.by_patch + self.by_cell @ self.patch_marks) * _GAIN
        table = torch.cat([(table[:1] - 1).sigmoid(), table[1:]]).flatten()
        scratch = (
            np.zeros((MOST_PARTS, 2, CELLS + 1), np.uint32),
            np.zeros((MOST_PARTS, CELLS + 1, 8), np.float32),
        )
        given = (checked_entries(obs, self._counts), self._along, *scratch)
        scores, rows = _read_board(given, table, (obs.shape[0], self.actions + 2 * ROWS)).split(
            [self.actions, 2 * ROWS], 1
        )
        return scores, self.heads(
            torch.cat([rows, self.encode(obs[:, CELLS + STAGGER + 1 :].long())], dim=1)
        )[1]
