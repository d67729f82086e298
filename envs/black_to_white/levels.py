"""The levels, spawning and scoring that the physics and grid versions of Black To White share."""

import math
from enum import IntEnum
from typing import Any

import numpy as np

from .. import sliding
from ..compiling import rule, shared_rule
from ..compiling.intrinsics import count_bits, nth_bit
from ..events import FIRST_OWN_KIND
from ..game import Game
from ..state.describer import Describer
from ..state.game_options import level_options
from ..state.reader import Reader
from ..state.records import Record, pack
from ..state.stream import draw, draw_two

SIZE = 5
PATTERNS = ("flower", "circle", "star", "cross", "square", "dots", "diamond", "pinwheel")
# For each level: how many patterns are in play, and how many tiles drop after a move.
LEVELS = ((3, 1), (4, 1), (4, 2), (5, 2), (6, 2), (7, 2), (7, 3), (8, 3))
TILES_PER_LEVEL = 20
TILE_POINTS = 10
# Quarter turns clockwise that make each swipe's wall the floor.
QUARTER_TURNS = (2, 1, 0, 3)
TURN_SECONDS = (0.0, 0.24, 0.34, 0.24)
"""The duration of a turn of the box, by its number of quarter turns."""

_LEVEL = 0
_MOST_DROPS = max(drops for _, drops in LEVELS)


class BoxEvent(IntEnum):
    """The events of Black To White. With physics, the shared kinds name a body in place of a cell."""

    TURNED = FIRST_OWN_KIND
    """The box made `value` quarter turns clockwise. Later cells and positions are in its new frame.

    In the physics versions, `x` is the seconds in a substep. If tiles move during the turn, `source` is the
    number of substeps that the turn takes.
    """
    POSED = FIRST_OWN_KIND + 1
    """After `target` substeps of a fall, body `source`, of pattern `value`, is at `x`, `y` and `angle`."""
    HIT = FIRST_OWN_KIND + 2
    """After `target` substeps of a fall, something changed the speed of body `source` by `x`."""
    RESTED = FIRST_OWN_KIND + 3
    """A fall ended. `value` is 1 if a collision between matching tiles cut it short."""


def turn_angle(turns: int) -> float:
    """Return the clockwise angle of a turn, taken the short way round."""
    return (turns if turns < 3 else -1) * math.pi / 2


def turn_left(turns: int, share: float) -> float:
    """Return the angle that the box still has to turn, after the fraction `share` of the turn's time."""
    return turn_angle(turns) * (1 - share * share * (3 - 2 * share))


@rule
def open_game(state: Record, tables: Record, deal: bool) -> None:
    """Start with four tiles on the floor. Neighbouring tiles have different patterns."""
    state.extras[_LEVEL] = tables.first_level
    if deal:
        patterns = np.int64(tables.levels[tables.first_level, 0])
        gap, pattern = draw_two(state, SIZE, patterns)
        for tile in range(SIZE - 1):
            pattern = (pattern + 1 + draw(state, patterns - 1)) % patterns
            state.cells[SIZE * (SIZE - 1) + tile + (tile >= gap)] = pattern + 1


@rule
def score_match(state: Record, tables: Record, tiles: int, place_in_chain: int) -> int:
    gained = (state.cleared % tables.tiles_per_level + tiles) // tables.tiles_per_level
    state.cleared += tiles
    state.extras[_LEVEL] = min(state.extras[_LEVEL] + gained, len(tables.levels) - 1)
    return tiles * TILE_POINTS * place_in_chain


