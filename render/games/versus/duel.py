"""The view of a duel."""

from ....envs.versus.match import Match
from .cards import DUEL_CARDS
from .one_board import OneBoardView


class DuelView(OneBoardView):
    cards = DUEL_CARDS

    def __init__(self, game: Match) -> None:
        super().__init__(game)
        self.how_to += (
            "\nTake turns, and keep the points of your own moves.\nThe player with the most points wins."
        )
