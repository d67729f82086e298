"""Bubble Shooter on two boards. What one player clears comes to the other.

The shots are simultaneous: the first seat's aim waits, unseen, until the second seat has aimed too.
"""

from enum import IntEnum
from typing import Any

import numpy as np

from .. import checks
from ..bubble_shooter import BubbleShooter
from ..bubble_shooter.field import CELLS, COLUMNS, ROWS
from ..bubble_shooter.levels import SHOTS_PER_LEVEL, UNUSED_SHOT_POINTS
from ..bubble_shooter.rules import CLEARED, DANGER_LINE, LEVEL, RULES, SMALLEST_MATCH
from ..compiling import rule
from ..events import FIRST_OWN_KIND, Kind, emit
from ..game import Rules
from ..state.bounds import Bounds
from ..state.records import Record
from ..state.stream import draw_bits, draw_two
from .match import Match, conclude, credit, leader, pass_turn, show
from .states import MatchDescriber, MatchReader

MOST_ARRIVALS = 7
_start_board, _shoot_on_board, _reload_board, _judge_board = RULES[:4]


class VersusEvent(IntEnum):
    SEATED = 2 * FIRST_OWN_KIND
    """The events that follow are on the board of seat `value`."""


@rule
def _bubbles(board: Record) -> int:
    count = np.uint8(0)  # So that sixteen cells are counted at once.
    for cell in range(CELLS):
        count = np.uint8(count + (board.cells[cell] != 0))
    return np.int64(count)  # pyright: ignore[reportReturnType]


@rule
def _start(state: Record, tables: Record, deal: bool) -> None:
    """One board is dealt, and copied. Arrivals then draw from the match's stream, and each board from a
    stream of its own, or the board that has drawn more would show the other its coming bubbles."""
    state.boards[0].stream, state.cycles_left = state.stream, tables.max_cycles
    _start_board(state.boards[0], tables.board[0], deal)
    state.boards[0].shots = tables.max_cycles
    state.boards[1] = state.boards[0]
    state.stream = state.boards[0].stream
    for seat in range(2):
        state.boards[seat].stream = draw_bits(state)


@rule
def _shoot(state: Record, tables: Record, seat: int, action: float, log: Record | None) -> int:
    board = state.boards[seat]
    held = _bubbles(board) + 1
    emit(log, VersusEvent.SEATED, 0, 0, seat)
    points = _shoot_on_board(board, tables.board[0], action, log)
    state.queues[1 - seat] += max(held - _bubbles(board) - SMALLEST_MATCH, 0)
    return credit(state, seat, board, points)


@rule
def _act(state: Record, tables: Record, action: float, log: Record | None) -> int:
    if state.turn == 0:
        state.waiting_action = action
        return 0
    points = 0
    for seat in range(2):
        points += _shoot(state, tables, seat, float(action) if seat else state.waiting_action, log)
    return points


@rule
def _preview(state: Record, tables: Record, action: float, log: Record | None) -> int:
    return _shoot(state, tables, np.int64(state.turn), float(action), log)


@rule
def _receive(state: Record, tables: Record, seat: int, log: Record | None) -> None:
    """Each hangs under the lowest bubble of a random column, or from the ceiling where that is bare."""
    board = state.boards[seat]
    for _ in range(min(state.queues[seat], MOST_ARRIVALS)):
        column, colour = draw_two(state, COLUMNS, tables.board[0].colours[board.extras[LEVEL]])
        row = ROWS
        while row and not board.cells[(row - 1) * COLUMNS + column]:
            row -= 1
        state.queues[seat] -= 1
        if row < ROWS:
            board.cells[row * COLUMNS + column] = colour + 1
            emit(log, Kind.SPAWNED, 0, row * COLUMNS + column, colour + 1)


@rule
def _standing(board: Record) -> int:
    return 1 if board.ending == CLEARED else -1 if board.ending == DANGER_LINE else 0


@rule
def _judge(state: Record, tables: Record) -> int:
    for seat in range(2):
        state.boards[seat].ending = _judge_board(state.boards[seat], tables.board[0])
    first, second = state.boards[0], state.boards[1]
    for action in range(len(state.legal)):
        state.legal[action] = 1
    if _standing(first) or _standing(second):
        ending = CLEARED if max(_standing(first), _standing(second)) > 0 else DANGER_LINE
        return conclude(state, tables, ending, leader(_standing(first), _standing(second)))
    state.cycles_left = min(state.cycles_left, first.shots, second.shots)
    # Were the cap settled on points, it would pay to farm a board and not clear it.
    return conclude(
        state, tables, 0, leader(_bubbles(second) + state.queues[1], _bubbles(first) + state.queues[0])
    )


@rule
def _chance(state: Record, tables: Record, log: Record | None) -> int:
    pass_turn(state)
    if state.turn == 1:
        return 0
    state.waiting_action = 0
    cleared = not (_bubbles(state.boards[0]) and _bubbles(state.boards[1]))
    for seat in range(2):
        emit(log, VersusEvent.SEATED, 0, 0, seat)
        if _bubbles(state.boards[seat]):  # An empty board would begin the next level.
            _reload_board(state.boards[seat], tables.board[0], log)
        if not cleared:
            _receive(state, tables, seat, log)
    if cleared or not _judge(state, tables) or _standing(state.boards[0]) == _standing(state.boards[1]):
        return 0
    # Outlasting pays as clearing does, or a player who is behind would gain by losing early.
    winner = 0 if state.outcome > 0 else 1
    return credit(state, winner, state.boards[winner], state.boards[winner].shots * UNUSED_SHOT_POINTS)


class BubbleVersusReader(MatchReader):
    secrets = ("waiting_action",)

    def bounds(self) -> Bounds:
        actions = (-1, 1) if self.game.continuous else (0, len(self.game.action_names) - 1)
        return {**super().bounds(), "waiting_action": actions}

    def lay(self, states: np.ndarray, obs: np.ndarray) -> None:
        super().lay(states, obs)
        states["boards"]["shots"] = np.minimum(states["cycles_left"], SHOTS_PER_LEVEL)[:, None]


class BubbleVersusDescriber(MatchDescriber):
    def status(self, state: Record) -> dict[str, Any]:
        queued = "{} and {}".format(*state.queues)
        return {"score": "{} to {}".format(*state.scores), "queued": queued, "shots": state.cycles_left}

    def text(self, state: Record) -> str:
        sides = []
        for board in state.boards:
            header = "{loaded} then {next}, fouls {fouls}".format(**self._board.status(board))
            sides.append([header, *self._board.text(board).split("\n")])
        return "\n".join(f"{left:<{2 * COLUMNS + 4}}{right}" for left, right in zip(*sides, strict=True))


class BubbleVersus(Match):
    title = "Bubble Versus"
    rules = Rules(_start, _act, _chance, _judge, _preview, show=show)
    board_count = 2
    more_fields = (("waiting_action", "f8"),)
    reader, describer = BubbleVersusReader, BubbleVersusDescriber
    view = "swipegym.render.games.versus.bubbles:BubbleVersusView"
    profile = "swipegym.agents.games.versus.profile:BubbleVersusProfile"

    def __init__(
        self,
        continuous: bool = False,
        start_level: int = 1,
        max_cycles: int = SHOTS_PER_LEVEL,
        reward: str = "win",
    ) -> None:
        checks.whole_number("max_cycles", max_cycles, 1, SHOTS_PER_LEVEL)
        self._set_up("swipegym/BubbleShooter-v0", BubbleShooter(continuous, start_level), max_cycles, reward)
