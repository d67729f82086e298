"""The profile of Bubble Shooter. With continuous aim, agents plan with the 81 angles."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ....envs.bubble_shooter import BubbleShooter
from ....envs.bubble_shooter.field import COLUMNS, ROWS
from ....envs.bubble_shooter.levels import FOULS_PER_ROW
from ....envs.bubble_shooter.rules import FOULS, STAGGER
from ....envs.compiling import rule
from ....envs.registry import resolve
from ....envs.state.records import Record
from ...profiles import ExpertPlan, Profile, SearchPlan
from ...registry import AgentSpec
from ...search.sampling import SearchAgent
from .features import FEATURES


@rule
def _bubbles_left(rules: Any, state: Record, tables: Record, model: Any) -> float:
    """Charge for each bubble left, less beside one of its colour, and for each foul as part of a new row."""
    cells, neighbours = state.cells, tables.neighbours[state.extras[STAGGER]]
    work = state.extras[FOULS] * COLUMNS / FOULS_PER_ROW
    for cell in range(min(state.depth + 1, ROWS) * COLUMNS):
        if cells[cell]:
            alike = False
            for side in range(6):
                alike |= (neighbours[cell, side] != cell) & (cells[neighbours[cell, side]] == cells[cell])
            work += 0.5 if alike else 1.25
    return -work * model.weight


def tidiest_shot(game: BubbleShooter) -> SearchAgent:
    """Make the `rule` agent. `search`'s own heuristic, with no search, is the best simple rule."""
    return SearchAgent(game, depth=1)


class BubbleProfile(Profile):
    agents = {**Profile.agents, "rule": AgentSpec(f"{__name__}:tidiest_shot")}  # noqa: RUF012
    hyperparameter_file = Path(__file__).with_name("hyperparameters.toml")
    networks = {  # noqa: RUF012
        "aims": "swipegym.agents.games.bubble_shooter.network:Aims",
        "landings": "swipegym.agents.games.bubble_shooter.landings:Landings",
        **Profile.networks,
    }
    afterstate_networks = {  # noqa: RUF012
        "pile": "swipegym.agents.games.bubble_shooter.afterstate_network:Pile",
        **Profile.afterstate_networks,
    }
    unnamed_network = "pile"
    hint = "expert"

    @cached_property
    def twin(self) -> BubbleShooter:
        return (
            type(self.game)(**self.game.options | {"continuous": False})
            if self.game.continuous
            else self.game
        )

    def from_twin(self, actions: np.ndarray) -> np.ndarray:
        return self.twin.aim_of(actions[:, None]).astype(np.float32) if self.game.continuous else actions

    def search_plan(self) -> SearchPlan:
        return SearchPlan(2, (1,), _bubbles_left, weight=60.0, loss=20_000.0)

    def expert_plan(self) -> ExpertPlan:
        return ExpertPlan(self.twin, FEATURES, 2, (2,), margin=400.0, cost=128)

    def gaussian_policy(self, layers: list[int]) -> tuple[Any, dict[str, Any]]:
        return resolve("swipegym.agents.sb3.aim_policy:aim_policy")(layers)
