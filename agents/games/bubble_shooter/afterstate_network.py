"""Bubble Shooter's network for `afterstate`."""

from typing import Any

import numpy as np
import torch
from torch import nn

from ....envs.bubble_shooter.field import COLUMNS, ROWS, neighbour_table
from ....envs.bubble_shooter.rules import FOULS, LEVEL, NEXT, SHOTS_GAUGE, STAGGER
from ....envs.compiling import rule
from ....envs.game import Game
from ...sb3.networks.parts import in_parts, parts_for, share_of
from ...sb3.networks.repeats import distinct_rows
from ...sb3.networks.value_layers import ValueLayers

_NEIGHBOURS = neighbour_table()
_PILE_FACTS = 12
_ROW = np.arange(ROWS * COLUMNS) // COLUMNS
_LOWNESS, _DEPTH = np.array([0.1 * (_ROW / 10) ** 4, _ROW / 7], np.float32)


@in_parts
@rule
def _count_pile(part: int, parts: int, afterstates: Any, chosen: np.ndarray, facts: np.ndarray) -> None:
    for index in share_of(len(chosen), part, parts):
        state, row = afterstates[chosen[index]], facts[index]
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
                row[6] += _LOWNESS[cell]
                row[7] = _DEPTH[cell]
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
        self.layers = ValueLayers(_PILE_FACTS, layers)

    def forward(self, afterstates: np.ndarray) -> torch.Tensor:
        # Many aims land in the same cell, so each distinct afterstate is counted once.
        distinct, places = distinct_rows(afterstates := np.ascontiguousarray(afterstates))
        facts = np.zeros((len(distinct), _PILE_FACTS), np.float32)
        _count_pile(parts_for(len(facts)), afterstates, distinct, facts)
        values = self.layers(facts)
        return values.gather(0, places.to(values.device))
