"""Games in which tiles slide and merge in pairs. 2048 is one; a subclass needs no compiled code."""

import copy
from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar

import numpy as np

from . import checks, row_tables, sliding
from .bits import at_least
from .compiling import rule
from .game import Game, Rules
from .records import Record, pack
from .sliding import DOWN, LEFT, RIGHT, UP

NO_MOVES, _STOPPED = 1, 2
_MAX_TILES, _MAX_WEIGHT, _MAX_NUMBER = 63, 10_000, 2**63 - 1
_NO_TILE, _MAX_SIZE = 255, 6


@rule
def _act(state: Record, tables: Record, swipe: int, log: Record | None) -> int:
    if log is None and len(tables.slid_rows):
        return row_tables.slide(state.cells, tables, swipe)
    return sliding.slide(state, tables, swipe, tables, log)


@rule
def _chance(state: Record, tables: Record, log: Record | None) -> int:
    sliding.spawn(state, tables.bag, log)
    return 0


@rule
def _spawns(state: Record) -> bool:
    return True


@rule
def _merging_swipes(state: Record, tables: Record) -> int:
    size, cells = tables.lines.shape[1], state.cells
    across = down = 0
    for row in range(size):
        for column in range(size):
            cell = row * size + column
            partners = tables.partners[cells[cell]]
            if column + 1 < size:
                across |= partners >> (cells[cell + 1] & 63)
            if row + 1 < size:
                down |= partners >> (cells[cell + size] & 63)
    return (across & 1) * (1 << LEFT | 1 << RIGHT) | (down & 1) * (1 << UP | 1 << DOWN)


@rule
def _judge(state: Record, tables: Record) -> int:
    if len(tables.slid_rows):
        swipes = row_tables.legal_swipes(state.cells, tables)
    else:
        swipes = sliding.open_swipes(state, tables) | _merging_swipes(state, tables)
    sliding.set_legal(state, swipes)
    state.won = at_least(state.cells, tables.winning_tile) != 0
    if state.won | (tables.last_tile < tables.winning_tile) and at_least(state.cells, tables.last_tile):
        return _STOPPED
    return 0 if swipes else NO_MOVES


class MergeGame(Game):
    """A subclass gives `tile_numbers`, and may change how tiles merge, score and spawn.

    A cell holds the place of its tile in `tile_numbers`, counted from 1.
    """

    rules = Rules(sliding.deal_two, _act, _chance, _judge, spawns=_spawns)
    endings = ("no_moves", "stop_at")
    view = "swipegym.render.views.merging:MergeView"
    action_names = sliding.SWIPES

    spawn_weights: ClassVar[Mapping[int, int]]
    """The number on each tile that can spawn, and its whole-number weight."""
    winning_number: ClassVar[int | None]
    """The tile that sets `info["won"]`."""

    def __init__(self, size: int = 4, stop_at: int | None = None) -> None:
        self.size = checks.whole_number("size", size, 3, _MAX_SIZE)
        self.board_shape = (self.size, self.size)
        numbers = (
            checks.whole_number("each of tile_numbers", n, 1, _MAX_NUMBER) for n in self.tile_numbers()
        )
        self.numbers = (0, *numbers)
        self.cell_values = len(self.numbers)
        checks.whole_number("the count of tile_numbers", self.cell_values - 1, 1, _MAX_TILES)
        if list(self.numbers) != sorted(set(self.numbers)):
            raise ValueError(f"tile_numbers must be rising, not {self.numbers[1:]}")
        if stop_at is not None:
            unspawned = [number for number in self.numbers if number > max(self.spawn_weights)]
            stop_at = int(checks.one_of("stop_at", stop_at, unspawned))
        self.options = {"size": self.size, "stop_at": stop_at}
        self.tables = self._make_tables(stop_at)

    def tile_numbers(self) -> list[int]:
        """The number on every tile that a board of `self.size` can hold, rising."""
        raise NotImplementedError

    def merge(self, first: int, second: int) -> int | None:
        """The number that two tiles become, which is also their points. By default, their sum if a tile."""
        return first + second if first + second in self.numbers else None

    def _tile(self, name: str, number: Any) -> int:
        """A tile's place, or 0 for None and for a number that this board is too small to hold."""
        if number is None or checks.whole_number(name, number, 1) > self.numbers[-1]:
            return 0
        if number not in self.numbers:
            raise ValueError(
                f"{name} is {number}, which is not in tile_numbers: {checks.show(self.numbers[1:])}"
            )
        return self.numbers.index(number)

    def _make_tables(self, stop_at: int | None) -> np.ndarray:
        tiles = {number: tile for tile, number in enumerate(self.numbers) if tile}
        merged = np.zeros((self.cell_values, self.cell_values), np.uint8)
        merged[1:, 1:] = [
            [self._tile(f"merge({a}, {b})", self.merge(a, b) or None) for b in tiles] for a in tiles
        ]
        if not np.array_equal(merged, merged.T):
            raise ValueError("merge(a, b) must equal merge(b, a)")
        if not merged.any():
            raise ValueError(f"no two tiles merge into one of tile_numbers: {checks.show(self.numbers[1:])}")
        for weight in self.spawn_weights.values():
            checks.whole_number("each of spawn_weights", weight, 1, _MAX_WEIGHT)
        checks.whole_number("the count of spawn_weights", len(self.spawn_weights), 1)
        spawns = {tiles[checks.one_of("a spawned tile", n, tiles)]: w for n, w in self.spawn_weights.items()}
        return _tables(
            self.size,
            self.numbers,
            merged.tobytes(),
            tuple(spawns.items()),
            self._tile("winning_number", self.winning_number) or _NO_TILE,
            tiles.get(stop_at or 0, _NO_TILE),
        )

    def check_design(self) -> None:
        largest = copy.copy(self)
        largest.size = _MAX_SIZE
        if self.winning_number not in (None, *self.numbers, *largest.tile_numbers()):
            raise ValueError(f"winning_number is {self.winning_number}, which no board's tile_numbers hold")

    def label(self, value: int) -> str:
        return str(self.numbers[value])

    def progress(self, states: np.ndarray) -> dict[str, np.ndarray]:
        return {"highest_tile": self.tables["points"][0][states["cells"].max(axis=-1)]}

    def most_points(self, state: Record, moves: int) -> int:
        numbers, merged = self.tables["points"][0], self.tables["merged"][0]
        if (numbers[merged] != numbers[:, None] + numbers)[merged > 0].any():
            return (self.cell_count + moves) * self.numbers[-1]
        # Each unit on the board is merged into a tile of each size at most once.
        return (int(numbers[state.cells].sum()) + moves * max(self.spawn_weights)) * self.cell_values


@cache
def _tables(
    size: int,
    numbers: tuple[int, ...],
    merged_bytes: bytes,
    spawns: tuple[tuple[int, int], ...],
    winning_tile: int,
    last_tile: int,
) -> np.ndarray:
    values = len(numbers)
    merged = np.frombuffer(merged_bytes, np.uint8).reshape(values, values)
    merges = {"merged": merged, "points": np.array(numbers, np.int64)}
    return pack(
        **sliding.grid_tables(size),
        **merges,
        partners=(merged != 0) @ (1 << np.arange(values)),
        **row_tables.tabulate(size, pack(**merges)),
        bag=sliding.bag(dict(spawns)),
        winning_tile=np.uint8(winning_tile),
        last_tile=np.uint8(last_tile),
    )
