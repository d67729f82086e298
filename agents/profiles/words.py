"""Words."""

from typing import Any

from ..search.heuristics import SearchPlan, empty_cells
from . import NETWORKS, Profile


class WordsProfile(Profile):
    networks = {"trigrams": f"{NETWORKS}.trigrams:Trigrams"} | Profile.networks

    def search_plan(self) -> SearchPlan:
        return SearchPlan(2, (12, 3), empty_cells, weight=6.0, loss=1000.0)

    def ppo_settings(self) -> dict[str, Any]:
        return {"learning_rate": 0.01, "gamma": 0.9, "gae_lambda": 0.5}

    def dqn_settings(self) -> dict[str, Any]:
        return {"learning_rate": 0.005, "gamma": 0.8}

    def afterstate_settings(self) -> dict[str, Any]:
        tuned = {"learning_rate": 0.001, "gamma": 0.98, "reward_scale": 0.02, "sharpness": 50.0}
        return {"network": "reading_patterns", **tuned}
