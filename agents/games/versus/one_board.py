"""The profile of a user's two-player game, which needs to know nothing of its rules."""

import math
from typing import Any

from ....envs.registry import resolve
from ...profiles import Profile, SearchPlan
from ...search.heuristics import nothing
from .profile import MatchProfile

_POSITIONS_PER_MOVE, _DEEPEST, _SAMPLES = 120_000, 8, 2


class OneBoardProfile(MatchProfile):
    networks = Profile.networks

    def search_plan(self) -> SearchPlan:
        """Minimax on points and wins, as deep as a fixed number of positions allows."""
        outcomes = 1 if self.game.base.rules.preview else _SAMPLES
        depth = int(math.log(_POSITIONS_PER_MOVE, max(len(self.game.action_names) * outcomes, 2)))
        depth = min(max(depth, 2), _DEEPEST)
        return SearchPlan(depth, (_SAMPLES,), nothing, loss=10_000.0, zero_sum=True, discount=0.99)

    def afterstate_network(self, name: str, layers: list[int]) -> Any:
        """Each seat has a network of its own, since a board that is good for one is bad for the other."""
        roles = [self._board.afterstate_network(name, layers) for _ in self.game.seats]
        return resolve("swipegym.agents.games.versus.afterstate_network:Seats")(roles)
