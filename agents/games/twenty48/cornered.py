"""A model-free network for long runs on 2048's own board, which sees every board the same way round."""

from typing import Any

import numpy as np
import torch

from ....envs import boards
from ....envs.compiling import rule
from ....envs.compiling.intrinsics import stack_bytes
from ....envs.game import Game
from ....envs.symmetry import of_swipes
from ...features import number_facts
from ...sb3.networks.compiled import checked_entries
from ...sb3.networks.network import Heads, Network
from ...sb3.networks.parts import in_parts, parts_for, share_of
from ...sb3.networks.rows import run_layers

_SHAPE, _CELLS, _VALUES = (4, 4), 16, 16
_SYMMETRIES = boards.symmetries(_SHAPE).astype(np.uint8)
_TURNED_ACTIONS = [np.argsort(np.asarray(of_swipes(_SHAPE, cells).actions)) for cells in _SYMMETRIES]
_LINES = np.concatenate([boards.lines_along(_SHAPE, axis) for axis in range(2)]).astype(np.uint8)
_PLACES = np.indices(_SHAPE).reshape(2, -1).T
_APART = np.triu(np.abs(_PLACES[:, None] - _PLACES).sum(2))
_TOUCHING, _NEAR = (np.argwhere(np.isin(_APART, apart)).astype(np.uint8) for apart in ([1], [2, 3]))
# The difference between touching tiles is told apart up to this many doublings.
_STEPS, _LINE_SHAPES = 3, 3**4
(_TILE, _STEP, _LIKENESS, _LINE), _INPUTS = number_facts(
    _CELLS * _VALUES, len(_TOUCHING) * (2 * _STEPS + 1), len(_NEAR) * 3, len(_LINES) * _LINE_SHAPES
)
_MOST_INPUTS = _CELLS + len(_TOUCHING) + len(_NEAR) + len(_LINES)


@rule
def _best_symmetry(cells: np.ndarray) -> int:
    """A tile pulls twice as hard as the next smaller tile does, or as it would in the next cell."""
    most = best = 0
    for number in range(len(_SYMMETRIES)):
        pull = 0
        for cell in range(_CELLS):
            pull += 1 << np.int64(cells[_SYMMETRIES[number, cell]]) + _CELLS - cell
        best, most = number if pull > most else best, max(pull, most)
    return best


@rule
def _mark_board(cells: Any, active: np.ndarray) -> int:
    for cell in range(_CELLS):
        active[cell] = _TILE + cell * _VALUES + cells[cell]
    count: Any = _CELLS
    for pair in range(len(_TOUCHING)):
        first, second = np.int64(cells[_TOUCHING[pair, 0]]), np.int64(cells[_TOUCHING[pair, 1]])
        active[count] = _STEP + pair * (2 * _STEPS + 1) + max(-_STEPS, min(first - second, _STEPS)) + _STEPS
        count += first * second > 0
    for pair in range(len(_NEAR)):
        first, second = np.int64(cells[_NEAR[pair, 0]]), np.int64(cells[_NEAR[pair, 1]])
        active[count] = _LIKENESS + pair * 3 + first - second + 1
        count += (first * second > 0) & (abs(first - second) <= 1)
    for line in range(len(_LINES)):
        shape = last = 0
        for cell in _LINES[line]:
            tile = np.int64(cells[cell])
            shape, last = shape * 3 + (tile > 0) * (1 + (tile == last)), tile or last
        active[count + line] = _LINE + line * _LINE_SHAPES + shape
    return count + len(_LINES)


@in_parts
@rule
def _mark(
    part: int, parts: int, obs: np.ndarray, chosen: np.ndarray, active: np.ndarray, counts: np.ndarray
) -> None:
    turned = stack_bytes(_CELLS)
    for sample in share_of(len(obs), part, parts):
        chosen[sample] = _best_symmetry(obs[sample])
        for cell in range(_CELLS):
            turned[cell] = min(obs[sample, _SYMMETRIES[chosen[sample], cell]], _VALUES - 1)
        counts[sample] = _mark_board(turned, active[sample])


class Cornered(Network):
    """Turns and mirrors the board so that its large tiles come first in reading order, and then reads it.

    The inputs are each cell's value, the differences between nearby tiles, and each line's shape: where its
    gaps are, and which tiles equal the tile before. The network is not told how tiles slide or merge.
    """

    default_layers = [256, 64]  # noqa: RUF012

    def __init__(self, game: Game, space: Any, layers: list[int]) -> None:
        super().__init__(game, space, layers)
        self._counts, self.heads = game.value_counts.astype(np.int64), Heads(_INPUTS, layers, self.actions)
        self.turned_actions = self.constant(_TURNED_ACTIONS)

    def forward(self, obs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        cells, chosen = checked_entries(obs, self._counts), np.empty(len(obs), np.int64)
        found = np.empty((len(obs), _MOST_INPUTS), np.uint32), np.empty(len(obs), np.uint32)
        _mark(parts_for(len(obs)), cells, chosen, *found)
        outputs = run_layers(obs, lambda *_: found, [*self.heads.parameters()])
        return outputs[:, 1:].gather(1, self.turned_actions[torch.from_numpy(chosen)]), outputs[:, 0]
