"""The model-free networks for Words."""

import itertools
from typing import Any

import numpy as np
import torch
from torch import nn

from ....envs import boards
from ....envs.compiling import rule
from ....envs.compiling.intrinsics import lowest_bit
from ....envs.game import Game
from ...sb3.networks.compiled import Given, checked_entries, sum_of_products
from ...sb3.networks.network import Heads, Network, mean_under

_LINE_CHANNELS = 8
# These parts must move further than dense weights do, at the same learning rate.
_WORTH_GAIN, _ATTENTION_GAIN = 2.0, 3.0
_BIGRAM_RANK, _SHARPNESS = 4, 10.0

_UP, _RIGHT, _DOWN, _LEFT, _SWIPES = range(5)


@rule
def _filled(cells: Any, line: np.ndarray) -> int:
    """Return a line's filled cells as bits."""
    bits = 0
    for place in range(len(line)):
        bits |= (cells[line[place]] > 0) << place
    return bits


@sum_of_products
@rule
def _read_board(given: Given, sample: int, add: Any, tape: Any) -> None:
    """Add up each swipe's worth, then each line's channels, then the share of each letter."""
    obs, lines, triples, starts, letters = given
    cells, size, (links, along, layouts, share) = obs[sample], lines.shape[1], starts
    side, alphabet = size << size, letters - 1
    for axis in range(2):
        backward, forward = (_UP, _DOWN) if axis else (_LEFT, _RIGHT)
        before = middle = 0
        for number in range(size):
            line = lines[axis, number]
            filled = _filled(cells, line)
            for channel in range(_LINE_CHANNELS):
                output = _SWIPES + (axis * size + number) * _LINE_CHANNELS + channel
                add(tape, output, (layouts + filled * _LINE_CHANNELS + channel,))
            for triple in range(len(triples)):
                a, b, c = (
                    cells[line[triples[triple, 0]]],
                    cells[line[triples[triple, 1]]],
                    cells[line[triples[triple, 2]]],
                )
                if (a > 0) & (b > 0) & (c > 0):
                    factors = (
                        ((a - 1) * alphabet + b - 1) * alphabet + c - 1,
                        along + (triple << size) + filled,
                    )
                    add(tape, backward, factors)
                    add(tape, forward, factors)
            # Three letters across this line and the two before it.
            firsts = before
            while firsts:
                i, firsts, seconds = lowest_bit(firsts), firsts & firsts - 1, middle
                while seconds:
                    j, seconds, thirds = lowest_bit(seconds), seconds & seconds - 1, filled
                    a, b = cells[lines[axis, number - 2, i]], cells[lines[axis, number - 1, j]]
                    link = links + (before * size + i) * side + middle * size + j
                    while thirds:
                        k, thirds = lowest_bit(thirds), thirds & thirds - 1
                        worth = ((a - 1) * alphabet + b - 1) * alphabet + cells[line[k]] - 1
                        onward = links + (middle * size + j) * side + filled * size + k
                        add(tape, backward, (worth, link, onward))
                        add(tape, forward, (worth, link + side * side, onward + side * side))
            before, middle = middle, filled
    for letter in cells:
        add(tape, _SWIPES + 2 * size * _LINE_CHANNELS + letter, (share,))


@sum_of_products
@rule
def _read_pairs(given: Given, sample: int, add: Any, tape: Any) -> None:
    """Add up each swipe's worth of two letters, along a line or across two lines."""
    obs, lines, (links, along), letters = given
    cells, size = obs[sample], lines.shape[1]
    side = size << size
    for axis in range(2):
        backward, forward = (_UP, _DOWN) if axis else (_LEFT, _RIGHT)
        before = 0
        for number in range(size):
            line = lines[axis, number]
            seconds = filled = _filled(cells, line)
            while seconds:
                j, seconds = lowest_bit(seconds), seconds & seconds - 1
                second, firsts = cells[line[j]] - letters, filled & (1 << j) - 1
                while firsts:
                    i, firsts = lowest_bit(firsts), firsts & firsts - 1
                    factors = (
                        cells[line[i]] * (letters - 1) + second,
                        along + (i * size + j << size) + filled,
                    )
                    add(tape, backward, factors)
                    add(tape, forward, factors)
                firsts = before
                while firsts:
                    i, firsts = lowest_bit(firsts), firsts & firsts - 1
                    worth = cells[lines[axis, number - 1, i]] * (letters - 1) + second
                    link = links + (before * size + i) * side + filled * size + j
                    add(tape, backward, (worth, link))
                    add(tape, forward, (worth, link + side * side))
            before = filled


