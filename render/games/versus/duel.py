"""The view of a duel: the one-player scene, with both scores and the number of rounds that are left."""

from ....envs.events import Event
from ....envs.state.records import Record
from ....envs.versus.match import Match
from ...drawing.canvas import Canvas
from ...drawing.colours import faded
from ...drawing.geometry import HEIGHT, WIDTH
from ...view import Motion
from .cards import DUEL_CARDS
from .view import MatchView

_LAST_CYCLES = 5
_RULES = "You take turns on one board, and each keeps\nthe points of their own moves. Most points wins."


class DuelView(MatchView):
    cards = DUEL_CARDS
    reply_seconds = 0.25

    def __init__(self, game: Match) -> None:
        super().__init__(game)
        self.how_to = f"{self.board.how_to}\n{_RULES}"
        self.note_height = HEIGHT - 20

    def draw_status(self, canvas: Canvas, state: Record) -> None:
        super().draw_status(canvas, state)
        left = int(state.cycles_left)
        ink = faded(self.theme.ink, 1.0 if left <= _LAST_CYCLES else 0.6)
        canvas.text(f"{left} ROUND{'S' * (left != 1)} LEFT", (WIDTH / 2, HEIGHT - 13), 11, ink)

    def animate(self, before: Record, action: float, events: list[Event], after: Record) -> Motion:
        return self.board.animate(before.boards[0], action, events, after.boards[0])
