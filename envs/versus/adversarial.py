"""Adversarial 2048, in which one player slides the tiles and the other places each new tile."""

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
from ..symmetry import Symmetry
from .match import Match, conclude, pass_turn, show
from .states import MatchDescriber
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


class AdversarialDescriber(MatchDescriber):
    """Tells each seat its own role."""

    def goal(self, seat: int) -> str:
        if seat == SLIDER:
            return """In this match, an opponent chooses each new tile and its cell, in place of chance. You
                slide. Your goal is to score as many points as you can."""
        order = "row by row" + ", and one layer or square after another" * (len(self.game.board_shape) > 2)
        return f"""In this match, an opponent slides, and you choose each new tile and its cell, in place of
            chance. The cells are numbered from 0 at the top left, {order}. Your goal is to keep the
            opponent's score as low as you can."""


class Adversarial(Match):
    """The slider swipes as in 2048, and the placer then chooses the new tile's cell and value.

    Observation:
        The one-player observation of the board, the agent's own score, the opponent's score, the cycles left,
        and the agent's seat. Seat 0 is the slider, and only the slider scores. A cycle is one move by each
        player.

    Actions:
        Both seats have the same action space, so that one policy can play both. The swipes come first, and
        then an action for each cell and each tile that can be placed. In 2048, `4 + 2 * cell` places a 2, and
        the next action places a 4. The action mask allows only the mover's own kind of action.

    Reward:
        The points of each merge are paid to the slider and taken from the placer.

    Endings:
        The placer wins if the slider has no move left. The slider wins at any other ending, such as
        `move_cap`, which comes after `max_cycles` cycles.

    Args:
        game: The id or short name of a one-player game in which tiles merge.
        max_cycles: The most moves that each player makes, up to 1,000,000.
        **options: The options of the one-player game.
    """

    title = "Adversarial 2048"
    view = "swipegym.render.games.versus.adversarial:AdversarialView"
    profile = "swipegym.agents.games.versus.profile:AdversarialProfile"
    describer = AdversarialDescriber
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
        """Find the action that places a tile.

        Args:
            cell: The cell's index, in row order.
            kind: The tile's index in `placeable`.

        Returns:
            The placer's action.
        """
        return self.first_placing + cell * len(self.placeable) + kind

    def symmetries(self) -> list[Symmetry]:
        """Declare the board's symmetries that only move cells, in which each placing follows its cell.

        Returns:
            Those symmetries.
        """
        moving: list[Any] = [
            each for each in self.base.symmetries() if each.values is None and each.cells is not None
        ]
        kinds, swipes = range(len(self.placeable)), range(self.first_placing)
        return [
            each._replace(
                actions=[
                    *np.ravel(swipes if each.actions is None else each.actions),
                    *(self.placing(cell, kind) for cell in np.ravel(each.cells) for kind in kinds),
                ]
            )
            for each in moving
        ]

    def placing_of(self, action: float) -> tuple[int, int]:
        """Decode a placer's action. This is the inverse of `placing`.

        Args:
            action: An action that places a tile.

        Returns:
            The cell's index, and the tile's index in `placeable`.
        """
        return divmod(int(action) - self.first_placing, len(self.placeable))

    def results(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The seats have different roles, so the agent with the higher score as slider wins both episodes."""
        return np.tile(np.sign(self.payoffs(first) - self.payoffs(second)), (2, 1))
