"""The view of a game in which two players take turns on one board, such as a user's own."""

from ....envs.events import Event
from ....envs.state.records import Record
from ....envs.versus.match import Match
from ...view import Motion
from .view import MatchView


class OneBoardView(MatchView):
    reply_seconds = 0.25

    def __init__(self, game: Match) -> None:
        super().__init__(game)
        self.how_to = self.board.how_to

    def animate(self, before: Record, action: float, events: list[Event], after: Record) -> Motion:
        return self.board.animate(before.boards[0], action, events, after.boards[0])
