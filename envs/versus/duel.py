"""The duel, which turns any one-player game into a two-player game."""

from typing import Any

from ..registry import make_game
from .match import Match
from .turns import turn_rules


class Duel(Match):
    """Two players take turns on the board of a one-player game. Each keeps the points of their own moves.

    Observation:
        The one-player observation of the board, the agent's own score, the opponent's score, the cycles left,
        and the agent's seat. A cycle is one move by each player.

    Actions:
        Both seats have the actions of the one-player game.

    Reward:
        With `reward="win"`, the last step pays +1 to the winner and −1 to the loser, or 0 in a draw. With
        `"margin"`, each move's points are paid to the mover and taken from the opponent.

    Endings:
        The episode ends when the one-player game does, or with `move_cap` after `max_cycles` cycles. The
        player with the higher score wins.

    Args:
        game: The id or short name of any one-player game.
        max_cycles: The most moves that each player makes, up to 1,000,000.
        reward: `"win"` or `"margin"`.
        **options: The options of the one-player game.
    """

    title = "Duel"
    view = "swipegym.render.games.versus.duel:DuelView"
    profile = "swipegym.agents.games.versus.profile:DuelProfile"

    def __init__(
        self, /, game: str = "swipegym/2048-v0", max_cycles: int = 100, reward: str = "win", **options: Any
    ) -> None:
        self._set_up(game, make_game(game, **options), max_cycles, reward)
        self.title, self.rules = f"{self.base.title} duel", turn_rules(self.base.rules)
        self.options = {"game": self.base_id, **self.options}
