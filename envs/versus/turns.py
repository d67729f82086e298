"""The rules of a match in which the players take turns on one board."""

from functools import cache

from ..compiling import shared_rule
from ..game import Rules
from ..state.records import Record
from .match import conclude, credit, leader, pass_turn, show


@cache
def turn_rules(base: Rules) -> Rules:
    """Make a match's rules from those of its board.

    Args:
        base: The board's rules. They draw from the match's random number generator, so the same seed and
            actions give the same boards as in the one-player game.

    Returns:
        Rules in which each player keeps the points of their own moves, and the higher total wins.
    """
    start_board, act_on_board, chance_on_board, judge_board = base[:4]
    preview_board, progress_on_board = base.preview or base.act, base.progress

    @shared_rule
    def start(state: Record, tables: Record, deal: bool) -> None:
        board = state.boards[0]
        board.stream, state.cycles_left = state.stream, tables.max_cycles
        start_board(board, tables.board[0], deal)
        state.stream = board.stream

    @shared_rule
    def act(state: Record, tables: Record, action: int, log: Record | None) -> int:
        board = state.boards[0]
        points = act_on_board(board, tables.board[0], action, log)
        state.stream = board.stream
        return credit(state, state.turn, board, points)

    @shared_rule
    def chance(state: Record, tables: Record, log: Record | None) -> int:
        board = state.boards[0]
        board.stream = state.stream
        points = credit(state, state.turn, board, chance_on_board(board, tables.board[0], log))
        state.stream = board.stream
        pass_turn(state)
        return points

    @shared_rule
    def judge(state: Record, tables: Record) -> int:
        board = state.boards[0]
        board.ending = judge_board(board, tables.board[0])
        for action in range(len(board.legal)):
            state.legal[action] = board.legal[action]
        return conclude(state, tables, board.ending, leader(state.scores[0], state.scores[1]))

    @shared_rule
    def preview(state: Record, tables: Record, action: int, log: Record | None) -> int:
        return credit(
            state, state.turn, state.boards[0], preview_board(state.boards[0], tables.board[0], action, log)
        )

    @shared_rule
    def progress(state: Record, tables: Record) -> int:
        return progress_on_board(state.boards[0], tables.board[0])  # pyright: ignore[reportOptionalCall]

    return Rules(start, act, chance, judge, preview, progress=base.progress and progress, show=show)
