"""Flat, labelled pictures of a board for a vision-language model. They need no OpenGL."""

import colorsys
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from ..envs import boards
from ..envs.game import Game
from ..envs.registry import resolve
from ..envs.state.describer import describer_of
from ..envs.state.records import Record
from .drawing.marks import font

_WIDEST, _LARGEST_CELL, _SMALLEST_CELL = 896, 96, 40
_GOLDEN_TURN = 0.382


@lru_cache(maxsize=1024)
def _tile(label: str, value: int, side: int) -> np.ndarray:
    """Draw a label in black on a pale colour that tells its value from the next."""
    pen = ImageDraw.Draw(image := Image.new("RGB", (side, side), "white"))
    fill = colorsys.hsv_to_rgb(value * _GOLDEN_TURN % 1, 0.3 * bool(value), 1)
    pen.rectangle((0, 0, side - 1, side - 1), tuple(round(255 * each) for each in fill), "grey")
    pixels = min(0.6 * side, 0.85 * side * 100 / max(font(100).getlength(label), 1))
    pen.text((side / 2, side / 2), label, "black", font(int(pixels)), "mm")
    return np.asarray(image)


class Diagram:
    """Draws a board as a grid of labelled cells, laid out as its text is. A describer can name a subclass.

    Args:
        game: The game, with its options.

    Attributes:
        shape: The height, width and channels of each picture.
    """

    legend = "The picture shows the board, and a white square is an empty cell."
    """What the prompt says about the picture."""

    def __init__(self, game: Game) -> None:
        self.game, squares = game, boards.squares(game.board_shape)
        bands, across, rows, columns = squares.shape
        side = max(min(_LARGEST_CELL, _WIDEST // max(bands * rows, across * columns)), _SMALLEST_CELL)
        self._side, gap = side, side // 3
        self.shape = (bands * (rows * side + gap) + gap, across * (columns * side + gap) + gap, 3)
        self._corners = [(0, 0)] * game.cell_count
        for (band, square, row, column), cell in np.ndenumerate(squares):
            top, left = band * (rows * side + gap), square * (columns * side + gap)
            self._corners[cell] = (gap + top + row * side, gap + left + column * side)

    def draw(self, state: Record, seat: int) -> np.ndarray:
        """Draw one state.

        Args:
            state: The state.
            seat: The seat that the picture is for, which is 0 in a one-player game.

        Returns:
            A new RGB array.
        """
        picture, side = np.full(self.shape, 64, np.uint8), self._side
        for (top, left), value in zip(self._corners, state.cells.tolist(), strict=True):
            label = self.game.label(value) if value else ""
            picture[top : top + side, left : left + side] = _tile(label, value, side)
        return picture


class MatchDiagram(Diagram):
    """Draws a match's boards side by side, with the seat's own on the left."""

    def __init__(self, game: Any) -> None:
        self._board = resolve(describer_of(game.base).diagram)(game.base)
        height, width, channels = self._board.shape
        self.shape, self.legend = (height, width * game.board_count, channels), self._board.legend

    def draw(self, state: Record, seat: int) -> np.ndarray:
        count = len(state.boards)
        return np.hstack([self._board.draw(state.boards[(seat + nth) % count], 0) for nth in range(count)])
