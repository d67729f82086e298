"""The profile of Words."""

from pathlib import Path

from ...profiles import Profile, SearchPlan
from ...search.heuristics import empty_cells


class WordsProfile(Profile):
    hyperparameter_file = Path(__file__).with_name("hyperparameters.toml")
    networks = {"trigrams": "swipegym.agents.games.words.network:Trigrams", **Profile.networks}  # noqa: RUF012

    def search_plan(self) -> SearchPlan:
        return SearchPlan(2, (12, 3), empty_cells, weight=6.0, loss=1000.0)
