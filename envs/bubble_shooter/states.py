"""The reader and the describer of Bubble Shooter."""

from typing import Any

import numpy as np

from ..compiling import from_python, rule
from ..state.bounds import Bounds
from ..state.describer import Describer
from ..state.reader import Reader
from ..state.records import Record
from .field import COLUMNS, ROWS
from .levels import (
    COLOURS,
    DROP_POINTS,
    FOULS_PER_ROW,
    LEVELS,
    POP_POINTS,
    SHOTS_PER_LEVEL,
    UNUSED_SHOT_POINTS,
)
from .rules import FOULS, LEVEL, LOADED, NEXT, SHOTS_GAUGE, SHOTS_PER_NOTCH, STAGGER, drop_loose

_CANNON = "/\\"


@from_python
@rule
def _drop_all_loose(boards: np.ndarray, staggers: np.ndarray, tables: np.ndarray) -> None:
    for index in range(len(boards)):
        drop_loose(boards[index], tables[0].neighbours[staggers[index]], None)


class BubbleReader(Reader):
    """The reader of Bubble Shooter. It refuses a board with a bubble that does not hang from the ceiling."""

    board_extras = {"stagger": 2}  # noqa: RUF012
    start_options = ("start_level",)

    def bounds(self) -> Bounds:
        bounds, lowest = super().bounds(), np.zeros(len(self.game.extras), int)
        lowest[[LOADED, NEXT]] = 1
        return {
            **bounds,
            "extras": (lowest, bounds["extras"][1]),
            "shots": (0, SHOTS_PER_LEVEL),
            "depth": (0, ROWS),
        }

    def check_start(self, states: np.ndarray) -> None:
        held, staggers = states["cells"].copy(), states["extras"][:, STAGGER].copy()
        _drop_all_loose(held, staggers, self.game.tables)
        for row, cell in np.argwhere(held != states["cells"])[:1].tolist():
            raise ValueError(
                f"every bubble must hang from the ceiling, but with a stagger of {staggers[row]} the one at "
                f"{[*divmod(cell, COLUMNS)]} does not"
            )

    def lay(self, states: np.ndarray, obs: np.ndarray) -> None:
        super().lay(states, obs)
        states["shots"] = states["extras"][:, SHOTS_GAUGE].astype(int) * SHOTS_PER_NOTCH


class BubbleDescriber(Describer):
    """The describer of Bubble Shooter. It reports the level, and staggers the rows of the text."""

    progress_name = "level"
    diagram = "swipegym.render.games.bubble_shooter.diagram:BubbleDiagram"

    def instructions(self) -> str:
        last = self.game.options.get("last_level", len(LEVELS))
        return f"""{self.shooting()} Clearing the board scores {UNUSED_SHOT_POINTS} for each shot left, and
            starts the next level. The game ends when a bubble is below the line, the level's shots run out,
            or you clear level {last}."""

    def shooting(self) -> str:
        """Explain a shot, which is the same in a match.

        Returns:
            The rules of a shot in words.
        """
        colours = ", ".join(f"{self.game.label(value)} {name}" for value, name in enumerate(COLOURS, 1))
        return f"""Bubbles hang from the top in staggered rows, so each has up to six neighbours. The colours
            are {colours}. The cannon shoots the loaded bubble, and then loads the next. A move is an angle:
            10° is far left, 90° straight up and 170° far right. The shot bounces off the sides, and sticks
            where it first touches. If it makes a group of three or more of its colour, they pop for
            {POP_POINTS} each, and whatever no longer hangs from the top drops for {DROP_POINTS} each. A shot
            that pops nothing is a foul, and every {FOULS_PER_ROW} fouls push a new row in at the top."""

    def facts(self, state: Record, seat: int) -> dict[str, Any]:
        facts = super().facts(state, seat)
        return {"shots left" if name == "shots" else name: value for name, value in facts.items()}

    def legend(self) -> str:
        return f"A dot is an empty cell, and {_CANNON} is the cannon."

    def legal_moves(self, state: Record) -> str:
        return "{}, {}, {} and so on, up to {}".format(
            *self.game.action_names[:3], self.game.action_names[-1]
        )

    def status(self, state: Record) -> dict[str, Any]:
        extras, label = state.extras, self.game.label
        counts = {"level": extras[LEVEL] + 1, "shots": state.shots, "fouls": extras[FOULS]}
        return counts | {"loaded": label(extras[LOADED]), "next": label(extras[NEXT])}

    def text(self, state: Record) -> str:
        lines = super().text(state).split("\n")
        rows = [" " * ((row + state.extras[STAGGER]) % 2) + line for row, line in enumerate(lines)]
        return "\n".join([*rows[:-1], "-" * 2 * COLUMNS, rows[-1], _CANNON.center(2 * COLUMNS).rstrip()])
