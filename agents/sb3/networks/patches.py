"""The network for pixels."""

from typing import Any

import torch
from stable_baselines3.common.preprocessing import is_image_space_channels_first
from torch import nn

from ....envs.game import Game
from .network import Heads, Network

_PATCHES_ACROSS = 8
_PATCH_CHANNELS, _BLOCK_CHANNELS = 16, 32


def _in_squares(pictures: torch.Tensor, across: int) -> torch.Tensor:
    """Cut channels-last pictures into `across` × `across` squares, and flatten each square."""
    batch, side = len(pictures), pictures.shape[1] // across
    squares = pictures.reshape(batch, across, side, across, -1).transpose(2, 3)
    return squares.reshape(batch, across, across, -1)


class Patches(Network):
    """Two convolutions whose windows do not overlap, which makes each one product of matrices."""

    default_layers = [128, 64]  # noqa: RUF012

    def __init__(self, game: Game, space: Any, layers: list[int]) -> None:
        super().__init__(game, space, layers)
        self._channels_first = is_image_space_channels_first(space)
        side, channels = space.shape[1], min(space.shape)
        self._padding = -side % _PATCHES_ACROSS
        self.patch = nn.Linear(((side + self._padding) // _PATCHES_ACROSS) ** 2 * channels, _PATCH_CHANNELS)
        self.block = nn.Linear(4 * _PATCH_CHANNELS, _BLOCK_CHANNELS)
        self.heads = Heads(_PATCHES_ACROSS**2 // 4 * _BLOCK_CHANNELS, layers, self.actions)

    def forward(self, pictures: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        pictures = pictures.permute(0, 2, 3, 1) if self._channels_first else pictures
        if self._padding:
            pictures = nn.functional.pad(pictures, (0, 0, 0, self._padding, 0, self._padding))
        # A patch's contrast counts for more than its colour. That is cheaper to do to the weights.
        weights = self.patch.weight.view(_PATCH_CHANNELS, -1, pictures.shape[-1])
        weights = (weights - 0.95 * weights.mean(1, keepdim=True)).flatten(1) / 64
        patches = nn.functional.linear(
            _in_squares(pictures, _PATCHES_ACROSS).float(), weights, self.patch.bias
        )
        return self.heads(self.block(_in_squares(patches.relu_(), _PATCHES_ACROSS // 2)).relu_().flatten(1))
