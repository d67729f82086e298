"""The profiles of Black To White. On physics, most agents plan with the grid."""

from functools import cached_property
from pathlib import Path

import numpy as np

from ....envs.black_to_white.physics import drop_tiles
from ....envs.game import Game
from ....envs.registry import make_game
from ....envs.state.game_options import all_options
from ...profiles import ExpertPlan, Profile, SearchPlan
from ...search.heuristics import empty_cells
from .features import FEATURES

_TIE_BREAK = 1 / 64


class BoxProfile(Profile):
    hyperparameter_file = Path(__file__).with_name("hyperparameters.toml")
    networks = {  # noqa: RUF012
        "line_pairs": "swipegym.agents.games.black_to_white.network:LinePairs",
        "like_pairs": "swipegym.agents.games.black_to_white.like_pairs:LikePairs",
        **Profile.networks,
    }
    tuned_network = "like_pairs"
    afterstate_networks = {  # noqa: RUF012
        "likeness": "swipegym.agents.games.black_to_white.afterstate_network:Likeness",
        **Profile.afterstate_networks,
    }
    unnamed_network = "likeness"
    hint = "expert"

    def rule_of_thumb(self, afterstates: np.ndarray) -> np.ndarray:
        """Break ties by counting the like tiles that meet at a corner."""
        tiles = afterstates["cells"].reshape(*afterstates.shape, *self.game.board_shape)
        diagonals = [(each[..., :-1, :-1], each[..., 1:, 1:]) for each in (tiles, tiles[..., ::-1])]
        return _TIE_BREAK * np.sum([(one == other) & (one > 0) for one, other in diagonals], axis=(0, -2, -1))

    def search_plan(self) -> SearchPlan:
        return SearchPlan(2, (32, 4), empty_cells, weight=100.0, loss=10_000.0)

    def expert_plan(self) -> ExpertPlan:
        return ExpertPlan(self.twin, FEATURES, 2, (32, 4), margin=500.0)


class PhysicsProfile(BoxProfile):
    twin_id = "swipegym/BlackToWhiteGrid-v0"

    @cached_property
    def twin(self) -> Game:
        options = all_options(self.game)
        return make_game(
            str(self.twin_id), start_level=options["start_level"], last_level=options.get("last_level")
        )

    @property
    def previewer(self) -> Game:
        """Preview moves in the physics itself, since the grid knows nothing of collisions on the way down."""
        return self.game if self.game.match == "contact" else self.twin

    def expert_plan(self) -> ExpertPlan:
        return ExpertPlan(self.game, FEATURES, 1, (4, 2), 500.0, 4000, "bodies", drop_tiles)

    def variants(self) -> list[str]:
        return ["physics"]
