"""Black To White's sprites: white tiles with black patterns, over a pip for each level."""

import math

import numpy as np

from ....envs.black_to_white.bodies import BOX
from ....envs.black_to_white.levels import LEVELS, SIZE
from ....envs.compiling import from_python, rule
from ...drawing.colours import BLACK, WHITE
from ...sprites.marks import bitmaps, enlarged, gauges
from ...sprites.sheet import Drawing, Sheets, Sprites
from ...sprites.themes import SpriteTheme, chips
from ...view import View

# In the order of `PATTERNS`. Each looks the same after a quarter turn.
_PATTERNS = bitmaps("""
.##.##. ..###.. #..#..# ..###.. ....... ##...## ...#... #...###
###.### .#####. .#.#.#. ..###.. .#####. ##...## ..#.#.. ##..##.
####### ##...## ..###.. ####### .#####. ....... .#...#. ###.#..
..#.#.. ##...## ####### ####### .#####. ...#... #.....# ...#...
####### ##...## ..###.. ####### .#####. ....... .#...#. ..#.###
###.### .#####. .#.#.#. ..###.. .#####. ##...## ..#.#.. .##..##
.##.##. ..###.. #..#..# ..###.. ....... ##...## ...#... ###...#
""")


class BoxSprites(Sprites):
    def __init__(self, view: View, size: int) -> None:
        super().__init__(view, size)
        self._pitch = (size - size // 16) // SIZE
        self._gap, self._box = max(self._pitch // 12, 1), SIZE * self._pitch
        self._side, self._left = self._pitch - self._gap, (size - self._box + 1) // 2
        self._marks = [enlarged(pattern, self._side - 2, self._side - 2) for pattern in _PATTERNS]
        self._gauge = (size - self._box, self._box)
        self._levels = gauges(range(1, len(LEVELS) + 1), self._gauge[0] // 2, self._box)
        self._on_physics = "poses" in (self.game.state_type.names or ())
        cells = np.argwhere(np.ones((SIZE, SIZE))) * self._pitch + (0, self._left)
        self.places = np.array([[*(cells * 0 - 1 if self._on_physics else cells), (self._box, self._left)]])

    def draw(self, theme: SpriteTheme) -> Drawing:
        ground = theme.colour(BLACK, 0, 100)
        cells = np.zeros((len(_PATTERNS) + 1, self._pitch, self._pitch, 3), np.uint8)
        for sprite, mark in zip(cells[1:], self._marks, strict=True):
            paint = theme.ink(ground, WHITE)
            sprite[:] = theme.tile(self._side, self._gap, paint, ground)
            theme.stamp(sprite[: self._side, : self._side], mark, theme.ink(paint, BLACK))
        levels = chips(self._levels, *self._gauge, ground, theme.ink(ground, WHITE))
        return Drawing(theme.background(self.size, ground), cells, [levels])

    def finish(self, frames: np.ndarray, sheets: Sheets, sheet_of: np.ndarray, states: np.ndarray) -> None:
        cell_bytes = math.prod(sheets.cell_shape) * (len(_PATTERNS) + 1)
        for frame, sheet, state in zip(frames, sheet_of, states, strict=True) if self._on_physics else ():
            sprites = sheets.rows[sheet, sheets.first_cell :][:cell_bytes].reshape(-1, *sheets.cell_shape)
            centres = (state["poses"][:, :2] / BOX + 0.5) * self._box + (self._left - self._gap / 2, 0)
            poses = np.column_stack([centres, state["poses"][:, 2]])
            _draw_bodies(frame[: self._box], sprites, self._side, state["patterns"].copy(), poses)


@from_python
@rule
def _draw_bodies(
    frame: np.ndarray, sprites: np.ndarray, side: int, patterns: np.ndarray, poses: np.ndarray
) -> None:
    """Draw rotated tiles by nearest-neighbour sampling. Pixels just outside a tile get the sprite's gap."""
    half, reach = side / 2, side * 3 // 4 + 2
    for body in range(len(patterns)):
        x, y, cos, sin = poses[body, 0], poses[body, 1], math.cos(poses[body, 2]), math.sin(poses[body, 2])
        for row in range(max(int(y) - reach, 0), min(int(y) + reach, len(frame)) * (patterns[body] > 0)):
            for column in range(max(int(x) - reach, 0), min(int(x) + reach, frame.shape[1])):
                across = (column + 0.5 - x) * cos + (row + 0.5 - y) * sin
                down = (row + 0.5 - y) * cos - (column + 0.5 - x) * sin
                if max(abs(across), abs(down)) < half + 0.5:
                    pixel = sprites[patterns[body], math.floor(down + half), math.floor(across + half)]
                    for channel in range(frame.shape[2]):
                        frame[row, column, channel] = pixel[channel]
