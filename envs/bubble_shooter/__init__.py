"""Bubble Shooter: aim a cannon at a hexagonal field. A cell holds its colour, from 1."""

from functools import cache
from typing import TypeVar

import numpy as np

from .. import checks, symmetry
from ..game import Game
from ..state.game_options import level_options
from ..state.records import pack
from .field import COLUMNS, ROWS, neighbour_table
from .levels import COLOURS, FOULS_PER_ROW, LEVELS, SHOTS_PER_LEVEL, formation_table
from .rules import ENDINGS, RULES, SHOTS_PER_NOTCH
from .states import BubbleDescriber, BubbleReader

ANGLES = 81
_STEPS_TO_THE_SIDE = (ANGLES - 1) / 2
_Aims = TypeVar("_Aims", float, np.ndarray)


class BubbleShooter(Game):
    """Bubble Shooter, in which a cannon fires coloured bubbles at a hexagonal field.

    A shot that joins a group of three or more bubbles of one colour pops the group, and any bubbles that no
    longer hang from the ceiling drop. A shot that pops nothing is a foul, and every fifth foul adds a row at
    the top. Clearing the board starts the next of 8 levels. `info["level"]` counts from 1.

    Observation:
        A cell holds a colour from 1 to 6, or 0 if it is empty. `loaded` and `next` are the colours of this
        shot and the next. A row is shifted right by half a bubble if its index plus `stagger` is odd. `fouls`
        counts the fouls since the last new row, `level` counts from 0, and `shots_gauge` is the number of
        shots left divided by 50, rounded up.

    Actions:
        An action aims the cannon, from 10° (far left) to 170° (far right). Discrete actions are 2° apart. A
        shot bounces off the side walls, and sticks at its first contact with a bubble or the ceiling. Every
        action is always legal.

    Reward:
        A popped bubble scores 10, and a dropped bubble scores 20. Clearing the board scores 80 for each
        unused shot.

    Endings:
        `danger_line` means that a bubble is below the 14th row. `out_of_shots` means that the level's 400
        shots ran out. `cleared` means that the last level was cleared, and sets `info["won"]`.

    Args:
        continuous: Whether the action is one number from -1 (far left) to 1 (far right), instead of one of 81
            angles. A number outside that range is clipped.
        start_level: The first level, from 1 to 8.
        last_level: The level whose clearing wins the episode, from `start_level` to 8. None means 8.
    """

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

    def aim_of(self, action: _Aims) -> _Aims:
        """Convert an action to an aim.

        Args:
            action: An action of the kind that the game takes, or an array of discrete actions.

        Returns:
            The aim, from -1 (far left) to 1 (far right).
        """
        if self.continuous:
            return float(np.clip(action, -1, 1))  # pyright: ignore[reportReturnType]
        return action / _STEPS_TO_THE_SIDE - 1

    def action_for(self, aim: float) -> float:
        """Convert an aim to an action.

        Args:
            aim: The aim, from -1 (far left) to 1 (far right).

        Returns:
            The nearest action, rounded exactly as an env will read it.
        """
        return float(np.float32(aim)) if self.continuous else round((aim + 1) * _STEPS_TO_THE_SIDE)

    def symmetries(self) -> list[symmetry.Symmetry]:
        """Declare the renamings of the colours that every level has.

        The mirror is no symmetry, since a shot that is equally near two cells takes the left one.

        Returns:
            Those symmetries, or none if a subclass has changed the rules.
        """
        swaps = symmetry.of_colours(self.cell_values, LEVELS[0][1], ("loaded", "next"))
        return swaps if self.rules == RULES else []

    def label(self, value: int) -> str:
        """Name a bubble.

        Args:
            value: The value of a cell that is not empty.

        Returns:
            The first letter of the bubble's colour.
        """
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
