"""The model-free network for Black To White that a duel uses, and that policies have by default."""

import math
from typing import Any, cast

import numpy as np
import torch
from torch import nn

from ....envs import boards
from ....envs.black_to_white.levels import SIZE
from ....envs.compiling import rule
from ....envs.game import Game
from ...sb3.networks.compiled import checked_entries
from ...sb3.networks.network import Heads, Network
from ...sb3.networks.parts import in_parts, share_of
from ...sb3.networks.rows import run_layers

_CHANNELS = 32


_SIDE, _WINDOWS = 2 * SIZE, SIZE - 1
# Where the filter's inputs for the filled cells and for the level start. Those for the pairs come first.
_FILLED, _LEVELS = math.comb(_SIDE, 2), math.comb(_SIDE + 1, 2)


@in_parts
@rule
def _mark(
    part: int, parts: int, obs: np.ndarray, swipes: np.ndarray, active: np.ndarray, counts: np.ndarray
) -> None:
    """List each window's like pairs and filled cells. After each swipe's windows, list the level."""
    for sample in share_of(len(obs), part, parts):
        cells, row = obs[sample], np.int64(sample) * len(swipes) * (_WINDOWS + 1)
        for windows in swipes:
            for window in windows:
                found, count, pair = active[row], np.uint64(0), 0
                for first in range(_SIDE):
                    pattern = cells[window[first]]
                    if pattern:
                        for second in range(first + 1, _SIDE):
                            found[count] = pair + second - first - 1
                            count += np.uint64(cells[window[second]] == pattern)
                        found[count] = _FILLED + first
                        count += np.uint64(1)
                    pair += _SIDE - first - 1
                counts[row], row = count, row + 1
            active[row, 0], counts[row], row = _LEVELS + cells[-1], 1, row + 1


class LinePairs(Network):
    """Runs one filter over each two neighbouring lines, as seen from the wall that a swipe points at.

    The patterns are interchangeable, so the network sees only which cells are filled and which are alike. The
    four swipes share all their weights.
    """

    default_layers = [32]  # noqa: RUF012

    def __init__(self, game: Game, space: Any, layers: list[int]) -> None:
        super().__init__(game, space, layers)
        lines = np.array(boards.lines(game.board_shape))
        self._swipes = np.concatenate([lines[:, :-1], lines[:, 1:]], axis=2).astype(np.uint8)
        self._counts, levels = game.value_counts.astype(np.int64), int(game.value_counts[-1])
        self.filter = nn.Linear(_LEVELS, _CHANNELS)
        self.heads = Heads(_CHANNELS * _WINDOWS + levels, layers, 1, rectify=True)
        self.level_marks = self.constant(np.eye(_CHANNELS, levels, dtype=np.float32))
        # The heads' weights list each channel's windows together, and the filter each window's channels.
        by_window = np.arange(_CHANNELS * _WINDOWS).reshape(_CHANNELS, -1).T
        self.columns = self.constant([*by_window.flat, *by_window.size + np.arange(_CHANNELS) % levels])

    def _find(self, obs: torch.Tensor, parts: int) -> tuple[np.ndarray, np.ndarray]:
        rows = obs.shape[0] * self.actions * (_WINDOWS + 1)
        found = np.empty((rows, _LEVELS), np.uint32), np.empty(rows, np.uint32)
        _mark(parts, checked_entries(obs, self._counts), self._swipes, *found)
        return found

    def forward(self, obs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        # The level passes through the filter as one more window, which saves copying the filter's outputs.
        bias, first = self.filter.bias, cast(nn.Linear, self.heads[0])
        weight = torch.cat([self.filter.weight, self.level_marks - bias[:, None]], dim=1)
        found = run_layers(obs, self._find, (weight, bias))
        scores, values = self.heads(
            found.view(-1, (_WINDOWS + 1) * _CHANNELS), first.weight.index_select(1, self.columns)
        )
        return scores.view(-1, self.actions), values.view(-1, self.actions).mean(1)
