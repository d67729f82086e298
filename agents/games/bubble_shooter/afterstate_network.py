"""Bubble Shooter's network for `afterstate`."""

import numpy as np
import torch
from torch import nn

from ....envs.bubble_shooter.field import COLUMNS, ROWS, neighbour_table
from ....envs.bubble_shooter.rules import FOULS, LEVEL, NEXT, SHOTS_GAUGE, STAGGER
from ....envs.compiling import from_python, rule
from ....envs.game import Game
from ...sb3.networks.value_layers import dense_layers, run_layers

_NEIGHBOURS = neighbour_table()
_PILE_FACTS = 12


@from_python
@rule
def _count_pile(afterstates: np.ndarray, facts: np.ndarray) -> None:
    for index in range(len(afterstates)):
        state, row = afterstates[index], facts[index]
        cells, neighbours, colours = state.cells, _NEIGHBOURS[state.extras[STAGGER]], 0
        for cell in range(min(state.depth + 1, ROWS) * COLUMNS):
            if cells[cell]:
                alike, exposed = 0, False
                for side in range(6):
                    other = neighbours[cell, side]
                    alike += (other != cell) & (cells[other] == cells[cell])
                    exposed |= cells[other] == 0
                row[min(alike, 2)] += 0.1
                row[3] += 0.1 * (exposed and not alike)
                row[4] += 0.1 * (exposed and alike > 0)
                row[5] += 0.1 * (exposed and alike > 0 and cells[cell] == state.extras[NEXT])
                row[6] += 0.1 * (cell // COLUMNS / 10) ** 4
                row[7] = cell // COLUMNS / 7
                colours |= 1 << cells[cell]
        for colour in range(1, 7):
            row[8] += (colours >> colour & 1) / 3
        row[9], row[10], row[11] = (
            state.extras[FOULS] / 3,
            state.extras[LEVEL] / 4,
            state.extras[SHOTS_GAUGE] / 8,
        )


class Pile(nn.Module):
    """Values a board by counts of bubbles: lone, paired, clumped, exposed, low, and of the next colour."""

    def __init__(self, game: Game, layers: list[int]) -> None:
        super().__init__()
        self.layers = dense_layers(_PILE_FACTS, *layers)

    def forward(self, afterstates: np.ndarray) -> torch.Tensor:
        # Neighbouring aims mostly land in the same cell, so each run of like afterstates is counted once.
        visible = np.concatenate([afterstates["cells"], afterstates["extras"]], axis=1)
        rows = visible.view(f"V{visible.shape[1]}")[:, 0]
        fresh = np.append(True, rows[1:] != rows[:-1])
        facts = np.zeros((np.count_nonzero(fresh), _PILE_FACTS), np.float32)
        _count_pile(afterstates[fresh], facts)
        values = run_layers(self.layers, facts)
        return values.gather(0, torch.from_numpy(fresh.cumsum() - 1).to(values.device))
