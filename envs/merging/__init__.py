"""Games in which tiles slide and merge in pairs. 2048 is one; a subclass needs no compiled code."""

import copy
import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, ClassVar

import numpy as np

from .. import boards, checks, sliding, symmetry
from ..game import Game
from ..state.describer import Describer
from ..state.game_options import IMPLIED
from ..state.reader import Reader
from ..state.records import pack
from . import row_tables
from .rules import RULES

_MAX_TILES, _MAX_WEIGHT, _MAX_NUMBER = 63, 10_000, 2**63 - 1
_NO_TILE = 255
_MERGES_IN_PROMPT = 4
_AXES = {
    2: "",
    3: """The board has layers, shown side by side with the front one first. Up, right, down and left slide
        within each layer. Front and back slide between the same cells of the layers.""",
    4: """The board is a grid of squares. Up, right, down and left slide within each square. North, east,
        south and west slide between the same cells of the squares, with north at the top.""",
}


class MergeReader(Reader):
    """The reader of a `MergeGame`. It also checks that `winning_number` is a tile."""

    exclusive_options = ("size", "shape")

    def check_design(self) -> None:
        game, largest = self.game, copy.copy(self.game)
        largest.size, largest.cell_count = boards.LONGEST, boards.MOST_CELLS
        if game.winning_number not in (None, *game.numbers, *largest.tile_numbers()):
            raise ValueError(f"winning_number is {game.winning_number}, which no board's tile_numbers hold")


class MergeDescriber(Describer):
    """The describer of a `MergeGame`. It reports the highest tile, and lists some merges in the prompt."""

    progress_name = "highest_tile"

    def instructions(self) -> str:
        return self._rules_text("") if self.game.rules == RULES else super().instructions()

    def _rules_text(self, further_spawns: str) -> str:
        game, merged = self.game, self.game.tables["merged"][0]
        merges = [
            "{} and {} make {}".format(*map(game.label, (first, second, merged[first, second])))
            for first, second in np.argwhere(np.triu(merged))[:_MERGES_IN_PROMPT]
        ]
        spawns, axes = " or ".join(map(str, game.spawn_weights)), _AXES[len(game.board_shape)]
        stop = f", or you make {stop_at}" if (stop_at := game.options.get("stop_at")) else ""
        return f"""A move slides every tile as far as it goes in that direction. {axes}
            Tiles that meet can merge, each once in a move: {", ".join(merges)}, and so on. You score the
            number on each tile that you make. Then a {spawns} appears in a random empty cell.
            {further_spawns} The game ends when no move changes the board{stop}."""


