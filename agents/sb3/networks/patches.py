"""The network for pixels."""

from typing import Any

import numpy as np
import torch
from stable_baselines3.common.preprocessing import is_image_space_channels_first
from torch import nn

from ....envs.compiling import rule
from ....envs.compiling.intrinsics import copy_run, write_word
from ....envs.game import Game
from .network import Heads, Network
from .parts import in_parts, parts_for, share_of
from .repeats import distinct_rows, first_copy, new_tables
from .rows import runs_in_rows

_PATCHES_ACROSS = 8
_PATCH_CHANNELS, _BLOCK_CHANNELS = 16, 32
# The row and column of each patch, in the order of the 2 × 2 blocks.
_DOWN, _ACROSS = (
    np.indices((_PATCHES_ACROSS,) * 2)
    .reshape(2, -1, 2, _PATCHES_ACROSS // 2, 2)
    .swapaxes(2, 3)
    .reshape(2, -1)
)


def _in_squares(pictures: torch.Tensor, across: int) -> torch.Tensor:
    """Cut channels-last pictures into `across` × `across` squares, and flatten each square."""
    batch, side = len(pictures), pictures.shape[1] // across
    squares = pictures.reshape(batch, across, side, across, -1).transpose(2, 3)
    return squares.reshape(batch, across, across, -1)


@in_parts
@rule
def _find_distinct(
    part: int,
    parts: int,
    pictures: np.ndarray,
    slots: np.ndarray,
    found: np.ndarray,
    counts: np.ndarray,
    places: np.ndarray,
) -> None:
    """Copy each distinct patch of the part's pictures to `found`, and note each patch's row in `places`."""
    side, table, own = pictures.shape[1] // _PATCHES_ACROSS, slots[part], found[part]
    run, words, count = pictures.shape[2] // _PATCHES_ACROSS, found.shape[2] // 8, 0
    for sample in share_of(len(pictures), part, parts):
        for patch in range(_PATCHES_ACROSS**2):
            new = own[count]
            write_word(new, words - 1, 0)
            for y in range(side):
                copy_run(pictures[sample, _DOWN[patch] * side + y], _ACROSS[patch] * run, new, y * run, run)
            places[sample, patch] = row = first_copy(own, count, table)
            count += row == count
    counts[part] = count


def _distinct_patches(pictures: torch.Tensor) -> tuple[torch.Tensor, np.ndarray]:
    """Return the distinct patches, and the row of each patch among them, with each block's four together."""
    batch, side, _, channels = pictures.shape
    parts, size = parts_for(batch), (side // _PATCHES_ACROSS) ** 2 * channels
    found = np.empty((parts, -(-batch // parts) * _PATCHES_ACROSS**2, size + -size % 8), np.uint8)
    counts, places = np.empty(parts, np.int64), np.empty((batch, _PATCHES_ACROSS**2), np.int64)
    lines = pictures.contiguous().numpy().reshape(batch, side, side * channels)
    _find_distinct(parts, lines, new_tables(parts), found, counts, places)
    for part in range(1, parts):
        places[part * batch // parts :] += counts[part - 1]
    distinct = np.concatenate([own[:count, :size] for own, count in zip(found, counts, strict=True)])
    return torch.from_numpy(distinct), places


class Patches(Network):
    """Two convolutions whose windows do not overlap, which makes each one product of matrices.

    Pictures are made of sprites, so most windows repeat. On the CPU, each distinct one is filtered once.
    """

    default_layers = [128, 64]  # noqa: RUF012

    def __init__(self, game: Game, space: Any, layers: list[int]) -> None:
        super().__init__(game, space, layers)
        self._channels_first = is_image_space_channels_first(space)
        side, channels = space.shape[1], min(space.shape)
        self._padding = -side % _PATCHES_ACROSS
        self.patch = nn.Linear(((side + self._padding) // _PATCHES_ACROSS) ** 2 * channels, _PATCH_CHANNELS)
        self.block = nn.Linear(4 * _PATCH_CHANNELS, _BLOCK_CHANNELS)
        self.heads = Heads(_PATCHES_ACROSS**2 // 4 * _BLOCK_CHANNELS, layers, self.actions, rectify=True)

    def forward(self, pictures: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        pictures = pictures.permute(0, 2, 3, 1) if self._channels_first else pictures
        if self._padding:
            pictures = nn.functional.pad(pictures, (0, 0, 0, self._padding, 0, self._padding))
        # A patch's contrast counts for more than its colour. That is cheaper to do to the weights.
        weights = self.patch.weight.view(_PATCH_CHANNELS, -1, pictures.shape[-1])
        weights = (weights - 0.95 * weights.mean(1, keepdim=True)).flatten(1) / 64
        if (
            runs_in_rows(pictures, weights)
            and pictures.dtype == torch.uint8
            and pictures.shape[1] == pictures.shape[2]
        ):
            distinct, places = _distinct_patches(pictures)
            patches = nn.functional.linear(distinct.float(), weights, self.patch.bias).relu_()
            chosen, block_places = distinct_rows(places := places.reshape(-1, 4))
            patches = patches.index_select(0, torch.from_numpy(places.take(chosen, 0).ravel()))
            blocks = self.block(patches.view(len(chosen), -1)).index_select(0, block_places)
        else:
            patches = nn.functional.linear(
                _in_squares(pictures, _PATCHES_ACROSS).float(), weights, self.patch.bias
            )
            blocks = self.block(_in_squares(patches.relu_(), _PATCHES_ACROSS // 2))
        return self.heads(blocks.reshape(pictures.shape[0], -1))
