"""The view of any game in which tiles merge."""

import numpy as np

from ...envs.merging import MergeGame
from ...envs.state.records import Record
from ..drawing.canvas import LEFT, RIGHT, Canvas
from ..drawing.colours import Colour, colour
from .grid import GridView, spread_colour
from .view import DARK_INK, MUTED_INK

_TRACK = colour("#e3dacb")
_LADDER_Y, _LADDER_LEFT, _LADDER_WIDTH = 572, 20, 320


def _how_to(game: MergeGame) -> str:
    """Write a how-to line with the smallest merge, preferring unlike tiles, which nobody would guess."""
    merged = game.tables["merged"][0]
    first, second = min(np.argwhere(np.triu(merged)).tolist(), key=lambda pair: (pair[0] == pair[1], pair[1]))
    return "Swipe to slide the tiles. {} and {} make {}.".format(
        *map(game.label, (first, second, merged[first, second]))
    )


class MergeView(GridView):
    """The default view of a `MergeGame`. It adds a ladder that shows the progress toward the goal."""

    game: MergeGame

    def __init__(self, game: MergeGame) -> None:
        self.how_to = getattr(self, "how_to", None) or _how_to(game)
        super().__init__(game)

    def paint(self, value: int) -> Colour:
        """Make the smallest tiles pale, and vary the hue fastest among the small, common tiles."""
        share = (value - 1) / max(self.game.cell_values - 2, 1)
        return spread_colour(share**0.85, max(0.88 - 0.1 * value, 0.58) - 0.12 * share + 0.05 * (value % 2))

    def draw_status(self, canvas: Canvas, state: Record) -> None:
        """Draw a ladder below the board, with a rung for each tile on the way to the goal."""
        super().draw_status(canvas, state)
        numbers, highest = self.game.numbers, int(state.cells.max())
        winning = sum(number < (self.game.winning_number or 0) for number in numbers)
        goal = min(max(winning, highest + 1), len(numbers) - 1)
        rung = (_LADDER_WIDTH + 4) / goal
        for value in range(1, goal + 1):
            paint = _TRACK if value > highest else self.paint(min(max(value, 3), goal))
            x = _LADDER_LEFT + (value - 0.5) * rung - 2
            canvas.shape((x, _LADDER_Y, rung - 4, 10), min(5, rung / 2 - 2), paint)
        canvas.text(f"Top tile {numbers[highest]}", (_LADDER_LEFT, _LADDER_Y - 21), 15, DARK_INK, LEFT)
        canvas.text(
            f"Goal {numbers[goal]}", (_LADDER_LEFT + _LADDER_WIDTH, _LADDER_Y - 21), 15, MUTED_INK, RIGHT
        )
