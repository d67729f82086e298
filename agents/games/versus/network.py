"""A match's model-free network, made from the one-player game's."""

from typing import Any

import torch

from ....envs.adapters.observations import make_observer
from ...profiles import profile_of
from ...sb3.networks.network import Heads, Network, OneHot


class OwnBoard(Network):
    """Chooses by the mover's board. The value also reads the scores, the queues and the cycles left."""

    default_layers = [64]  # noqa: RUF012

    def __init__(self, game: Any, space: Any, layers: list[int]) -> None:
        super().__init__(game, space, layers)
        self._entries = len(game.base.value_counts)
        self._first_tally = self._entries * game.board_count
        self.board = profile_of(game.base).network(make_observer(game.base).space())
        self.encode = OneHot(game.value_counts[self._first_tally :])
        self.heads = Heads(self.encode.width, layers, 0)

    def forward(self, obs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        scores, values = self.board(obs[:, : self._entries])
        return scores, values + self.heads(self.encode(obs[:, self._first_tally :]))[1]
