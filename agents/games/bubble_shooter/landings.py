"""A model-free network for long runs of Bubble Shooter, which looks around the cell where each aim lands."""

from functools import cache
from typing import Any

import numpy as np
import torch

from ....envs.bubble_shooter import field
from ....envs.bubble_shooter.field import CELLS, COLUMNS, ROWS
from ....envs.bubble_shooter.levels import FOULS_PER_ROW, LEVELS
from ....envs.bubble_shooter.rules import FOULS, LEVEL, LOADED, NEXT, STAGGER
from ....envs.compiling import rule
from ....envs.compiling.intrinsics import stack_record
from ....envs.game import Game
from ....envs.state.records import record_type
from ...features import number_facts
from ...sb3.networks.compiled import checked_entries
from ...sb3.networks.network import Heads, Network
from ...sb3.networks.parts import in_parts, parts_for, share_of
from ...sb3.networks.rows import run_layers

_EMPTY, _LOADED, _NEXT, _OTHER, _WALL, _CEILING, _KINDS = range(7)
# Three more cells stand for all that lies beyond the walls, above the ceiling and below the last row.
_BESIDE, _ABOVE, _BELOW = range(CELLS, CELLS + 3)
_SIDES, _NEARBY, _FOULS, _COUNTS = 6, 18, FOULS_PER_ROW + 1, 32
# Where each kind of input starts. All but the last two describe the whole board.
(_DANGER, _LEVEL, _BUBBLES, _LIKE_LOADED, _REPEATS, _ROW, _AROUND), _INPUTS = number_facts(
    (ROWS + 1) * _FOULS, len(LEVELS), _COUNTS, _COUNTS, 2, ROWS, _NEARBY * _KINDS
)
_BOARD_FACTS, _SHAPES = 5, 3**_SIDES
_SCRATCH = record_type([("kinds", "u1", (_BELOW + 1,)), ("slots", "u1", (CELLS,))])


def _nearby_cells() -> np.ndarray:
    """For each stagger and cell, list the six neighbours and then the twelve cells around those."""
    steps = [(down, half) for down in range(-2, 3) for half in range(-4 + abs(down), 5 - abs(down), 2)]
    # A step is in rows down, and in half bubbles to the right.
    down, half = np.array(sorted(steps, key=lambda step: 3 * step[0] ** 2 + step[1] ** 2)[1:]).T
    stagger, row, column = np.indices((2, ROWS, COLUMNS)).reshape(3, 2, CELLS, 1)
    row, column = row + down, (2 * column + (row + stagger) % 2 + half) // 2
    outside = [row < 0, (column < 0) | (column >= COLUMNS), row >= ROWS]
    return np.select(outside, [_ABOVE, _BESIDE, _BELOW], row * COLUMNS + column).astype(np.uint8)


@rule
def _shoot_at_each_cell(
    cells: np.ndarray, aims: np.ndarray, neighbours: np.ndarray, heights: np.ndarray, rests: np.ndarray
) -> None:
    """Shoot each aim at a field with one bubble, in each cell in turn and then in none."""
    for stagger, aim, cell in np.ndindex(heights.shape):
        cells[cell] = 1
        x, y = field.fly(cells, stagger, ROWS, aims[aim], None)
        heights[stagger, aim, cell] = y
        rests[stagger, aim, cell] = field.landing_cell(cells, neighbours[stagger], stagger, x, y)
        cells[cell] = 0


@cache
def _paths(aims: int) -> np.ndarray:
    """For each stagger and aim, list each cell that a shot passes, and where a bubble there would stop it.

    Each list ends with the ceiling.
    """
    heights, rests = np.empty((2, aims, CELLS + 1)), np.empty((2, aims, CELLS + 1), np.uint8)
    empty = np.zeros(CELLS + 1, np.uint8)
    _shoot_at_each_cell(empty, np.linspace(-1, 1, aims), field.neighbour_table(), heights, rests)
    is_passed, order = heights > heights[..., -1:], np.argsort(-heights, kind="stable")
    passed = np.where(is_passed, np.arange(CELLS + 1), _ABOVE)
    paths = np.stack([passed, np.where(is_passed, rests, rests[..., -1:])], axis=3)
    return np.take_along_axis(paths, order[..., None], 2)[:, :, : is_passed.sum(2).max() + 1].astype(np.uint8)


