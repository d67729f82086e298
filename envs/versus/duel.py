"""The duel, which makes any one-player game into a game for two."""

from typing import Any

from ..registry import make_game
from .match import Match
from .turns import turn_rules


class Duel(Match):
    title = "Duel"
    view = "swipegym.render.games.versus.duel:DuelView"
    profile = "swipegym.agents.games.versus.profile:DuelProfile"

    def __init__(
        self, /, game: str = "swipegym/2048-v0", max_cycles: int = 100, reward: str = "win", **options: Any
    ) -> None:
        self._set_up(game, make_game(game, **options), max_cycles, reward)
        self.title, self.rules = f"{self.base.title} duel", turn_rules(self.base.rules)
        self.options = {"game": self.base_id, **self.options}
