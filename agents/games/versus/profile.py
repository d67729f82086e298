"""The profiles of the two-player games, which build on the profile of the game on their boards."""

from functools import cached_property
from typing import Any

import numpy as np

from ....envs.compiling import rule
from ....envs.game import Game
from ....envs.registry import resolve
from ....envs.state.records import Record
from ....envs.versus.adversarial import SLIDER
from ....envs.versus.match import Match
from ...profiles import Profile, SearchPlan, profile_of
from ...search.heuristics import empty_cells, nothing

_FEW_ACTIONS = 8


@rule
def _sliders_room(rules: Any, state: Record, tables: Record, model: Any) -> float:
    room = empty_cells(rules, state.boards[0], tables, model)
    return room if state.turn == SLIDER else -room


class MatchProfile(Profile):
    game: Match
    networks = {"own_board": "swipegym.agents.games.versus.network:OwnBoard", **Profile.networks}  # noqa: RUF012

    def __init__(self, game: Match) -> None:
        super().__init__(game)
        self._board = board = profile_of(game.base)
        self.afterstate_networks, self.unnamed_network = board.afterstate_networks, board.unnamed_network
        self.hyperparameter_file = board.hyperparameter_file

    @cached_property
    def twin(self) -> Game:
        if (board := self._board.twin) is self.game.base:
            return self.game
        twin_id = {"game": self._board.twin_id} if self._board.twin_id else {}
        return type(self.game)(**self.game.options | board.options | twin_id)

    def variants(self) -> list[str]:
        # Those settings were tuned for one player.
        return [name for name in self._board.variants() if name != "classic"]

    def from_twin(self, actions: np.ndarray) -> np.ndarray:
        return self._board.from_twin(actions)

    def afterstate_network(self, name: str, layers: list[int]) -> Any:
        """Make a network for both seats, or one for each if the seats play by different rules."""
        roles = [
            self._board.afterstate_network(name, layers) for _ in range(3 - len(self.game.scoring_seats))
        ]
        return resolve("swipegym.agents.games.versus.afterstate_network:Seats")(roles)


class DuelProfile(MatchProfile):
    def search_plan(self) -> SearchPlan:
        """Count only points, since a shared board is worth as much to either player."""
        depth, samples = (3, (16, 4)) if len(self.twin.action_names) <= _FEW_ACTIONS else (2, (2,))
        return SearchPlan(depth, samples, nothing, loss=200.0, zero_sum=True)


class AdversarialProfile(MatchProfile):
    networks = Profile.networks
    # As the placer, `greedy` is no better than `random`.
    opponents = {**Profile.opponents, "Medium": ("search", 2)}  # noqa: RUF012

    def search_plan(self) -> SearchPlan:
        return SearchPlan(4, (1,), _sliders_room, weight=60.0, loss=10_000.0, zero_sum=True)


class BubbleVersusProfile(MatchProfile):
    def search_plan(self) -> None:
        return None
