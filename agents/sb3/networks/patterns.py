"""Networks that are a sum of learnt values, one for the pattern in each small group of cells."""

import itertools
from typing import Any

import numpy as np
import torch
from torch import nn

from ....envs import boards
from ....envs.compiling import rule
from ....envs.game import Game
from .compiled import Given, sum_of_products

# Adam works on every weight at every update, so larger tables slow training down.
_LARGEST_OWN_TABLE = 4096
_MOST_WEIGHTS = 2**24
_LARGEST_GROUP, _BLOCK = 4, 16


@sum_of_products
@rule
def _pattern_sums(given: Given, block: int, add: Any, tape: Any) -> None:
    """Take a block of boards through one group at a time, which keeps that group in registers."""
    obs, groups = given
    boards = obs[np.int64(block) * _BLOCK :]
    for group in groups:
        start, a, b, c, d = group[0], group[1], group[3], group[5], group[7]
        by_b, by_c, by_d = group[4], group[6], group[8]
        for board in range(np.uint64(min(_BLOCK, len(boards)))):
            own = boards[board]
            add(tape, board, (start + own[a] + own[b] * by_b + own[c] * by_c + own[d] * by_d,))


class Patterns(nn.Module):
    def __init__(self, counts: np.ndarray, tables: list[list[Any]]) -> None:
        """Take groups of up to four of the observation's entries, each with `counts` values to tell apart.

        The groups of one table share their weights.
        """
        super().__init__()
        rows, size = [], 0
        for groups in tables:
            for group in groups:
                members = np.column_stack([group, np.cumprod([1, *counts[group][:-1]])])
                rows.append([size, *members.flat, *[0, 0] * (_LARGEST_GROUP - len(group))])
            size += int(np.prod(counts[groups[0]]))
        if size > _MOST_WEIGHTS:
            raise ValueError(f"its network would need {size:,} weights, and the limit is {_MOST_WEIGHTS:,}")
        # A group's row is where its table starts, and then each member's entry and stride.
        self._highest, self._groups = (counts - 1).astype(np.uint8), np.array(rows, np.uint32)
        self.weights = nn.Parameter(torch.zeros(size))

    def forward(self, afterstates: np.ndarray) -> torch.Tensor:
        obs = afterstates["cells"]
        if len(self._highest) > obs.shape[1]:
            obs = np.concatenate([obs, afterstates["extras"]], axis=1)
        given, blocks = (np.minimum(obs, self._highest, order="C"), self._groups), -(-len(obs) // _BLOCK)
        return _pattern_sums(given, self.weights, (blocks, _BLOCK)).view(-1)[: len(obs)]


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
