"""The base class for a two-player game of your own, in which the players take turns on one board."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, ClassVar

import numpy as np

from .. import checks
from ..compiling import shared_rule
from ..game import Game, Rules
from ..registry import create_game
from ..state.bounds import Bounds
from ..state.game_options import IMPLIED
from ..state.records import Record, record_type
from .match import NO_WINNER, Match, conclude, credit, show
from .states import MatchDescriber, MatchReader
from .turns import turn_rules

WIN_POINTS = 1
"""The winner's bonus, which gives `greedy` and `reward="margin"` a goal in a game with no other points."""


@shared_rule
def _empty_board(state: Record, tables: Record, deal: bool) -> None:
    pass


@shared_rule
def _no_chance(state: Record, tables: Record, log: Record | None) -> int:
    return 0


def two_player_rules(
    act: Callable[..., int],
    judge: Callable[..., int],
    *,
    start: Callable[..., None] | None = None,
    chance: Callable[..., int] | None = None,
) -> Rules:
    """Put together the rules of a `TwoPlayerGame`. In each rule, `state.turn` is the seat to move, 0 or 1.

    Args:
        act: `act(state, tables, action, log)` plays a legal action, and returns the mover's points.
        judge: `judge(state, tables)` sets `state.legal`. It returns 0 while play goes on, or else 1 + an
            index into `endings`, and may then set `state.winner` to a seat.
        start: `start(state, tables, deal)` sets up the board. By default, the board starts empty.
        chance: `chance(state, tables, log)` finishes a move with whatever is random, and returns further
            points for the mover. By default, nothing is random.

    Returns:
        The value for the class's `rules`.
    """
    finish = chance or _no_chance

    @shared_rule
    def finish_and_pass(state: Record, tables: Record, log: Record | None) -> int:
        points = finish(state, tables, log)
        state.turn = 1 - state.turn
        return points

    @shared_rule
    def act_and_judge(state: Record, tables: Record, action: int, log: Record | None) -> int:
        points, mover = act(state, tables, action, log), state.turn
        state.turn, state.winner = 1 - mover, NO_WINNER
        if judge(state, tables) and state.winner != NO_WINNER:
            points += WIN_POINTS if state.winner == mover else -WIN_POINTS
        return points

    # With no chance in a move, its afterstate already tells who has won.
    return Rules(start or _empty_board, act, finish_and_pass, judge, None if chance else act_and_judge)


class TwoPlayerGame(Game):
    """A game in which two players take turns on one board, and both see all of it.

    A subclass sets the same attributes as any `Game`, with `rules` from `two_player_rules`. The subclass
    describes only the board. Its envs play a `OneBoardMatch`, which adds the seats, scores and rewards.
    """

    players = 2
    pieces_per_seat: int = 0
    """With n, the cell values 1 to n are the first seat's pieces, and n + 1 to 2n are the second seat's.
    Observations then show each player's own pieces as 1 to n, so that one policy can play both seats."""
    max_cycles: int = 1000
    """The default of the option `max_cycles`, which is the most moves that each player makes."""
    match_options: ClassVar[tuple[str, ...]] = ("max_cycles", "reward")
    """The options that go to `as_match`, and not to `__init__`."""

    def as_match(self, max_cycles: int | None = None, reward: str = "win") -> Match:
        """Make the match that is played on this board.

        Args:
            max_cycles: The most moves that each player makes. The default is the attribute of that name.
            reward: `"win"` or `"margin"`.

        Returns:
            The match, which is the `game` of an env.
        """
        match = OneBoardMatch(self, self.max_cycles if max_cycles is None else max_cycles, reward)
        match.options = self.options | match.options  # A game records only the options of its own __init__.
        return match

    @cached_property
    def state_type(self) -> np.dtype:
        """The dtype of the board's state, which adds the fields `turn` and `winner` to those of any game."""
        shared = super().state_type
        fields = [(name, shared[name].base, shared[name].shape) for name in shared.names or ()]
        return record_type([*fields, ("turn", "u1"), ("winner", "i1")])


