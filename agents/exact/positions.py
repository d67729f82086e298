"""A merging game's positions as integer keys, and its own rules applied to arrays of them.

Mirrored and turned boards share a key. Keys are spread evenly, so a sorted array of them is its own index.
A move keeps the weight of a board's tiles and a new tile adds to it, so positions fall into layers by weight.
"""

import math
from typing import Any

import numpy as np

from ...envs import boards, sliding
from ...envs.compiling import from_python, rule
from ...envs.compiling.engine import engine_for
from ...envs.compiling.intrinsics import as_constants, constant
from ...envs.game import Game
from ...envs.merging import MergeGame
from ...envs.state.records import Record, pack

MOST_POSITIONS = 2 * 10**9
"""The limit on `Positions.estimate`. Within it, a board's cells always fit the bits of a key."""
ILLEGAL = -1
"""The key after an illegal move."""
_KEYS = 2**62
_SPREAD = 0x1E3779B97F4A7C15
_GATHER = pow(_SPREAD, -1, _KEYS)


@rule
def _key_of(state: Record, coding: Record) -> int:
    shifts, least = constant(coding, "shifts"), _KEYS
    for symmetry in range(len(shifts)):
        packed = 0
        for cell in range(len(state.cells)):
            packed |= np.int64(state.cells[cell]) << shifts[symmetry, cell]
        least = min(least, packed)
    return least * _SPREAD & _KEYS - 1  # pyright: ignore[reportReturnType]


@rule
def _lay(state: Record, coding: Record, key: int) -> None:
    packed, bits = key * _GATHER & _KEYS - 1, constant(coding, "shifts")[0, 1]
    for cell in range(len(state.cells)):
        state.cells[cell] = packed >> cell * bits & (1 << bits) - 1


@rule
def _move_each(
    rules: Any,
    tables: np.ndarray,
    codings: np.ndarray,
    states: np.ndarray,
    keys: np.ndarray,
    afters: np.ndarray,
    points: np.ndarray,
) -> None:
    """Try every action in each position of `keys`, or with no keys, in each of `states` but the first."""
    for row in range(len(afters)):
        state = states[1 if len(keys) else 1 + row]
        if len(keys):
            _lay(state, codings[0], keys[row])
        rules.conclude(rules, state, tables[0])
        for action in range(len(state.legal)):
            points[row, action] = rules.try_action(rules, state, tables[0], action, states, 0)
            afters[row, action] = _key_of(states[0], codings[0]) if state.legal[action] else ILLEGAL


@rule
def _spawn_each(
    codings: np.ndarray,
    states: np.ndarray,
    keys: np.ndarray,
    tile: int,
    outcomes: np.ndarray,
    counts: np.ndarray,
) -> int:
    state, made = states[0], 0
    for row in range(len(keys)):
        _lay(state, codings[0], keys[row])
        counts[row] = sliding.count_empty(state)
        for nth in range(counts[row]):
            cell = sliding.nth_empty(state, nth)
            state.cells[cell] = tile
            outcomes[made] = _key_of(state, codings[0])
            state.cells[cell] = 0
            made += 1
    return made


@rule
def _look_up_each(
    keys: np.ndarray, values: np.ndarray, spans: np.ndarray, wanted: np.ndarray, found: np.ndarray
) -> None:
    for row in range(len(wanted)):
        first, last = spans[row, 0], spans[row, 1] - 1
        density = (last - first + 1) / _KEYS
        for column in range(wanted.shape[1]):
            key = wanted[row, column]
            if key == ILLEGAL or last < first:
                found[row, column] = -np.inf if key == ILLEGAL else np.nan
                continue
            at, there = first, 0
            for _ in range(4):  # Each guess takes the error to about its square root.
                at = min(max(at + round((key - there) * density), first), last)
                there = keys[at]
            while at < last and keys[at] < key:
                at += 1
            while at > first and keys[at] > key:
                at -= 1
            found[row, column] = values[at] if keys[at] == key else np.nan


_look_up = from_python(_look_up_each)


def look_up(keys: np.ndarray, values: np.ndarray, wanted: np.ndarray, spans: Any = None) -> np.ndarray:
    """Return each wanted key's value: minus infinity for `ILLEGAL`, and NaN for a key that is missing.

    `keys` must be sorted, or else `spans` gives the start and stop of a sorted stretch for each row of
    `wanted`.
    """
    spans = np.array([[0, len(keys)]]) if spans is None else spans
    found = np.empty(wanted.shape)
    if wanted.size:
        _look_up(keys, values, spans, wanted.reshape(len(spans), -1), found.reshape(len(spans), -1))
    return found


