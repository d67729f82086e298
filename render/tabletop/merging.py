"""The view of any game in which tiles merge."""

import numpy as np

from ...envs.merging import MergeGame
from ...envs.state.describer import describer_of
from ...envs.state.records import Record
from ..drawing.canvas import LEFT, RIGHT, Canvas
from ..drawing.colours import Colour, colour
from ..drawing.geometry import Rect
from .grid import GridView, spread_colour
from .view import DARK_INK, MUTED_INK

_TRACK = colour("#e3dacb")
_CHIP_PITCH, _NARROWEST_LADDER = 80, 140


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

    def statistics(self, state: Record) -> dict[str, str]:
        return {"top tile": f"{self.game.numbers[state.cells.max()]:,}"} | super().statistics(state)

    def draw_status(self, canvas: Canvas, state: Record) -> None:
        """Draw the game's extras below the board, and beside them a ladder toward the goal, if it fits."""
        facts, (x, y, width, height) = describer_of(self.game).status(state), self.layout.status
        chips = _CHIP_PITCH * len(facts)
        if self.in_match or width - chips < _NARROWEST_LADDER:  # A match has no goal but to win.
            facts = {"top tile": self.game.numbers[state.cells.max()], **facts}
            return self.draw_chips(canvas, facts, self.layout.status)
        self.draw_chips(canvas, facts, Rect(x - width / 2 + chips / 2 - 6, y, chips - 12, height))
        self._draw_ladder(canvas, int(state.cells.max()), Rect(x + chips / 2, y, width - chips, height))

    def _draw_ladder(self, canvas: Canvas, highest: int, area: Rect) -> None:
        """Draw a rung for each tile on the way to the goal."""
        numbers, (x, y, width, _) = self.game.numbers, area
        winning = sum(number < (self.game.winning_number or 0) for number in numbers)
        goal = min(max(winning, highest + 1), len(numbers) - 1)
        left, gap = x - width / 2, width / 80
        rung = (width + gap) / goal
        for value in range(1, goal + 1):
            paint = _TRACK if value > highest else self.paint(min(max(value, 3), goal))
            at = (left + (value - 0.5) * rung - gap / 2, y + 11)
            canvas.shape((*at, rung - gap, 10), min(5, (rung - gap) / 2), paint)
        top = "Top tile" if width > 200 else "Top"
        canvas.text(f"{top} {numbers[highest]}", (left, y - 10), 15, DARK_INK, LEFT, max_width=width / 2 - 4)
        canvas.text(
            f"Goal {numbers[goal]}", (left + width, y - 10), 15, MUTED_INK, RIGHT, max_width=width / 2 - 4
        )
