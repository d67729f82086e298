"""The model-free network that `train` gives Black To White."""

from typing import Any

import numpy as np
import torch
from torch import nn

from ....envs import boards
from ....envs.black_to_white.levels import LEVELS, PATTERNS, SIZE
from ....envs.compiling import rule
from ....envs.compiling.intrinsics import lowest_bit, stack_record
from ....envs.game import Game
from ....envs.state.records import record_type
from ...sb3.networks.compiled import checked_entries
from ...sb3.networks.network import Heads, Network, mean_under
from ...sb3.networks.parts import in_parts, share_of
from ...sb3.networks.rows import run_layers

_CELLS, _LEVEL_COUNT = SIZE * SIZE, len(LEVELS)
# Two like tiles are a pair if they are fewer than this many lines apart.
_REACH = 4
# A tile's footing is which cells are filled from the wall up to the tile, read as bits, less one.
_FOOTINGS = 2**SIZE - 1
# Where the inputs for a line's gaps, and for its distance from the side with the level, start.
_GAPS = _REACH * _FOOTINGS**2
_PLACES = _GAPS + 2**SIZE
_INPUTS = _PLACES + (SIZE + 1) // 2 * _LEVEL_COUNT
_ATTENTION_GAIN = _SHARPNESS = 3.0
_SCRATCH = record_type(
    [("cells_of", "i8", (len(PATTERNS) + 1,)), ("lines", "u1", (4, _CELLS)), ("footings", "u1", (4, _CELLS))]
)


@rule
def _mark_lines(cells: np.ndarray, swipes: np.ndarray, scratch: Any, active: Any, counts: Any) -> None:
    """Begin each line's list with its gaps and its place, and note each cell's line and footing."""
    for swipe in range(len(swipes)):
        for line in range(SIZE):
            filled, row = 0, swipe * SIZE + line
            for place in range(SIZE):
                cell = swipes[swipe, line, place]
                filled |= (cells[cell] > 0) << place
                scratch.lines[swipe, cell], scratch.footings[swipe, cell] = row, filled - 1
            active[row, 0], counts[row] = _GAPS + filled, 2
            active[row, 1] = _PLACES + min(line, SIZE - 1 - line) * _LEVEL_COUNT + cells[_CELLS]


@rule
def _mark_pair(first: int, second: int, scratch: Any, active: Any, counts: Any) -> None:
    """List two like tiles in the line of each, as every swipe sees them."""
    for swipe in range(len(scratch.lines)):
        rows = scratch.lines[swipe, first], scratch.lines[swipe, second]
        footings = scratch.footings[swipe, first], scratch.footings[swipe, second]
        apart = abs(np.int64(rows[0]) - np.int64(rows[1]))
        for own in range(2):
            row = rows[own]
            active[row, counts[row]] = (apart * _FOOTINGS + footings[own]) * _FOOTINGS + footings[1 - own]
            # Within one line, only the tile that is nearer to the wall lists the pair.
            counts[row] += (apart < _REACH) & ((apart > 0) | (footings[own] < footings[1 - own]))


@in_parts
@rule
def _mark(
    part: int, parts: int, obs: np.ndarray, swipes: np.ndarray, active: np.ndarray, counts: np.ndarray
) -> None:
    scratch = stack_record(_SCRATCH)
    for sample in share_of(len(obs), part, parts):
        cells, lists = obs[sample], (active[sample], counts[sample])
        _mark_lines(cells, swipes, scratch, *lists)
        scratch.cells_of[:] = 0
        for cell in range(_CELLS):
            others = scratch.cells_of[cells[cell]] if cells[cell] else 0
            scratch.cells_of[cells[cell]] |= 1 << cell
            while others:
                _mark_pair(cell, lowest_bit(others), scratch, *lists)
                others &= others - 1


class LikePairs(Network):
    """Reads each two tiles of one pattern, by how many lines apart they are and what lies under each.

    "Under" means toward the wall that a swipe points at, and the four swipes share all their weights. The
    network is not told where a tile falls or what matches. It learns attention from what lies under a tile
    to a few slots, and weights for each two slots. It values each swipe, and adds that value to the logit.
    The first of `layers` is the number of channels for each line, and any others read all the lines.
    """

    default_layers = [32]  # noqa: RUF012

    def __init__(self, game: Game, space: Any, layers: list[int]) -> None:
        super().__init__(game, space, layers)
        self._swipes = np.array(boards.lines(game.board_shape), np.uint8)
        self._counts = game.value_counts.astype(np.int64)
        channels, *dense = layers
        self.slots = nn.Parameter(torch.zeros(_FOOTINGS, SIZE))
        self.by_slots = nn.Parameter(torch.randn(channels, _REACH, SIZE, SIZE) / 10)
        self.by_offset = nn.Parameter(torch.zeros(channels, _REACH, 2 * SIZE - 1))
        self.by_line = nn.Parameter(torch.randn(channels, _INPUTS - _GAPS) / 10)
        self.by_tiles = nn.Parameter(torch.zeros(channels, SIZE + 1))
        self.bias = nn.Parameter(torch.full([channels], 0.1))
        self.offsets = self.constant(np.subtract.outer(range(SIZE), range(SIZE)) + SIZE - 1)
        self.tiles = self.constant([*map(int.bit_count, range(2**SIZE)), *[0] * (_INPUTS - _PLACES)])
        self.heads = Heads(SIZE * channels, dense, 1, rectify=True)
        self.log_sharpness = nn.Parameter(torch.zeros(()))

    def _find(self, obs: torch.Tensor, parts: int) -> tuple[np.ndarray, np.ndarray]:
        rows = (obs.shape[0], self.actions * SIZE)
        # Even if all tiles are alike, a line lists each of its own with fewer than all the others.
        active, counts = np.empty((*rows, SIZE * _CELLS), np.uint32), np.empty(rows, np.uint32)
        _mark(parts, checked_entries(obs, self._counts), self._swipes, active, counts)
        return active.reshape(counts.size, -1), counts.ravel()

    def _scores_and_values(self, obs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        slots = (self.slots * _ATTENTION_GAIN).softmax(1)
        slot_pairs = (slots.T[:, None, :, None] * slots.T[:, None]).reshape(SIZE**2, _FOOTINGS**2)
        pairs = (self.by_slots + self.by_offset[..., self.offsets]).flatten(2) @ slot_pairs
        weight = torch.cat([pairs.flatten(1), self.by_line + self.by_tiles[:, self.tiles]], dim=1)
        lines = run_layers(obs, self._find, (weight, self.bias))
        scores, values = self.heads(lines.view(-1, SIZE * len(weight)))
        return scores.view(-1, self.actions), values.view(-1, self.actions)

    def action_values(self, obs: torch.Tensor) -> torch.Tensor:
        return self._scores_and_values(obs)[1]

    def forward(self, obs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        scores, action_values = self._scores_and_values(obs)
        logits = scores + action_values.detach() * (_SHARPNESS * self.log_sharpness.exp())
        return logits, mean_under(logits, action_values)
