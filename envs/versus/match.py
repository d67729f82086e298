"""The base class and the shared rules of the two-player games."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from .. import checks
from ..compiling import shared_rule
from ..game import ILLEGAL_MOVE, PLAYING, Game
from ..registry import find_spec
from ..state.records import Field, Record, pack
from ..symmetry import Symmetry

MAX_CYCLES = 10**6
MOVE_CAP = 1
"""The code of a match's first ending. The codes of the board's own endings come after it."""
TALLY_VALUES = 2**62
NO_WINNER = -1
WINNERS = (NO_WINNER, 0, 1)
"""The winning seat, indexed by the first seat's outcome: 0 for a draw, 1 for a win and -1 for a loss."""
_FORFEIT_WITH_NO_BOUND = 10**9


@shared_rule
def credit(state: Record, seat: int, board: Record, points: int) -> int:
    """Add points to the scores of a seat and a board, and return the points."""
    board.score += points
    state.scores[seat] += points
    return points


@shared_rule
def pass_turn(state: Record) -> None:
    """Give the move to the other seat. The second seat's move completes a cycle."""
    if state.turn:
        state.cycles_left -= 1
    state.turn = 1 - state.turn


@shared_rule
def leader(first: int, second: int) -> int:
    """Return 1 if `first` is greater, -1 if `second` is greater, and 0 if they are equal."""
    return 1 if first > second else -1 if first < second else 0


@shared_rule
def conclude(state: Record, tables: Record, board_ending: int, outcome: int) -> int:
    """Finish a match's `judge`, by setting the state's outcome and payoff.

    Args:
        state: The match's state.
        tables: The match's tables.
        board_ending: The code of the board's ending, or 0 if play on the board goes on.
        outcome: The first seat's outcome if the match ended now: 1 for a win, -1 for a loss, or 0.

    Returns:
        The code of the match's ending, or 0 if the match goes on.
    """
    ending = MOVE_CAP + board_ending if board_ending else MOVE_CAP if state.cycles_left == 0 else PLAYING
    state.outcome = outcome if ending else 0
    state.payoff = state.scores[0] - state.scores[1] if tables.pays_margin else state.outcome
    return ending


@shared_rule
def show(rules: Any, state: Record, row: np.ndarray) -> None:
    """Write the mover's observation into `row`: the boards, scores, queues, cycles left and seat.

    In each pair of boards, scores or queues, the mover's comes first.
    """
    seat, place = np.int64(state.turn), 0
    for nth in range(len(state.boards)):
        board = state.boards[(seat + nth) % len(state.boards)]
        rules.show_board(rules, board, row[place:])
        place += len(board.cells) + len(board.extras)
    row[place], row[place + 1] = state.scores[seat], state.scores[1 - seat]
    for nth in range(len(state.queues)):
        row[place + 2 + nth] = state.queues[(seat + nth) % 2]
    row[-2], row[-1] = state.cycles_left, seat


