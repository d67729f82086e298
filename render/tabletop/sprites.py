"""The default sprites, for `obs_type="pixels"`."""

import math

import numpy as np

from ...envs import boards
from ..layouts.plate import PLATE, SLOT, Look
from ..sprites.marks import TooSmallError, labelled
from ..sprites.sheet import Drawing, Sprites
from ..sprites.themes import SpriteTheme, blend, chips, rgb
from ..view import View
from .grid import GridView
from .view import DARK_INK, PAGE, TabletopView

_BETWEEN_SQUARES = 0.375


def _spots(shape: boards.Shape) -> np.ndarray:
    """Return each cell's row and column in the picture. A 3D board's layers are set out in reading order."""
    squares = boards.squares(shape).shape
    across = math.ceil(math.sqrt(squares[1])) if len(shape) == 3 else squares[1]
    square, *within = np.indices((squares[0] * squares[1], *squares[2:])).reshape(3, -1)
    corners = np.transpose(np.divmod(square, across)) * np.add(squares[2:], _BETWEEN_SQUARES)
    return corners + np.transpose(within)


class GridSprites(Sprites):
    """Shows any grid game as its view's tiles with their labels, and its extras as numbers below them."""

    def __init__(self, view: View, size: int) -> None:
        super().__init__(view, size)
        self._looks = self.looks()
        game, scale = self.game, max(size // 64, 1)
        spots, counts = _spots(game.board_shape), [*game.extras.values()]
        rows, columns = spots.max(axis=0) + 1
        digits = len(str(max(counts, default=1) - 1))
        self._chip = height, width = 7 * scale, (4 * digits + 5) * scale
        in_a_row = max(min(size // (width + scale), len(counts)), 1)
        strip = -(-len(counts) // in_a_row) * height
        pitch = int(min((size - strip) // rows, size // columns))
        if pitch < 1:
            raise TooSmallError
        self._gap = (pitch > 2) * max(pitch // 14, 1)
        self._side = pitch - self._gap
        cells = (spots * pitch).astype(int)
        spare = (size - strip, size) - cells.max(axis=0) - pitch
        cells += np.minimum((spare + self._gap) // 2, spare)
        first = (size - strip, (size - in_a_row * (width + scale) + scale) // 2)
        extras = np.transpose(np.divmod(np.arange(len(counts)), in_a_row)) * (height, width + scale) + first
        self.places = np.concatenate([cells, extras])[None]
        labels = [game.label(value) for value in range(1, game.cell_values)]
        self._marks = labelled(labels, 1, self._side, self._side)
        self._extra_marks = [labelled([*map(str, range(count))], 0, height, width) for count in counts]

    def looks(self) -> dict[int, Look]:
        """Return the look of each cell value above 0. By default, they are the view's."""
        return (self.view if isinstance(self.view, TabletopView) else GridView(self.game)).looks

    def draw(self, theme: SpriteTheme) -> Drawing:
        ground, side = theme.colour(PLATE), self._side
        background = theme.background(self.size, ground)
        slot = rgb(SLOT) if theme.is_own else blend(ground, theme.colour(SLOT), 25)
        for top, left in self.places[0, : self.game.cell_count] if theme.pick(2) == 0 else ():
            background[top : top + side, left : left + side] = slot
        cells = np.zeros((self.game.cell_values, side + self._gap, side + self._gap, 3), np.uint8)
        for value, mark in enumerate(self._marks, 1):
            look = self._looks[value]
            cells[value] = theme.tile(side, self._gap, paint := theme.colour(look.colour), ground)
            theme.stamp(cells[value, :side, :side], mark, theme.ink(paint, look.ink))
        ink = theme.ink(paint := theme.colour(PAGE), DARK_INK)
        extras = [chips(marks, *self._chip, paint, ink) for marks in self._extra_marks]
        return Drawing(background, cells, extras)
