"""The layout of a board of four axes."""

import math

from ...envs import boards
from ..drawing.easing import swell
from ..drawing.geometry import WIDTH, Rect
from .plate import Look, Plate, Tile

_BETWEEN_SQUARES = 10
_QUARTERS = {"west": 3, "north": 0, "south": 2, "east": 1}


class Squares(Plate):
    """Lays out a board as a square of squares, each on a plate of its own."""

    glide_seconds = 0.18
    thickness = 12
    area, status = Rect(WIDTH / 2, 352, 332, 328), Rect(WIDTH / 2, 603, 320, 50)
    buttons = {name: Rect(WIDTH / 2 + 82 * (n - 1.5), 548, 74, 44) for n, name in enumerate(_QUARTERS)}  # noqa: RUF012
    how_to = "Swipe within squares. WASD moves between them."

    def _arrange(self, between_squares: float = _BETWEEN_SQUARES) -> None:
        super()._arrange(between_squares / max(self.shape[:2]) * 2)

    def free_a_row(self) -> float:
        return self.buttons["west"].y

    def gliding(self, source: int, target: int, share: float, look: Look) -> Tile:
        """Return a tile in motion. On its way to another square, a tile hops over the tiles between."""
        cells = self.shape[2] * self.shape[3]
        hop = 0.45 * self.pitch * swell(share) if source // cells != target // cells else 0.0
        return super().gliding(source, target, share, look)._replace(lift=hop)

    def arrow(self, action: int) -> tuple[str, float]:
        name = boards.move_names(self.shape)[action]
        return ("chevrons", _QUARTERS[name] * math.pi / 2) if name in _QUARTERS else super().arrow(action)

    def _nearness(self, tile: Tile) -> float:
        return super()._nearness(tile) + 2 * tile.lift
