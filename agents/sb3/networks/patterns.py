"""Networks that are a sum of learnt values, one for the pattern in each small group of cells."""

import itertools
from typing import Any

import numpy as np
import torch
from torch import nn

from ....envs import boards
from ....envs.game import Game

# Adam works on every weight at every update, so larger tables slow training down.
_LARGEST_OWN_TABLE = 4096
_MOST_WEIGHTS = 2**24


class Patterns(nn.Module):
    def __init__(self, counts: np.ndarray, tables: list[list[Any]]) -> None:
        """Take groups of the observation's entries, each entry with `counts` values to tell apart.

        The groups of one table share their weights.
        """
        super().__init__()
        columns, starts, size = [], [], 0
        for groups in tables:
            for group in groups:
                columns.append(np.zeros(len(counts), np.float32))
                columns[-1][group] = np.cumprod([1, *counts[group][:-1]])
                starts.append(size)
            size += int(np.prod(counts[groups[0]]))
        if size > _MOST_WEIGHTS:  # Past this, a float32 cannot hold every index.
            raise ValueError(f"its network would need {size:,} weights, and the limit is {_MOST_WEIGHTS:,}")
        self._highest = (counts - 1).astype(np.uint8)
        self._matrix, self._starts = map(torch.from_numpy, (np.column_stack(columns), np.array(starts, "f4")))
        self.weights = nn.Parameter(torch.zeros(size))

    def forward(self, afterstates: np.ndarray) -> torch.Tensor:
        obs = afterstates["cells"]
        if len(self._highest) > obs.shape[1]:
            obs = np.concatenate([obs, afterstates["extras"]], axis=1)
        # On the CPU, since a GPU may round a product of matrices too coarsely for indices.
        obs = torch.from_numpy(np.minimum(obs, self._highest).astype(np.float32))
        places = torch.addmm(self._starts, obs, self._matrix).long().to(self.weights.device)
        return self.weights.gather(0, places.view(-1)).view(places.shape).sum(1)


def _runs(game: Game, length: int) -> list[np.ndarray]:
    """List the runs of `length` cells along each row, down each column, and so on."""
    axes = reversed(range(len(game.board_shape)))
    lines = [line for axis in axes for line in boards.lines_along(game.board_shape, axis)]
    return [line[at : at + length] for line in lines for at in range(len(line) - length + 1)]


def local_patterns(game: Game, layers: list[int]) -> Patterns:
    """Make a network for any game, of each short run of cells, and of each extra with every other entry."""
    longest = 3 if game.cell_values**3 <= _LARGEST_OWN_TABLE else 2
    extras = range(game.cell_count, len(game.value_counts))
    groups = [*_runs(game, min(longest, *game.board_shape)), *itertools.combinations(extras, 2)]
    groups += itertools.product(range(game.cell_count), extras)
    own = [[list(group)] for group in groups]
    return Patterns(game.value_counts, [_runs(game, 1), *filter(None, [_runs(game, 2)]), *own])


def reading_patterns(game: Game, layers: list[int]) -> Patterns:
    """Make a network of each cell, and each two and three cells in reading order, wherever they are."""
    return Patterns(np.full(game.cell_count, game.cell_values), [_runs(game, length) for length in (1, 2, 3)])