@rule
def plan_drops(state: Record, tables: Record) -> int:
    """Choose the new tiles' lanes and patterns, given each lane's `state.room`. Return how many fit."""
    if state.extras[_LEVEL] > tables.last_level:  # Show no tile from a held-out level.
        return 0
    patterns, count = tables.levels[state.extras[_LEVEL]]
    for drop in range(np.int64(count)):
        lanes = 0
        for lane in range(SIZE):
            lanes |= (state.room[lane] > 0) << lane
        if not lanes:
            state.overflowed = True
            return drop
        nth, pattern = draw_two(state, count_bits(lanes), patterns)
        lane = nth_bit(lanes, nth)
        state.room[lane] -= 1
        state.drop_lanes[drop], state.drop_patterns[drop] = lane, pattern + 1
    return np.int64(count)  # pyright: ignore[reportReturnType]


@rule
def judge(state: Record, tables: Record) -> int:
    for swipe in range(4):
        state.legal[swipe] = 1
    state.won = state.extras[_LEVEL] > tables.last_level
    return 2 if state.won else 1 if state.overflowed else 0


@shared_rule
def level(state: Record, tables: Record) -> int:
    return state.extras[_LEVEL] + 1


def most_points(state: Record, tables: Record, moves: int) -> int:
    longest_chain = len(state.cells) // 2
    return (len(state.cells) + moves * _MOST_DROPS) * TILE_POINTS * longest_chain


class BoxReader(Reader):
    start_options = ("start_level",)


class BoxDescriber(Describer):
    progress_name = "level"
    meeting = "touch, side by side or one above the other"

    def instructions(self) -> str:
        last = self.game.options.get("last_level", len(LEVELS))
        won = f", or you finish level {last}" if last < len(LEVELS) else ""
        return f"""Each symbol is a tile in a box. A move turns the box so that the wall on that side becomes
            the floor, and every tile falls. So down leaves the box as it is, and up turns it over. The box is
            always shown as it stands after turning, with the floor at the bottom. Tiles of one symbol
            vanish when they {self.meeting}. The others then fall on, which may start a chain. Each tile
            scores {TILE_POINTS} in a chain's first match, {2 * TILE_POINTS} in its second, and so on. Then 1
            to {_MOST_DROPS} random tiles drop in from the top, and can match too. Every {TILES_PER_LEVEL}
            tiles that vanish raise the level, which brings more symbols or more new tiles. The game ends when
            a new tile has no room{won}."""

    def status(self, state: Record) -> dict[str, Any]:
        return {"level": state.extras[_LEVEL] + 1}


class BoxGame(Game):
    """The base class of every version of Black To White."""

    title = "Black To White"
    endings = ("no_room", "cleared")
    action_names = sliding.SWIPES
    board_shape = (SIZE, SIZE)
    cell_values = len(PATTERNS) + 1
    extras = {"level": len(LEVELS)}  # noqa: RUF012
    hidden_fields = (
        ("cleared", "u4"),
        ("overflowed", "?"),
        ("room", "u1", (SIZE,)),
        ("drop_lanes", "u1", (_MOST_DROPS,)),
        ("drop_patterns", "u1", (_MOST_DROPS,)),
    )
    reader, describer = BoxReader, BoxDescriber
    view = "swipegym.render.games.black_to_white.view:BoxView"
    profile = "swipegym.agents.games.black_to_white.profile:BoxProfile"

    def __init__(self, start_level: int = 1, last_level: int | None = None) -> None:
        self.options = level_options(start_level, last_level, len(LEVELS))
        cells = np.arange(SIZE * SIZE, dtype=np.uint8).reshape(SIZE, SIZE)
        # Each orbit lists where a cell goes in one, two and three quarter turns.
        orbits = [np.rot90(cells, turns)[: SIZE // 2, : (SIZE + 1) // 2].ravel() for turns in range(4)]
        self.tables = pack(
            **sliding.grid_tables((SIZE, SIZE)),
            orbits=np.transpose(orbits),
            levels=np.array(LEVELS, np.uint8),
            first_level=self.options["start_level"] - 1,
            last_level=self.options.get("last_level", len(LEVELS)) - 1,
            tiles_per_level=TILES_PER_LEVEL,
        )

    def label(self, value: int) -> str:
        return "@o*+#:^%"[value - 1]