def _tile_weights(game: MergeGame, spawned: list[int]) -> dict[int, int]:
    """Return the weight of each tile that the board has room to make."""
    merged, last_tile = game.tables["merged"][0], game.tables["last_tile"][0]
    weights, cells_needed = {tile: game.numbers[tile] for tile in spawned}, dict.fromkeys(spawned, 1)
    made: dict[int, int] = {}
    for first, second in sorted(np.argwhere(np.triu(merged)).tolist(), key=lambda pair: merged[*pair]):
        if (tile := int(merged[first, second])) <= second:
            raise ValueError(f"{game.title} cannot be solved, as a merge may give no larger tile")
        if first not in weights or second not in weights or second >= last_tile:
            continue
        fewer, more = sorted((cells_needed[first], cells_needed[second]))
        if (needed := max(more, fewer + 1)) > game.cell_count:
            continue
        cells_needed[tile] = min(cells_needed.get(tile, needed), needed)
        weights[tile] = weights[first] + weights[second]
        if made.setdefault(tile, weights[tile]) != weights[tile]:
            raise ValueError(
                f"{game.title} cannot be solved, as its merges keep no sum: {game.label(tile)} can be made "
                "of more than one total of new tiles"
            )
    return weights


class Positions:
    def __init__(self, game: Game) -> None:
        if not isinstance(game, MergeGame) or game.rules != MergeGame.rules or game.extras:
            raise ValueError(
                f"{game.title} cannot be solved: only a MergeGame with no compiled rules of its own can"
            )
        self.game, probs = game, sliding.spawn_probs(game.tables, game.cell_values)
        self.spawn_probs = {tile: float(probs[tile]) for tile in np.flatnonzero(probs).tolist()}
        weights, symmetries = _tile_weights(game, [*self.spawn_probs]), boards.symmetries(game.board_shape)
        self.highest_tile, bits = max(weights), max(weights).bit_length()
        self.estimate = (len(weights) + 1) ** game.cell_count / len(symmetries)
        """The number of positions if any cell could hold any tile. It is up to ten times too many."""
        if self.estimate > MOST_POSITIONS or 2 ** (bits * game.cell_count) > _KEYS:
            raise ValueError(
                f"{game.title} on {boards.spelt(game.board_shape)} is too large to solve: it has an "
                f"estimated {self.estimate:.1e} positions, of some 10 bytes each, and the limit is "
                f"{MOST_POSITIONS:.0e}. Choose a smaller board, such as shape=2x3"
            )
        unit = math.gcd(*weights.values())
        self.weights = np.array([weights.get(tile, 0) // unit for tile in range(game.cell_values)])
        self._codings = pack(**as_constants(shifts=symmetries * bits), unused=0)
        # An engine binds a kernel once for each value of `bits`, which is part of the type of the codings.
        self._move, self._spawn = engine_for(game).bind(_move_each, bits=bits), from_python(_spawn_each)

    def _moved(self, states: np.ndarray, keys: np.ndarray, rows: int) -> tuple[np.ndarray, np.ndarray]:
        afters, points = np.empty((2, rows, len(self.game.action_names)), np.int64)
        self._move(self.game.tables, self._codings, states, keys, afters, points)
        return afters, points

    def move(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the afterstate's key and the points, for each position and action."""
        return self._moved(self._spare_states(2), keys, len(keys))

    def move_boards(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Do as `move` does, but with the actions of these very boards, and not of their mirror images."""
        states = self._spare_states(1 + len(cells))
        states["cells"][1 : 1 + len(cells)] = cells
        return self._moved(states, np.empty(0, np.int64), len(cells))

    def spawn(self, keys: np.ndarray, tile: int) -> tuple[np.ndarray, np.ndarray]:
        """Put the tile in each empty cell of each position. Return the keys, and each position's count."""
        outcomes, counts = np.empty(len(keys) * self.game.cell_count, np.int64), np.empty(len(keys), np.int64)
        return outcomes[
            : self._spawn(self._codings, self._spare_states(1), keys, tile, outcomes, counts)
        ], counts

    def _spare_states(self, count: int) -> np.ndarray:
        """Make scratch states, padded so that no two threads write to one cache line."""
        return np.zeros(count + 8, self.game.state_type)
