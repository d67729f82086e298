"""Bubble Shooter on two boards, in which the bubbles that one player clears are sent to the opponent.

The shots are simultaneous: the first seat's action is stored, unobserved, until the second seat has acted.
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
    count = np.uint8(0)  # A one-byte sum lets the compiler count sixteen cells at once.
    for cell in range(CELLS):
        count = np.uint8(count + (board.cells[cell] != 0))
    return np.int64(count)  # pyright: ignore[reportReturnType]


@rule
def _start(state: Record, tables: Record, deal: bool) -> None:
    """Deal one board and copy it. Arriving bubbles then use the match's RNG, and each board gets its own.

    If the boards had the same RNG state, the board that had drawn more would reveal the other's next bubbles.
    """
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
    """Hang each queued bubble under the lowest bubble of a random column, or from an empty column's top."""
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
    """Return 1 for a cleared board, -1 for one that has crossed the danger line, and otherwise 0."""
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
    # At the cap, fewer bubbles win. If points decided, it would pay to farm a board instead of clearing it.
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
    # Outlasting the opponent earns the same bonus as clearing. Otherwise, losing early would save points.
    winner = 0 if state.outcome > 0 else 1
    return credit(state, winner, state.boards[winner], state.boards[winner].shots * UNUSED_SHOT_POINTS)


class BubbleVersusReader(MatchReader):
    """Checks the states of Bubble Versus, and keeps the first seat's stored action out of `get_state`."""

    secrets = ("waiting_action",)

    def bounds(self) -> Bounds:
        actions = (-1, 1) if self.game.continuous else (0, len(self.game.action_names) - 1)
        return {**super().bounds(), "waiting_action": actions}

    def lay(self, states: np.ndarray, obs: np.ndarray) -> None:
        super().lay(states, obs)
        states["boards"]["shots"] = np.minimum(states["cycles_left"], SHOTS_PER_LEVEL)[:, None]


class BubbleVersusDescriber(MatchDescriber):
    """Shows both boards side by side as text, with the number of bubbles queued for each."""

    def status(self, state: Record) -> dict[str, Any]:
        queued = "{} and {}".format(*state.queues)
        return {"score": "{} to {}".format(*state.scores), "queued": queued, "shots": state.cycles_left}

    def instructions(self) -> str:
        board: Any = self._board
        return board.shooting()

    def goal(self, seat: int) -> str:
        return f"""You and an opponent shoot at the same time, each on a board of your own. Yours is on the
            left. A shot that removes n bubbles queues n - {SMALLEST_MATCH} for the other player. After
            each round, up to {MOST_ARRIVALS} of a player's queue stick under their pile. Your goal is to win,
            by clearing your board or by the opponent having a bubble below the line.
            When no rounds are left, the player with fewer bubbles wins."""

    def facts(self, state: Record, seat: int) -> dict[str, Any]:
        own = {
            name: value
            for name, value in super().facts(state, seat).items()
            if name not in ("level", "shots")
        }
        return own | {"your queue": state.queues[seat], "opponent's queue": state.queues[1 - seat]}

    def text(self, state: Record) -> str:
        return self.text_for(state, 0)

    def text_for(self, state: Record, seat: int) -> str:
        sides = []
        for board in (state.boards[seat], state.boards[1 - seat]):
            header = "{loaded} then {next}, fouls {fouls}".format(**self._board.status(board))
            sides.append([header, *self._board.text(board).split("\n")])
        return "\n".join(f"{left:<{2 * COLUMNS + 4}}{right}" for left, right in zip(*sides, strict=True))


class BubbleVersus(Match):
    """Two players shoot at the same time, on two Bubble Shooter boards that start alike.

    A shot that removes n bubbles queues n − 3 bubbles for the opponent. After both shots, up to 7 queued
    bubbles arrive on each board. Each hangs under the lowest bubble of a random column, and pops nothing.

    Observation:
        The one-player observations of the agent's own board and the opponent's board, the two scores and the
        two queues with the agent's own first, the shots left, and the agent's seat.

    Actions:
        Both seats aim as in Bubble Shooter. In the AEC API and the vector env, a round is two steps, and no
        observation shows the first seat's aim until the second seat has aimed.

    Reward:
        With `reward="win"`, the last step pays +1 to the winner and −1 to the loser, or 0 in a draw. With
        `"margin"`, all points are paid to the player who scores them and taken from the opponent. Unless the
        match reaches `move_cap`, the winner also scores 80 points for each unused shot.

    Endings:
        Clearing the board wins, and crossing the danger line loses. If both players do the same in one round,
        the match is a draw. At `move_cap`, after `max_cycles` rounds, the player with fewer bubbles wins,
        counting queued bubbles.

    Args:
        continuous: Whether an action is one number from -1 to 1, instead of one of the discrete angles.
        start_level: The level of Bubble Shooter that both boards play.
        max_cycles: The most shots that each player takes, up to 400.
        reward: `"win"` or `"margin"`.
    """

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
