"""The profile of Words."""

from pathlib import Path

from ....envs.game import Game
from ...profiles import ExpertPlan, Profile, SearchPlan
from ...search.heuristics import empty_cells
from .features import FEATURES


class WordsProfile(Profile):
    hyperparameter_file = Path(__file__).with_name("hyperparameters.toml")
    networks = {"trigrams": "swipegym.agents.games.words.network:Trigrams", **Profile.networks}  # noqa: RUF012

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        if not game.options.get("words"):  # The shipped network has learnt the built-in words.
            self.hint = "expert"

    def search_plan(self) -> SearchPlan:
        return SearchPlan(2, (12, 3), empty_cells, weight=6.0, loss=1000.0)

    def expert_plan(self) -> ExpertPlan:
        return ExpertPlan(self.twin, FEATURES, 2, (32, 4))