class MergeGame(Game):
    """The base class of games in which tiles slide and merge in pairs, as in 2048.

    A subclass sets `title`, `spawn_weights` and `winning_number`, defines `tile_numbers`, and may override
    `merge`. It needs no compiled code. A cell holds its tile's position in `tile_numbers`, counted from 1.

    Args:
        size: The side of a square board, from 2 to 6. `size=n` is the same as `shape=(n, n)`.
        stop_at: A tile that ends the episode. It must be larger than every tile that spawns. With None, no
            tile ends the episode.
        shape: The board's two to four lengths, each from 2 to 6, with at most 81 cells. A string such as
            "3x3x3" also works. The default is the class's `default_shape`.

    Attributes:
        numbers: The number on the tile for each cell value, with 0 for an empty cell.
        size: The side of the smallest square that has at least `cell_count` cells, up to 6.
    """

    rules = _symmetric_rules = RULES
    endings = ("no_moves", "stop_at")
    action_names = sliding.SWIPES
    reader, describer = MergeReader, MergeDescriber
    view = "swipegym.render.tabletop.merging:MergeView"
    profile = "swipegym.agents.games.twenty48.profile:profile_for"

    spawn_weights: ClassVar[Mapping[int, int]]
    """The integer weight of each tile that can spawn, keyed by the number on the tile."""
    winning_number: ClassVar[int | None]
    """The tile that sets `info["won"]`, or None if the game cannot be won."""
    default_shape: ClassVar[boards.Shape] = (4, 4)
    """The board's shape if the user gives neither `size` nor `shape`."""

    def __init__(
        self, size: int | None = None, stop_at: int | None = None, shape: Sequence[int] | str | None = None
    ) -> None:
        self.board_shape = self._shape_of(size, shape)
        self.size = min(math.ceil(math.sqrt(self.cell_count)), boards.LONGEST)
        if self.action_names == sliding.SWIPES:  # A subclass may have actions of its own.
            self.action_names = boards.move_names(self.board_shape)
        numbers = (
            checks.whole_number("each of tile_numbers", n, 1, _MAX_NUMBER) for n in self.tile_numbers()
        )
        self.numbers = (0, *numbers)
        self.cell_values = len(self.numbers)
        checks.whole_number("the count of tile_numbers", self.cell_values - 1, 1, _MAX_TILES)
        if list(self.numbers) != sorted(set(self.numbers)):
            raise ValueError(f"tile_numbers must be increasing, not {self.numbers[1:]}")
        if stop_at is not None:
            unspawned = [number for number in self.numbers if number > max(self.spawn_weights)]
            stop_at = int(checks.one_of("stop_at", stop_at, unspawned))
        # Saves and weights are looked up by options, so `size=n` and `shape=(n, n)` must be recorded alike.
        is_square = self.board_shape == (self.size, self.size)
        board = {"size": self.size, "shape": IMPLIED} if is_square else {"shape": list(self.board_shape)}
        self.options = {**board, "stop_at": stop_at}
        self.tables = self._make_tables(stop_at)

    def _shape_of(self, size: Any, shape: Any) -> boards.Shape:
        lengths = self.default_shape if shape is None else boards.checked_shape(shape)
        if size is None:
            return lengths
        square = (checks.whole_number("size", size, boards.SHORTEST, boards.LONGEST),) * 2
        if shape is not None and lengths != square:
            raise ValueError(f"size={size} and shape={lengths} are different boards: give only one of them")
        return square

    def tile_numbers(self) -> list[int]:
        """List every tile that a board of `self.cell_count` cells can hold. A subclass must define this.

        Returns:
            The numbers on the tiles, in increasing order. There may be at most 63.
        """
        raise ValueError(f"{type(self).__name__} must define `tile_numbers`")

    def merge(self, first: int, second: int) -> int | None:
        """Decide what two tiles become when they meet. By default, they become their sum if that is a tile.

        This is ordinary Python. It is called once for each pair of tiles, to fill a table, and must be
        symmetric.

        Args:
            first: The number on one tile.
            second: The number on the other tile.

        Returns:
            The number on the merged tile, which is also the points scored, or None if the tiles do not merge.
        """
        return first + second if first + second in self.numbers else None

    def _tile(self, name: str, number: Any) -> int:
        """Return a tile's cell value, or 0 for None and for a number that is too large for this board."""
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
            self.board_shape,
            self.numbers,
            merged.tobytes(),
            tuple(spawns.items()),
            self._tile("winning_number", self.winning_number) or _NO_TILE,
            tiles.get(stop_at or 0, _NO_TILE),
        )

    def symmetries(self) -> list[symmetry.Symmetry]:
        """Declare every mirroring and turning of the board.

        Returns:
            Those symmetries, or none if a subclass has changed the rules.
        """
        return symmetry.of_board(self.board_shape) if self.rules == self._symmetric_rules else []

    def label(self, value: int) -> str:
        """Name a tile.

        Args:
            value: The value of a cell that is not empty.

        Returns:
            The number on the tile.
        """
        return str(self.numbers[value])


@cache
def _tables(
    shape: boards.Shape,
    numbers: tuple[int, ...],
    merged_bytes: bytes,
    spawns: tuple[tuple[int, int], ...],
    winning_tile: int,
    last_tile: int,
) -> np.ndarray:
    values = len(numbers)
    merged = np.frombuffer(merged_bytes, np.uint8).reshape(values, values)
    merges = sliding.merge_tables(merged, np.array(numbers, np.int64))
    return pack(
        **sliding.grid_tables(shape),
        **merges,
        **row_tables.tabulate(shape, pack(**merges)),
        bag=sliding.bag(dict(spawns)),
        winning_tile=np.uint8(winning_tile),
        last_tile=np.uint8(last_tile),
    )
