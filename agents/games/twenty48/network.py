"""The network for games in which tiles merge."""

from typing import Any

import numpy as np
import torch

from ....envs import boards
from ....envs.game import Game
from ...sb3.networks.network import Heads, Network
from ...sb3.networks.sparse import OneHotInputs


class Relations(Network):
    """Reads each cell's value, and how it compares with each other cell in its lines.

    A board plays much the same with all its tiles doubled, so what is learnt of small tiles carries over.
    """

    default_layers = [128, 64]  # noqa: RUF012

    def __init__(self, game: Game, space: Any, layers: list[int]) -> None:
        super().__init__(game, space, layers)
        pairs = {
            (first, second)
            for lines in boards.lines(game.board_shape)
            for line in lines.tolist()
            for first in line
            for second in line
            if first < second
        }
        first, second = np.indices((game.cell_values,) * 2)
        relation = np.select([(first == second) & (first > 0), first > second], [0, 1], -1)
        self.heads = Heads(OneHotInputs(game.value_counts, sorted(pairs), relation), layers, self.actions)

    def forward(self, obs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.heads(obs)
