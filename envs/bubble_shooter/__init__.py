"""Bubble Shooter: aim a cannon at a hexagonal field. A cell holds its colour, from 1."""

from functools import cache
from typing import Any

import numpy as np

from .. import checks
from ..game import Game
from ..state.game_options import level_options
from ..state.records import pack
from .field import COLUMNS, ROWS, neighbour_table
from .levels import COLOURS, FOULS_PER_ROW, LEVELS, SHOTS_PER_LEVEL, formation_table
from .rules import ENDINGS, RULES, SHOTS_PER_NOTCH
from .states import BubbleDescriber, BubbleReader

ANGLES = 81
_STEPS_TO_THE_SIDE = (ANGLES - 1) / 2


class BubbleShooter(Game):
    title = "Bubble Shooter"
    rules = RULES
    endings = ENDINGS
    board_shape = (ROWS, COLUMNS)
    cell_values = len(COLOURS) + 1
    extras = {  # noqa: RUF012
        "loaded": cell_values,
        "next": cell_values,
        "stagger": 2,
        "fouls": FOULS_PER_ROW,
        "level": len(LEVELS),
        "shots_gauge": SHOTS_PER_LEVEL // SHOTS_PER_NOTCH + 1,
    }
    hidden_fields = (("shots", "i2"), ("depth", "u1"))
    reader, describer = BubbleReader, BubbleDescriber
    view = "swipegym.render.games.bubble_shooter.view:BubbleView"
    profile = "swipegym.agents.games.bubble_shooter.profile:BubbleProfile"

    def __init__(self, continuous: bool = False, start_level: int = 1, last_level: int | None = None) -> None:
        self.continuous = bool(checks.one_of("continuous", continuous, (False, True)))
        self.options = {"continuous": self.continuous, **level_options(start_level, last_level, len(LEVELS))}
        self.action_names = ("aim",) if continuous else tuple(f"{10 + 2 * n}°" for n in range(ANGLES))
        self.tables = _tables(**self.options)

    def aim_of(self, action: Any) -> Any:
        """From -1 at the left to 1 at the right."""
        return float(np.clip(action, -1, 1)) if self.continuous else action / _STEPS_TO_THE_SIDE - 1

    def action_for(self, aim: float) -> float:
        """The action nearest to an aim, exactly as an env will read it."""
        return float(np.float32(aim)) if self.continuous else round((aim + 1) * _STEPS_TO_THE_SIDE)

    def label(self, value: int) -> str:
        return COLOURS[value - 1][0].upper()


@cache
def _tables(continuous: bool, start_level: int, last_level: int = len(LEVELS)) -> np.ndarray:
    return pack(
        neighbours=neighbour_table(),
        formations=formation_table(),
        colours=np.array([colours for _, colours in LEVELS], np.uint8),
        first_level=start_level - 1,
        last_level=last_level - 1,
        first_aim=0.0 if continuous else -1.0,
        aim_steps=1.0 if continuous else _STEPS_TO_THE_SIDE,
    )
