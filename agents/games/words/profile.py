"""The profile of Words."""

from pathlib import Path
from string import ascii_lowercase

import numpy as np

from ....envs.game import Game
from ...profiles import ExpertPlan, Profile, SearchPlan
from ...scripted import neighbours
from ...search.heuristics import empty_cells
from .features import FEATURES

# A vowel is 1, a consonant −1 and an empty cell 0.
_KINDS = np.array([0, *(1 if letter in "aeiou" else -1 for letter in ascii_lowercase)])
_NEIGHBOUR_POINTS = 0.25


class WordsProfile(Profile):
    hyperparameter_file = Path(__file__).with_name("hyperparameters.toml")
    networks = {  # noqa: RUF012
        "trigrams": "swipegym.agents.games.words.network:Trigrams",
        "ngrams": "swipegym.agents.games.words.network:Ngrams",
        **Profile.networks,
    }
    tuned_network = "ngrams"

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        if not game.options.get("words"):  # The shipped network has learnt the built-in words.
            self.hint = "expert"

    def rule_of_thumb(self, afterstates: np.ndarray) -> np.ndarray:
        """Favour a vowel beside a consonant, and charge as much for two of a kind side by side."""
        first, second = neighbours(_KINDS[afterstates["cells"]], self.game.board_shape)
        return -_NEIGHBOUR_POINTS * (first * second).sum(axis=-1)

    def search_plan(self) -> SearchPlan:
        return SearchPlan(2, (12, 3), empty_cells, weight=6.0, loss=1000.0)

    def expert_plan(self) -> ExpertPlan:
        return ExpertPlan(self.twin, FEATURES, 2, (32, 4))
