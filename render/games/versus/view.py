"""The base of the two-player games' views."""

from collections.abc import Sequence

from ....envs.game import ILLEGAL_MOVE, PLAYING
from ....envs.state.records import Record
from ....envs.versus.match import Match
from ...controls import Controls
from ...drawing import widgets
from ...drawing.canvas import Canvas
from ...drawing.colours import faded, mixed
from ...drawing.geometry import Rect
from ...drawing.marks import shortened
from ...stage import make_view
from ...view import View

_ROUNDS_WIDTH, _LAST_ROUNDS, _MOST_COUNTED = 88, 5, 500


class MatchView(View):
    """Draws a match with the view of its one-player game, under a heading with the players and their scores.

    A subclass defines `animate` and `how_to`.

    Args:
        game: The match to draw.
    """

    game: Match
    default_names = ("Player 1", "Player 2")
    seat: int | None = None
    """The person's seat, or None if two agents are playing."""

    def __init__(self, game: Match) -> None:
        super().__init__(game)
        self.names = self.default_names
        self.board = board = make_view(game.base)
        self.theme, self.buttons, board.in_match = board.theme, board.buttons, True
        self.board_box, self.message_box = board.board_box, board.message_box
        self.music, self.game_over_sound = board.music, board.game_over_sound
        self.events = (*self.events, *board.events)

    def take_seat(self, seat: int) -> None:
        self.seat = seat

    def name_players(self, names: Sequence[str]) -> None:
        is_mirror = names[0] == names[1]
        self.names = [
            shortened(f"{name} {seat + 1}" if is_mirror else name) for seat, name in enumerate(names)
        ]

    def name_action(self, action: float) -> str:
        return self.board.name_action(action)

    def caption(self, before: Record, action: float) -> str | None:
        """Tell of every move but the person's own."""
        mover = int(before.turn)
        return None if mover == self.seat else f"{self.names[mover]} played {self.name_action(action)}"

    def statistics(self, state: Record) -> dict[str, str]:
        return self.board.statistics(state.boards[(self.seat or 0) % len(state.boards)]) | super().statistics(
            state
        )

    def controls(self) -> Controls:
        return self.board.controls()

    def draw_controls(self, canvas: Canvas, controls: Controls, state: Record, now: float) -> None:
        controls.draw(canvas, state.boards[0], now)

    def draw_backdrop(self, canvas: Canvas) -> None:
        self.board.draw_backdrop(canvas)

    def draw_board(self, canvas: Canvas, state: Record) -> None:
        self.board.draw_board(canvas, state.boards[0])

    def prepare(self, state: Record) -> None:
        self.board.prepare(state.boards[0])

    def draw_opening(self, canvas: Canvas, state: Record, share: float) -> None:
        self.board.draw_opening(canvas, state.boards[0], share)

    def heading_of(self, action: int) -> float | None:
        return self.board.heading_of(action) if action < len(self.game.base.action_names) else None

    def draw_status(self, canvas: Canvas, state: Record) -> None:
        self.board.draw_status(canvas, state.boards[0])

    def scores(self, state: Record, total: int) -> list[int]:
        """Return both scores as they are shown during a move, given their total as it counts up."""
        scores, uncounted = state.scores.tolist(), total - int(state.score)
        scores[state.turn if uncounted > 0 else 1 - state.turn] += uncounted
        return scores

    def draw_scores(self, canvas: Canvas, state: Record, score: int, best: int) -> None:
        for seat, points in enumerate(self.scores(state, score)):
            to_move = seat == state.turn and state.ending == PLAYING
            self.draw_tally(canvas, self.score_boxes[seat], self.names[seat], points, to_move)
        self.draw_rounds(canvas, state)

    @property
    def score_boxes(self) -> list[Rect]:
        """The two ends of the heading. The rounds that are left show between them."""
        x, y, width, height = self.board.heading_box
        side = (width - _ROUNDS_WIDTH) / 2
        return [Rect(x + way * (width - side) / 2, y, side, height) for way in (-1, 1)]

    def draw_rounds(self, canvas: Canvas, state: Record) -> None:
        left, box = int(state.cycles_left), self.board.heading_box._replace(width=_ROUNDS_WIDTH + 4)
        ink = (self.board.news_colour or self.theme.ink) if left <= _LAST_ROUNDS else self.theme.ink
        # A cap that is only a safeguard is not worth counting down to.
        label, rounds = (
            ("ROUNDS LEFT", left) if left <= _MOST_COUNTED else ("ROUND", self.game.max_cycles - left + 1)
        )
        widgets.tally(canvas, box, label, f"{rounds:,}", faded(ink, 0.8), ink)

    def draw_tally(self, canvas: Canvas, box: Rect, label: str, number: int, lit: bool) -> None:
        theme = self.theme
        ink = theme.button_ink if lit else theme.ink
        canvas.shape(box, 11, theme.button if lit else mixed(theme.page, theme.ink, 0.14))
        widgets.tally(canvas, box, label.upper(), str(number).replace("-", "−"), faded(ink, 0.8), ink)

    def winner(self, state: Record) -> int | None:
        """Return the winning seat, or None for a draw or an unfinished episode."""
        return (None, 0, 1)[self.game.outcomes(state).item()]

    def has_won(self, state: Record) -> bool:
        return self.winner(state) is not None and self.seat in (None, self.winner(state))

    def ending_title(self, state: Record) -> str:
        if (winner := self.winner(state)) is None:
            return "A draw"
        return "You win!" if winner == self.seat else f"{self.names[winner]} wins"

    def ending_line(self, state: Record, is_best: bool = False) -> str:
        if state.ending == ILLEGAL_MOVE:
            return "by an illegal move"
        first = self.winner(state) or 0
        return f"{state.scores[first]:,} to {state.scores[1 - first]:,}"