class Match(Game):
    """The base class of the two-player games, in which two seats always move in turn.

    A match's state holds whole one-player states in its field `boards`, and its rules call the one-player
    rules. Since a match is a `Game`, batches, replays and agents work on it as on any other game.

    Attributes:
        base: The game that is played on each board.
        base_id: The id of that game, or None for the board of a `TwoPlayerGame`.
        max_cycles: The most moves that each player makes.
        pays_margin: Whether the rewards are points, and not just the final outcome.
    """

    players = 2
    cell_count = 0  # pyright: ignore[reportAssignmentType]
    reader: Any = "swipegym.envs.versus.states:MatchReader"
    describer: Any = "swipegym.envs.versus.states:MatchDescriber"

    board_count: ClassVar[int] = 1
    seats: ClassVar[tuple[str, str]] = ("player_0", "player_1")
    """The seats' agent names in PettingZoo."""
    scoring_seats: ClassVar[tuple[int, ...]] = (0, 1)
    """The seats that can score points."""
    more_fields: ClassVar[tuple[Field, ...]] = ()
    """The hidden fields that a subclass adds to the state."""

    def _set_up(self, base_id: str | None, base: Game, max_cycles: int, reward: str, **tables: Any) -> None:
        """Check the options, and build the match's schema and tables around the board's game, `base`."""
        if base_id and base.players > 1:
            raise ValueError(f"game must be a one-player game, not {base.title}")
        self.base, self.base_id = base, base_id and find_spec(base_id).id
        self.board_shape, self.cell_values = base.board_shape, base.cell_values
        self.compiled, self.continuous, self.action_names = base.compiled, base.continuous, base.action_names
        self.endings = ("move_cap", *base.endings)
        self.max_cycles = checks.whole_number("max_cycles", max_cycles, 1, MAX_CYCLES)
        self.pays_margin = checks.one_of("reward", reward, ("win", "margin")) == "margin"
        self.options = {**base.options, "max_cycles": self.max_cycles, "reward": reward}
        self.tables = pack(
            board=base.tables, **tables, max_cycles=self.max_cycles, pays_margin=self.pays_margin
        )
        self._queues = 2 * (self.board_count - 1)
        self.hidden_fields = (
            ("boards", base.state_type, (self.board_count,)),
            ("scores", "i8", (2,)),
            ("queues", "i8", (self._queues,)),
            ("cycles_left", "i8"),
            ("payoff", "i8"),
            ("turn", "u1"),
            ("outcome", "i1"),
            *self.more_fields,
        )

    @cached_property
    def value_counts(self) -> np.ndarray:
        tallies = [TALLY_VALUES] * (2 + self._queues)
        return np.array([*np.tile(self.base.value_counts, self.board_count), *tallies, MAX_CYCLES + 1, 2])

    @cached_property
    def _other_side(self) -> np.ndarray:
        sizes = [len(self.base.value_counts) * self.board_count, 2, self._queues]
        boards, scores, queues, rest = np.split(np.arange(len(self.value_counts)), np.cumsum(sizes))
        return np.concatenate(
            [boards.reshape(self.board_count, -1)[::-1].ravel(), scores[::-1], queues[::-1], rest]
        )

    def symmetries(self) -> Sequence[Symmetry]:
        """Declare the symmetries of the game on the boards. Each applies to all the boards at once.

        Returns:
            Those symmetries.
        """
        return self.base.symmetries()

    def opponent_obs(self, obs: np.ndarray) -> np.ndarray:
        """Convert one seat's observation to the other seat's observation of the same position.

        Args:
            obs: A "cells" observation, or a batch of them.

        Returns:
            A new array of the same shape.
        """
        other = obs.take(self._other_side, axis=-1)
        other.T[-1] = 1 - other.T[-1]
        return other

    def outcomes(self, states: np.ndarray | Record) -> np.ndarray:
        """Find who has won each match. A seat that played an illegal action has lost.

        Args:
            states: A batch of states.

        Returns:
            1 where the first seat has won, -1 where the second seat has won, and otherwise 0.
        """
        return np.where(states["ending"] == ILLEGAL_MOVE, np.where(states["turn"], 1, -1), states["outcome"])

    def results(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Find one agent's outcomes in pairs of episodes that were played with the seats swapped.

        Args:
            first: The final states of the episodes in which the agent had the first seat.
            second: The final states of the episodes in which the agent had the second seat.

        Returns:
            A row for each seat, with 1 for the agent's wins, -1 for its losses and 0 for draws.
        """
        return np.array([self.outcomes(first), -self.outcomes(second)])

    def payoffs(self, states: np.ndarray) -> np.ndarray:
        """Sum the first seat's rewards so far, including any forfeit.

        Args:
            states: A batch of states.

        Returns:
            The first seat's return in each match. The second seat's return is its negative.
        """
        payoffs = states["payoff"].astype(float)
        for env in np.flatnonzero(states["ending"] == ILLEGAL_MOVE):
            payoffs[env] += self._forfeit(states[env]) * (1 if states[env].turn else -1)
        return payoffs

    def _forfeit(self, state: Record) -> int:
        """Return the penalty for an illegal action, which is at least as much as playing on could lose."""
        if not self.pays_margin:
            return 1
        if most_points := self.base.rules.most_points:
            return most_points(state.boards[0], self.base.tables[0], 2 * int(state.cycles_left))
        return _FORFEIT_WITH_NO_BOUND
