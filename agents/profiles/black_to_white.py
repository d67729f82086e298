"""Black To White. On physics, agents plan with the grid."""

from functools import cached_property
from typing import Any

from ...envs.game import Game
from ...envs.registry import make_game
from ...envs.state.game_options import all_options
from ..search.heuristics import SearchPlan, empty_cells
from . import NETWORKS, Profile


class BoxProfile(Profile):
    networks = {"line_pairs": f"{NETWORKS}.line_pairs:LinePairs"} | Profile.networks
    afterstate_networks = {
        "likeness": "swipegym.agents.sb3.afterstate_networks.likeness:Likeness"
    } | Profile.afterstate_networks
    unnamed_network = "likeness"

    def search_plan(self) -> SearchPlan:
        return SearchPlan(2, (32, 4), empty_cells, weight=100.0, loss=10_000.0)

    def ppo_settings(self) -> dict[str, Any]:
        return {"learning_rate": 0.003, "gamma": 0.95}

    def dqn_settings(self) -> dict[str, Any]:
        return {"learning_rate": 0.003, "gamma": 0.7}

    def afterstate_settings(self) -> dict[str, Any]:
        return {"n_steps": 8, "batch_size": 512, "learning_rate": 0.002, "gamma": 0.95, "sharpness": 500.0}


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
        """The grid knows nothing of collisions on the way down."""
        return self.game if self.game.match == "contact" else self.twin

    def ppo_settings(self) -> dict[str, Any]:
        return super().ppo_settings() | {"n_envs": 32, "batch_size": 128, "n_epochs": 2}

    def dqn_settings(self) -> dict[str, Any]:
        return super().dqn_settings() | {"n_envs": 32, "batch_size": 128, "target_update_interval": 2000}

    def afterstate_settings(self) -> dict[str, Any]:
        return super().afterstate_settings() | {
            "n_envs": 32,
            "batch_size": 128,
            "n_epochs": 2,
            "learning_rate": 0.001,
        }