@cache
def _match_rules(board_rules: Rules, pieces: int) -> Rules:
    duel = turn_rules(board_rules)
    finish_move, judge_by_points = duel.chance, duel.judge

    @shared_rule
    def judge(state: Record, tables: Record) -> int:
        board = state.boards[0]
        board.turn, board.winner = state.turn, NO_WINNER
        ending = judge_by_points(state, tables)
        if board.ending and board.winner != NO_WINNER:
            return conclude(state, tables, board.ending, -1 if board.winner else 1)
        return ending

    @shared_rule
    def chance(state: Record, tables: Record, log: Record | None) -> int:
        points, board = finish_move(state, tables, log), state.boards[0]
        if judge(state, tables) and board.ending and board.winner != NO_WINNER:
            points += credit(state, 1 if board.winner else 0, board, WIN_POINTS)
        return points

    @shared_rule
    def show_own_pieces_first(rules: Any, state: Record, row: np.ndarray) -> None:
        show(rules, state, row)
        for cell in range(len(state.boards[0].cells) if state.turn else 0):
            if 0 < row[cell] <= 2 * pieces:
                row[cell] += pieces if row[cell] <= pieces else -pieces

    return duel._replace(chance=chance, judge=judge, show=show_own_pieces_first)


class OneBoardReader(MatchReader):
    """Checks the states of a `OneBoardMatch`, whose board also has a `turn` and a `winner`."""

    def bounds(self) -> Bounds:
        board = {**self._board.bounds(), "turn": (0, 1), "winner": (NO_WINNER, 1)}
        return {**super().bounds(), "boards": board}


class OneBoardDescriber(MatchDescriber):
    """Tells each seat which pieces are its own."""

    def goal(self, seat: int) -> str:
        board = self.game.base
        own = range(1 + seat * board.pieces_per_seat, 1 + (seat + 1) * board.pieces_per_seat)
        pieces = f" Your pieces are {' and '.join(map(board.label, own))}." if own else ""
        return f"You and an opponent take turns.{pieces} Your goal is to win."


class OneBoardMatch(Match):
    """Two players take turns on the board of a `TwoPlayerGame`.

    Observation:
        The board's cells and extras, the agent's own score, the opponent's score, the cycles left, and the
        agent's seat. Where the game sets `pieces_per_seat`, the agent's own pieces have the lower values.

    Actions:
        The game's `action_names`, for both seats. An illegal action forfeits.

    Reward:
        With `reward="win"`, the last step pays +1 to the winner and −1 to the loser, or 0 in a draw. With
        `"margin"`, all points are paid to the player who scores them, and taken from the other player.

    Endings:
        The game's own `endings`, and `move_cap`. The winner is the seat that the game's `judge` names, which
        also scores one point. If no seat is named, the player with more points wins.

    Args:
        board: The game, with its options.
        max_cycles: The most moves that each player makes.
        reward: `"win"` or `"margin"`.
    """

    reader, describer = OneBoardReader, OneBoardDescriber
    view = "swipegym.render.games.versus.one_board:OneBoardView"
    profile = "swipegym.agents.games.versus.one_board:OneBoardProfile"

    def __init__(self, board: TwoPlayerGame, max_cycles: int, reward: str) -> None:
        name, most = f"{type(board).__name__}'s pieces_per_seat", (board.cell_values - 1) // 2
        self._pieces = checks.whole_number(name, board.pieces_per_seat, 0, most)
        self._set_up(None, board, max_cycles, reward)
        self.title, self.rules = board.title, _match_rules(board.rules, self._pieces)
        self.options = {**self.options, "board": IMPLIED}

    def __reduce__(self) -> tuple[Any, ...]:
        return create_game, (type(self.base), self.options)

    def opponent_obs(self, obs: np.ndarray) -> np.ndarray:
        other, pieces = super().opponent_obs(obs), self._pieces
        cells = other[..., : self.base.cell_count]
        cells += np.where(cells <= pieces, pieces, -pieces) * ((cells > 0) & (cells <= 2 * pieces))
        return other
