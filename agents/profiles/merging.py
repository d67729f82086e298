"""2048, and the other games in which tiles merge."""

from typing import Any

import numpy as np

from ...envs.merging import MergeGame
from ...envs.state.game_options import all_options
from ...envs.twenty48 import Twenty48
from ..search.heuristics import SearchPlan, empty_cells
from . import NETWORKS, Profile

_PATTERNS = "swipegym.agents.sb3.afterstate_networks.patterns"
# The four 6-tuples of Yeh and others (2016).
_TUPLES = [[0, 1, 2, 3, 4, 5], [4, 5, 6, 7, 8, 9], [0, 1, 2, 4, 5, 6], [4, 5, 6, 8, 9, 10]]
_SYMMETRIC = {
    "symmetric_patterns": f"{_PATTERNS}:symmetric_patterns",
    "symmetric_patterns_16": f"{_PATTERNS}:symmetric_patterns_16",
}


def _learning_rate(game: MergeGame) -> dict[str, float]:
    """Of `afterstate`. More axes have more symmetries, so each weight counts many times in a value."""
    rate = {3: 0.003, 4: 0.0007}.get(len(game.board_shape))
    return {"learning_rate": rate} if rate else {}


class VariantProfile(Profile):
    """For a game with rules or extras of its own, which need not be the same in every direction."""

    game: MergeGame
    networks = {"relations": f"{NETWORKS}.relations:Relations"} | Profile.networks
    afterstate_networks = Profile.afterstate_networks | _SYMMETRIC
    unnamed_network = "symmetric_patterns_16"

    def ppo_settings(self) -> dict[str, Any]:
        return {}

    def ntuple_settings(self) -> dict[str, Any] | None:
        """The more kinds of tile a tuple tells apart, the fewer cells it can cover."""
        if self.game.board_shape != (4, 4):
            return None
        values = self.game.cell_values
        cells = 6 if values <= 16 else 5 if values <= 28 else 4
        return {"tuples": [each[:cells] for each in _TUPLES], "tile_values": max(values, 16)}


class MergeProfile(VariantProfile):
    afterstate_networks = _SYMMETRIC | Profile.afterstate_networks

    def search_plan(self) -> SearchPlan:
        depth = 4 if len(self.game.board_shape) == 2 else 3  # More axes give more moves to try.
        return SearchPlan(depth, (6, 3, 2), empty_cells, weight=60.0, loss=3000.0)

    def ppo_settings(self) -> dict[str, Any]:
        return {
            "gamma": 0.997,
            "ent_coef": 0.025,
            "vf_coef": 2.0,
            "reward_scale": self.reward_scale(0.025, 0.5),
        }

    def afterstate_settings(self) -> dict[str, Any]:
        return {"reward_scale": self.reward_scale(0.02), **_learning_rate(self.game)}


class SixteenValuesProfile(MergeProfile):
    """For a game whose learners all but never pass 32,768, so 16 values of a cell will do."""

    def afterstate_settings(self) -> dict[str, Any]:
        return {"network": "symmetric_patterns_16", **_learning_rate(self.game)}


class DoublingProfile(SixteenValuesProfile):
    """2048 on up to 16 cells."""

    def __init__(self, game: MergeGame) -> None:
        super().__init__(game)
        self._is_classic = game.board_shape == (4, 4)
        self.hint = ("swipegym/2048-v0", "ntuple") if type(game) is Twenty48 and self._is_classic else None
        self.downgrades = all_options(game)["stop_at"] is None

    def ntuple_settings(self) -> dict[str, Any] | None:
        return {"tuples": _TUPLES, "tile_values": 16} if self._is_classic else None


def doubles(game: MergeGame) -> bool:
    """Whether it has 2048's own rules: each tile merges with its like alone, into twice its number."""
    tiles = np.arange(game.cell_values)
    alike = np.diag(np.where((tiles > 0) & (tiles < tiles[-1]), tiles + 1, 0))
    plain = game.rules == MergeGame.rules and game.numbers[1:] == tuple(
        2**tile for tile in tiles[1:].tolist()
    )
    return plain and np.array_equal(game.tables["merged"][0], alike)


def profile_for(game: MergeGame) -> Profile:
    if game.rules != MergeGame.rules or game.extras:
        return VariantProfile(game)
    return (DoublingProfile if doubles(game) and game.cell_count <= 16 else MergeProfile)(game)