def _joined(tables: tuple[torch.Tensor, ...]) -> tuple[tuple[int, ...], torch.Tensor]:
    """Return where each table after the first starts, and all the tables as one flat tensor."""
    starts = tuple(itertools.accumulate(table.numel() for table in tables[:-1]))
    return starts, torch.cat([table.flatten() for table in tables])


class Trigrams(Network):
    """Learns one value for each three letters, wherever they are, along a line or across three lines.

    Which three letters count toward a swipe is learnt too, as attention that depends on where the lines have
    gaps. The network is given no word, and is not told where a swipe takes a letter.
    """

    default_layers = [32]  # noqa: RUF012

    def __init__(self, game: Game, space: Any, layers: list[int]) -> None:
        super().__init__(game, space, layers)
        size, letters = game.board_shape[0], game.cell_values
        cells, triples = boards.cell_numbers(game.board_shape), [*itertools.combinations(range(size), 3)]
        self._tables = [np.array(each, np.uint8) for each in ([cells, cells.T], triples)]
        self._counts, self._letters = game.value_counts.astype(np.int64), letters
        self._widths = [_SWIPES, 2 * size * _LINE_CHANNELS + letters]
        self.share = self.constant(np.array([1 / size], np.float32))
        self.mirrored = self.constant([int(f"{gaps:0{size}b}"[::-1], 2) for gaps in range(2**size)])
        self.worth = nn.Parameter(torch.zeros(letters - 1, letters - 1, letters - 1))
        self.pair_worth = nn.Parameter(torch.zeros(2, letters - 1, letters - 1))
        self.across = nn.Parameter(torch.eye(size).repeat(2**size, 1, 1) / _ATTENTION_GAIN)
        self.along = nn.Parameter(torch.zeros(len(triples), 2**size))
        self.lines = nn.Parameter(torch.randn(2**size, _LINE_CHANNELS) / 2)
        self.heads = Heads(self._widths[1], layers, self.actions)
        self.value_of_worth = nn.Parameter(torch.zeros(()))

    def _links(self, gain: float) -> torch.Tensor:
        """Return the attention from each cell of a line to each cell of the next, given both lines' gaps."""
        slots = (self.across * gain).softmax(2)
        slots = torch.stack([slots, slots[self.mirrored].flip(1)]).flatten(1, 2)
        return slots @ slots.mT

    def _read(self, cells: np.ndarray, links: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """Return the worth of each swipe's trigrams, and the heads' logits and values."""
        worth = self.worth + self.pair_worth[0, ..., None] + self.pair_worth[1]
        starts, tables = _joined(
            (worth, links, (self.along * _ATTENTION_GAIN).sigmoid(), self.lines, self.share)
        )
        given = (cells, *self._tables, starts, self._letters)
        worths, features = _read_board(given, tables, (len(cells), sum(self._widths))).split(self._widths, 1)
        return worths, *self.heads(features)

    def forward(self, obs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        worths, scores, values = self._read(checked_entries(obs, self._counts), self._links(_ATTENTION_GAIN))
        worths = worths * _WORTH_GAIN
        return scores + worths, values + self.value_of_worth * worths.logsumexp(1)


class Ngrams(Trigrams):
    """Adds a value for each two letters to `Trigrams`, and reads each swipe's sum as that swipe's value.

    The policy is a softmax over those values. So the letters' values are learnt from the critic's errors,
    which are far less noisy than the policy's gradient is.
    """

    def __init__(self, game: Game, space: Any, layers: list[int]) -> None:
        super().__init__(game, space, layers)
        del self.value_of_worth
        size, alphabet = game.board_shape[0], game.cell_values - 1
        self.bigrams = nn.Parameter(torch.zeros(alphabet, alphabet))
        # What is learnt of a common letter carries over to the rare ones that are like it.
        self.kinds = nn.Parameter(torch.randn(2, alphabet, _BIGRAM_RANK) / 10)
        self.pairs_along = nn.Parameter(torch.zeros(size * size, 2**size))
        self.log_sharpness = nn.Parameter(torch.zeros(()))

    def action_values(self, obs: torch.Tensor) -> torch.Tensor:
        cells, links = checked_entries(obs, self._counts), self._links(_ATTENTION_GAIN**2)
        worths, scores, values = self._read(cells, links)
        bigrams = self.bigrams + self.kinds[0] @ self.kinds[1].T
        starts, tables = _joined((bigrams, links, (self.pairs_along * _ATTENTION_GAIN).sigmoid()))
        worths = worths + _read_pairs(
            (cells, self._tables[0], starts, self._letters), tables, (len(cells), _SWIPES)
        )
        return worths / 2 + scores + values[:, None]

    def forward(self, obs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        action_values = self.action_values(obs)
        logits = action_values * (_SHARPNESS * self.log_sharpness.exp())
        return logits, mean_under(logits, action_values)
