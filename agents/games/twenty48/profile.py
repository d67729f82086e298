"""The profiles of 2048, and of the other games in which tiles merge."""

from pathlib import Path

import numpy as np

from ....envs.merging import MergeGame
from ....envs.twenty48 import Twenty48
from ...profiles import Profile, SearchPlan
from ...registry import AgentSpec
from ...scripted import neighbours
from ...search.heuristics import empty_cells

_SYMMETRIC = {
    "symmetric_patterns": "swipegym.agents.games.twenty48.afterstate_network:symmetric_patterns",
    "symmetric_patterns_16": "swipegym.agents.games.twenty48.afterstate_network:symmetric_patterns_16",
}
_EXPERT = AgentSpec(
    "swipegym.agents.games.twenty48.expert.player:ExpertAgent",
    "swipegym.agents.games.twenty48.expert.trainer",
    searches=True,
)
_DIFFERENCE_COST = 0.25


class OwnRulesProfile(Profile):
    """The profile of a merging game with rules or extras of its own, which need not be symmetric."""

    game: MergeGame
    agents = {  # noqa: RUF012
        **Profile.agents,
        "optimal": AgentSpec("swipegym.agents.exact.optimal:OptimalAgent"),
        "ntuple": AgentSpec(
            "swipegym.agents.games.twenty48.ntuple.player:NTupleAgent",
            "swipegym.agents.games.twenty48.ntuple.trainer",
            searches=True,
        ),
    }
    hyperparameter_file = Path(__file__).with_name("hyperparameters.toml")
    networks = {"relations": "swipegym.agents.games.twenty48.network:Relations", **Profile.networks}  # noqa: RUF012
    afterstate_networks = {**Profile.afterstate_networks, **_SYMMETRIC}  # noqa: RUF012
    unnamed_network = "symmetric_patterns_16"

    def variants(self) -> list[str]:
        return [*self._untuned_variants(), "own_rules"]


class MergeProfile(OwnRulesProfile):
    """The profile of a game with 2048's rules, on any board and with any tiles."""

    afterstate_networks = {**_SYMMETRIC, **Profile.afterstate_networks}  # noqa: RUF012
    tiles = "any_tiles"

    def __init__(self, game: MergeGame) -> None:
        super().__init__(game)
        if len(game.board_shape) > 2 and game.board_shape == game.default_shape:
            self.hint = "expert"

    def rule_of_thumb(self, afterstates: np.ndarray) -> np.ndarray:
        """Add the number of each two equal neighbours, and charge for the difference between any others."""
        first, second = neighbours(np.array(self.game.numbers)[afterstates["cells"]], self.game.board_shape)
        return (first * (first == second) - _DIFFERENCE_COST * np.abs(first - second)).sum(axis=-1)

    def search_plan(self) -> SearchPlan:
        depth = 4 if len(self.game.board_shape) == 2 else 3  # More axes give more moves to try.
        return SearchPlan(depth, (6, 3, 2), empty_cells, weight=60.0, loss=3000.0)

    def variants(self) -> list[str]:
        return ["plain_rules", self.tiles, f"{len(self.game.board_shape)}_axes"]


class SixteenValuesProfile(MergeProfile):
    """The profile of 2048 on a board where learners all but never pass 32,768."""

    tiles = "sixteen_values"

    def __init__(self, game: MergeGame) -> None:
        super().__init__(game)
        self._is_classic = type(game) is Twenty48 and game.board_shape == (4, 4)
        if self._is_classic:
            self.hint, self.agents = "ntuple", {**self.agents, "expert": _EXPERT}
            self.networks = {**self.networks, "cornered": "swipegym.agents.games.twenty48.cornered:Cornered"}

    def variants(self) -> list[str]:
        return [*super().variants(), *["classic"] * self._is_classic]


def doubles(game: MergeGame) -> bool:
    """Return whether a game has 2048's own rules: each tile merges with its like alone, into its double."""
    tiles = np.arange(game.cell_values)
    alike = np.diag(np.where((tiles > 0) & (tiles < tiles[-1]), tiles + 1, 0))
    powers_of_two = game.numbers[1:] == tuple(2**tile for tile in tiles[1:].tolist())
    plain = game.rules == MergeGame.rules and not game.extras
    return plain and powers_of_two and np.array_equal(game.tables["merged"][0], alike)


def profile_for(game: MergeGame) -> Profile:
    if game.rules != MergeGame.rules or game.extras:
        return OwnRulesProfile(game)
    return (SixteenValuesProfile if doubles(game) and game.cell_count <= 16 else MergeProfile)(game)