@rule
def _mark_board(entries: np.ndarray, nearby: np.ndarray, scratch: Any, active: np.ndarray) -> int:
    """Note each cell's kind. List the whole board's facts, and then which neighbours each bubble has."""
    loaded, coming, count, like_loaded, depth = entries[CELLS + LOADED], entries[CELLS + NEXT], 0, 0, 0
    kinds = scratch.kinds
    kinds[_BESIDE], kinds[_ABOVE], kinds[_BELOW] = _WALL, _CEILING, _EMPTY
    for cell in range(CELLS):
        colour, shape = entries[cell], 0
        kinds[cell] = _LOADED if colour == loaded else _NEXT if colour == coming else _OTHER * (colour != 0)
        if colour:
            for side in range(_SIDES):
                other = nearby[cell, side]
                held = entries[min(other, CELLS)] * (other < CELLS)
                shape = shape * 3 + ((held != 0) | (other == _ABOVE)) + (held == colour)
            active[_BOARD_FACTS + count] = _ROW + shape
            count, like_loaded, depth = count + 1, like_loaded + (colour == loaded), cell // COLUMNS + 1
    active[0], active[1] = _DANGER + depth * _FOULS + entries[CELLS + FOULS], _LEVEL + entries[CELLS + LEVEL]
    active[2], active[3] = (
        _BUBBLES + min(count // 4, _COUNTS - 1),
        _LIKE_LOADED + min(like_loaded, _COUNTS - 1),
    )
    active[4] = _REPEATS + (loaded == coming)
    return _BOARD_FACTS + count


@in_parts
@rule
def _survey(part: int, parts: int, obs: np.ndarray, tables: Any, board: Any, landings: Any) -> None:
    """List each board's inputs, and those of each cell that some aim lands in."""
    (all_nearby, all_paths), (board_active, board_counts), (active, shares, slots) = tables, board, landings
    scratch = stack_record(_SCRATCH)
    for sample in share_of(len(obs), part, parts):
        stagger, facts, found = obs[sample, CELLS + STAGGER], board_active[sample], 0
        nearby, paths, kinds = all_nearby[stagger], all_paths[stagger], scratch.kinds
        board_counts[sample] = _mark_board(obs[sample], nearby, scratch, facts)
        scratch.slots[:] = 0
        for aim in range(len(paths)):
            along = np.uint64(0)
            while not kinds[paths[aim, along, 0]]:
                along += np.uint64(1)
            cell = paths[aim, along, 1]
            if not scratch.slots[cell]:
                own, found = active[sample, found], found + 1
                for fact in range(_BOARD_FACTS):
                    own[fact] = facts[fact]
                for place in range(_NEARBY):
                    own[_BOARD_FACTS + place] = _AROUND + place * _KINDS + kinds[nearby[cell, place]]
                own[-1], scratch.slots[cell] = _ROW + cell // COLUMNS, found
            slots[sample, aim] = slot = scratch.slots[cell] - 1
            shares[sample, slot] += 1


class Landings(Network):
    """Scores each cell that an aim lands in, from the two rings of cells around it.

    The network is given where each aim lands, from a fixed table of the field's geometry. It is not told
    what pops or drops. It sees a colour only as the loaded one, the next one or another.
    """

    default_layers = [64, 32]  # noqa: RUF012

    def __init__(self, game: Game, space: Any, layers: list[int]) -> None:
        super().__init__(game, space, layers)
        self._counts, self._tables = (
            game.value_counts.astype(np.int64),
            (_nearby_cells(), _paths(self.actions)),
        )
        self.actor, self.critic = Heads(_INPUTS, layers, 0), Heads(_ROW + _SHAPES, layers[-1:], 0)

    def forward(self, obs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        entries, aims = checked_entries(obs, self._counts), (len(obs), self.actions)
        board = np.empty((len(obs), _BOARD_FACTS + CELLS), np.uint32), np.empty(len(obs), np.uint32)
        active = np.empty((*aims, _BOARD_FACTS + _NEARBY + 1), np.uint32)
        shares, slots = np.zeros(aims, np.float32), np.empty(aims, np.int64)
        _survey(parts_for(len(obs)), entries, self._tables, board, (active, shares, slots))
        used = np.flatnonzero(shares)
        listed = active.reshape(shares.size, -1).take(used, 0), np.full(len(used), active.shape[2], np.uint32)
        scores = run_layers(obs, lambda *_: listed, [*self.actor.parameters()])[:, 0]
        values = run_layers(obs, lambda *_: board, [*self.critic.parameters()])[:, 0]
        # The aims at one cell share its probability.
        scores = scores - torch.from_numpy(np.log(shares.take(used))).to(scores)
        slots += np.searchsorted(used, np.arange(len(obs)) * self.actions)[:, None]
        return scores.index_select(0, torch.from_numpy(slots.ravel()).to(scores.device)).view(aims), values
