"""Bubble Shooter: aim a cannon at a hexagonal field. A cell holds its colour, from 1."""

from functools import cache
from typing import Any

import numpy as np

from .. import checks
from ..bounds import Bounds
from ..compiling import from_python, rule
from ..game import Game
from ..records import Record, pack
from .field import COLUMNS, ROWS, neighbour_table
from .levels import COLOURS, FOULS_PER_ROW, LEVELS, SHOTS_PER_LEVEL, formation_table
from .rules import (
    ENDINGS,
    FOULS,
    LEVEL,
    LOADED,
    NEXT,
    RULES,
    SHOTS_GAUGE,
    SHOTS_PER_NOTCH,
    STAGGER,
    drop_loose,
)

ANGLES = 81
_STEPS_TO_THE_SIDE = (ANGLES - 1) / 2


@from_python
@rule
def _drop_all_loose(boards: np.ndarray, staggers: np.ndarray, tables: np.ndarray) -> None:
    for index in range(len(boards)):
        drop_loose(boards[index], tables[0].neighbours[staggers[index]], None)


class BubbleShooter(Game):
    title = "Bubble Shooter"
    rules = RULES
    view = "swipegym.render.views.bubble_shooter:BubbleView"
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
    board_extras = ("stagger",)
    start_options = ("start_level",)
    hidden_fields = (("shots", "i2"), ("depth", "u1"))

    def __init__(self, continuous: bool = False, start_level: int = 1) -> None:
        self.continuous = bool(checks.one_of("continuous", continuous, (False, True)))
        start_level = checks.whole_number("start_level", start_level, 1, len(LEVELS))
        self.options = {"continuous": self.continuous, "start_level": start_level}
        self.action_names = ("aim",) if continuous else tuple(f"{10 + 2 * n}°" for n in range(ANGLES))
        self.tables = _tables(self.continuous, start_level)

    def check_start(self, states: np.ndarray) -> None:
        held, staggers = states["cells"].copy(), states["extras"][:, STAGGER].copy()
        _drop_all_loose(held, staggers, self.tables)
        for row, cell in np.argwhere(held != states["cells"])[:1].tolist():
            raise ValueError(
                f"every bubble must hang from the ceiling, but with a stagger of {staggers[row]} the one at "
                f"{[*divmod(cell, COLUMNS)]} does not"
            )

    def state_bounds(self) -> Bounds:
        bounds, lowest = super().state_bounds(), np.zeros(len(self.extras), int)
        lowest[[LOADED, NEXT]] = 1
        return {
            **bounds,
            "extras": (lowest, bounds["extras"][1]),
            "shots": (0, SHOTS_PER_LEVEL),
            "depth": (0, ROWS),
        }

    def aim_of(self, action: float) -> float:
        """From -1 at the left to 1 at the right."""
        return float(np.clip(action, -1, 1)) if self.continuous else action / _STEPS_TO_THE_SIDE - 1

    def action_for(self, aim: float) -> float:
        """The action nearest to an aim, exactly as an env will read it."""
        return float(np.float32(aim)) if self.continuous else round((aim + 1) * _STEPS_TO_THE_SIDE)

    def twin(self) -> Game:
        return BubbleShooter(False, self.options["start_level"]) if self.continuous else self

    def from_twin(self, actions: np.ndarray) -> np.ndarray:
        return (actions[:, None] / _STEPS_TO_THE_SIDE - 1).astype(np.float32) if self.continuous else actions

    def guess_hidden(self, states: np.ndarray) -> None:
        states["shots"] = states["extras"][:, SHOTS_GAUGE].astype(int) * SHOTS_PER_NOTCH

    def progress(self, states: np.ndarray) -> dict[str, np.ndarray]:
        return {"level": states["extras"][..., LEVEL].astype(int) + 1}

    def status(self, state: Record) -> dict[str, Any]:
        extras = state.extras
        shown = {"level": extras[LEVEL] + 1, "shots": state.shots, "fouls": extras[FOULS]}
        return shown | {"loaded": self.label(extras[LOADED]), "next": self.label(extras[NEXT])}

    def label(self, value: int) -> str:
        return COLOURS[value - 1][0].upper()

    def text(self, state: Record) -> str:
        rows = [
            " " * ((row + state.extras[STAGGER]) % 2) + line
            for row, line in enumerate(super().text(state).split("\n"))
        ]
        return "\n".join([*rows[:-1], "-" * 2 * COLUMNS, rows[-1]])


@cache
def _tables(continuous: bool, start_level: int) -> np.ndarray:
    return pack(
        neighbours=neighbour_table(),
        formations=formation_table(),
        colours=np.array([colours for _, colours in LEVELS], np.uint8),
        first_level=start_level - 1,
        first_aim=0.0 if continuous else -1.0,
        aim_steps=1.0 if continuous else _STEPS_TO_THE_SIDE,
    )
