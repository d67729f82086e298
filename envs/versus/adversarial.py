"""One player slides, and the other picks each new tile's cell and value.

Both have one action space, so that one policy can serve both: the swipes, then each value for each cell.
"""

from functools import cache
from typing import Any

import numpy as np

from .. import sliding
from ..compiling import rule
from ..game import Rules
from ..merging import MergeGame
from ..merging.rules import NO_MOVES
from ..registry import make_game
from ..state.records import Record
from .match import Match, conclude, pass_turn, show
from .turns import turn_rules

SLIDER, PLACER = 0, 1


@rule
def _chance(state: Record, tables: Record, log: Record | None) -> int:
    pass_turn(state)
    return 0


@cache
def _rules(base: Rules) -> Rules:
    start, slide, judge_board = turn_rules(base).start, turn_rules(base).act, base.judge

    @rule
    def act(state: Record, tables: Record, action: int, log: Record | None) -> int:
        if state.turn == SLIDER:
            return slide(state, tables, action, log)
        cell, kind = divmod(action - len(state.boards[0].legal), len(tables.placeable))
        sliding.place(state.boards[0], cell, tables.placeable[kind], log)
        return 0

    @rule
    def judge(state: Record, tables: Record) -> int:
        board, kinds = state.boards[0], len(tables.placeable)
        board.ending = judge_board(board, tables.board[0])
        for swipe in range(len(board.legal)):
            state.legal[swipe] = board.legal[swipe] and state.turn == SLIDER
        for cell in range(len(board.cells)):
            for kind in range(kinds):
                state.legal[len(board.legal) + cell * kinds + kind] = (board.cells[cell] == 0) & (
                    state.turn == PLACER
                )
        return conclude(state, tables, board.ending, -1 if board.ending == NO_MOVES else 1)

    return Rules(start, act, _chance, judge, progress=turn_rules(base).progress, show=show)


class Adversarial(Match):
    title = "Adversarial 2048"
    view = "swipegym.render.games.versus.adversarial:AdversarialView"
    profile = "swipegym.agents.games.versus.profile:AdversarialProfile"
    seats = ("slider_0", "placer_0")
    scoring_seats = (SLIDER,)

    def __init__(self, /, game: str = "swipegym/2048-v0", max_cycles: int = 100_000, **options: Any) -> None:
        base = make_game(game, **options)
        if not isinstance(base, MergeGame):
            raise ValueError(f"a placer needs a game in which tiles merge, not {base.title}")
        self.placeable, self.first_placing = np.unique(base.tables["bag"]), len(base.action_names)
        self._set_up(game, base, max_cycles, "margin", placeable=self.placeable)
        self.title, self.rules = f"Adversarial {base.title}", _rules(base.rules)
        self.options = {"game": self.base_id, **base.options, "max_cycles": self.max_cycles}
        placings = [(base.label(tile), cell) for cell in range(base.cell_count) for tile in self.placeable]
        self.action_names = (*base.action_names, *(f"a {label} in cell {cell}" for label, cell in placings))

    def placing(self, cell: int, kind: int) -> int:
        """The action that puts `placeable[kind]` in a cell."""
        return self.first_placing + cell * len(self.placeable) + kind

    def placing_of(self, action: float) -> tuple[int, int]:
        return divmod(int(action) - self.first_placing, len(self.placeable))

    def results(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The seats are unlike, so the agent that slid to the higher score takes both games of a pair."""
        return np.tile(np.sign(self.payoffs(first) - self.payoffs(second)), (2, 1))
