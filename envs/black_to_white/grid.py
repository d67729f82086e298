"""Black To White with tiles on cells, which is a fast approximation of the physics game."""

from .. import boards, sliding, symmetry
from ..compiling import rule
from ..compiling.intrinsics import count_bits
from ..events import Kind, emit
from ..game import Rules
from ..state.records import Record
from .levels import (
    LEVELS,
    QUARTER_TURNS,
    SIZE,
    BoxEvent,
    BoxGame,
    judge,
    level,
    most_points,
    open_game,
    plan_drops,
    score_match,
)

_CELLS = SIZE * SIZE
_HAS_LEFT_NEIGHBOUR = sum(1 << cell for cell in range(_CELLS) if cell % SIZE)


@rule
def _matched(state: Record) -> int:
    """Return the bit set of the tiles that have a neighbour with the same pattern."""
    cells = state.cells
    like_left = like_above = 0
    for cell in range(1, _CELLS):
        like_left |= (cells[cell] == cells[cell - 1]) << cell
    for cell in range(SIZE, _CELLS):
        like_above |= (cells[cell] == cells[cell - SIZE]) << cell
    like_left &= _HAS_LEFT_NEIGHBOUR
    return (like_left | like_left >> 1 | like_above | like_above >> SIZE) & ~sliding.empty_cells(state)


@rule
def _fall(state: Record, tables: Record, log: Record | None) -> None:
    sliding.slide(state, tables, sliding.DOWN, None, log)
    emit(log, BoxEvent.RESTED, 0, 0, 0)


@rule
def _run_chain(state: Record, tables: Record, log: Record | None) -> int:
    """Clear matches and let the other tiles fall until nothing matches. Return the points."""
    points = place = 0
    while True:
        matched = _matched(state)
        if not matched:
            return points
        place += 1
        points += score_match(state, tables, count_bits(matched), place)
        if log is not None:
            for cell in range(_CELLS):
                if matched >> cell & 1:
                    emit(log, Kind.POPPED, place, cell, state.cells[cell])
        sliding.remove(state, matched)
        _fall(state, tables, log)


@rule
def _act(state: Record, tables: Record, swipe: int, log: Record | None) -> int:
    turns, cells = QUARTER_TURNS[swipe], state.cells
    for index in range(len(tables.orbits)):
        orbit = tables.orbits[index]
        tiles = (cells[orbit[0]], cells[orbit[1]], cells[orbit[2]], cells[orbit[3]])
        for place in range(4):
            cells[orbit[place + turns & 3]] = tiles[place]
    emit(log, BoxEvent.TURNED, 0, 0, turns)
    _fall(state, tables, log)
    return _run_chain(state, tables, log)


@rule
def _chance(state: Record, tables: Record, log: Record | None) -> int:
    for lane in range(SIZE):
        room = 0
        for row in range(SIZE):
            room += state.cells[row * SIZE + lane] == 0
        state.room[lane] = room
    # The last tile to drop lands highest, just below the lane's remaining room.
    for drop in range(plan_drops(state, tables) - 1, -1, -1):
        lane = state.drop_lanes[drop]
        cell = state.room[lane] * SIZE + lane
        state.room[lane] += 1
        state.cells[cell] = state.drop_patterns[drop]
        emit(log, Kind.SPAWNED, 0, cell, state.cells[cell])
    emit(log, BoxEvent.RESTED, 0, 0, 0)
    return 0 if state.overflowed else _run_chain(state, tables, log)


class BlackToWhiteGrid(BoxGame):
    """Black To White on a grid: turn a box so that tiles with the same pattern touch and vanish.

    Tiles stay on cells, so this version is far faster than the physics versions. After each move, 1 to 3 new
    tiles drop into uniformly chosen lanes that have room. Every 20 cleared tiles raise the level, and higher
    levels have more patterns or more new tiles. `info["level"]` counts from 1.

    Observation:
        A cell holds a pattern from 1 to 8, or 0 if it is empty. The extra `level` counts from 0.

    Actions:
        A move turns the box so that the wall on that side becomes the floor, and every tile falls. Tiles with
        the same pattern that rest side by side or one above the other vanish, and the others fall again,
        which may start a chain. All four actions are always legal.

    Reward:
        Each cleared tile scores 10 in a chain's first match, 20 in its second, and so on. The new tiles can
        match too, which starts a new chain within the same step.

    Endings:
        `no_room` means that no lane had room for a new tile. `cleared` means that the level rose past
        `last_level`, and sets `info["won"]`.

    Args:
        start_level: The first level, from 1 to 8.
        last_level: The level whose completion wins the episode, from `start_level` to 8. Level 8 never ends,
            so with 8 or None an episode cannot be won.
    """

    rules = Rules(open_game, _act, _chance, judge, most_points=most_points, progress=level)

    def symmetries(self) -> list[symmetry.Symmetry]:
        """Declare the mirror, and the renamings of the patterns that every level has.

        Returns:
            Those symmetries, or none if a subclass has changed the rules.
        """
        mirror = symmetry.of_swipes(self.board_shape, boards.cell_numbers(self.board_shape)[:, ::-1])
        swaps = symmetry.of_colours(self.cell_values, LEVELS[0][0])
        return [mirror, *swaps] if self.rules == BlackToWhiteGrid.rules else []
