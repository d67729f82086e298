"""A match's network for `afterstate`, made from the one-player game's."""

import numpy as np
import torch
from torch import nn


class Seats(nn.Module):
    """Values a match for the player who moved: the value of their board, less that of their opponent's."""

    def __init__(self, roles: list[nn.Module]) -> None:
        """Take one network for both seats, or one for each."""
        super().__init__()
        self.roles = nn.ModuleList(roles)

    def forward(self, afterstates: np.ndarray) -> torch.Tensor:
        boards = afterstates["boards"]
        values = [role(boards[:, 0]) for role in self.roles]
        first_seat = torch.from_numpy(afterstates["turn"] == 0).to(values[0].device)
        if boards.shape[1] == 1:
            return torch.where(first_seat, values[0], values[-1])
        lead = values[0] - self.roles[0](boards[:, 1])
        return torch.where(first_seat, lead, -lead)
