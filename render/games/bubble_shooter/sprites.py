"""Bubble Shooter's sprites.

Below the field are the next and loaded bubbles, and a pip for each foul. To the right of the field are the
level, a tick that shows which rows are staggered, and a gauge of the shots that are left.
"""

import numpy as np

from ....envs.bubble_shooter.field import CELLS, COLUMNS, ROWS, SAFE_ROWS
from ....envs.bubble_shooter.rules import STAGGER
from ...drawing.colours import WHITE
from ...sprites.marks import TooSmallError, bitmaps, enlarged, gauges, labelled
from ...sprites.sheet import Drawing, Sprites
from ...sprites.themes import Rgb, SpriteTheme, blend, chips, rgb
from ...view import View
from .colours import ALARM, CANDY, DEEP, LAVENDER

_SYMBOLS = bitmaps("""
#.. .#. ### #.# ... ##.
..# .#. ... #.# ### .##
""")
# Six greys are hard to tell apart, so there are three, each plain and with a dot.
_GREYS = [(level, has_dot) for level in (255, 170, 100) for has_dot in (False, True)]
_Looks = list[tuple[Rgb, np.ndarray | None]]
_DOT = np.array([[False, True, False]] * 2)


class BubbleSprites(Sprites):
    layout_entry = CELLS + STAGGER

    def __init__(self, view: View, size: int) -> None:
        super().__init__(view, size)
        height, width = size // (ROWS + 1), 2 * (size - 5 * max(size // 64, 1)) // (2 * COLUMNS + 1)
        if height < 4:
            raise TooSmallError
        self._bubble, self._right = (height, width), COLUMNS * width + width // 2
        side, floor, counts = size - self._right, ROWS * height, self.game.extras
        shots = gauges(range(counts["shots_gauge"]), side // 2, 12 * height)
        # The size and the marks of each extra but the two bubbles.
        self._panels = [
            ((height, side), [enlarged(tick, height, side) for tick in bitmaps("##.. ..##")]),
            ((height, 4 * width), gauges(range(counts["fouls"]), height // 2, 4 * width)),
            ((2 * height, side), labelled([*map(str, range(1, counts["level"] + 1))], 1, 2 * height, side)),
            ((12 * height, side), [*map(np.rot90, shots)]),
        ]
        middle = (self._right - width) // 2
        extras = [(floor, middle), (floor, middle - 2 * width), (2 * height, self._right)]
        extras += [(floor, middle + 2 * width), (0, self._right), (3 * height, self._right)]
        rows, columns = np.divmod(np.arange(CELLS), COLUMNS)
        lefts = [columns * width + (rows + stagger) % 2 * (width // 2) for stagger in (0, 1)]
        self.places = np.array([[*zip(rows * height, left, strict=True), *extras] for left in lefts])

    def _looks(self, theme: SpriteTheme) -> _Looks:
        """Pick the paint and the mark of each colour of bubble."""
        if theme.grayscale:
            return [((grey, grey, grey), _DOT if dot else None) for grey, dot in theme.shuffled(_GREYS)]
        tint, share, channels = theme.colour(WHITE, 60), theme.pick(40), theme.shuffled(range(3))
        paints = [blend(rgb(candy), tint, share) for candy in theme.shuffled([*CANDY.values()])]
        paints = [(paint[channels[0]], paint[channels[1]], paint[channels[2]]) for paint in paints]
        return [*zip(paints, _SYMBOLS if theme.pick(2) else [None] * len(paints), strict=True)]

    def _bubbles(self, theme: SpriteTheme, looks: _Looks, ground: Rgb) -> np.ndarray:
        height, width = self._bubble
        y, x = 2 * np.indices(self._bubble) + 1 - np.array(self._bubble)[:, None, None]
        inside = 100 * ((y * width) ** 2 + (x * height) ** 2) <= 105 * (height * width) ** 2
        sprites = np.full((len(looks) + 1, height, width, 3), ground, np.uint8)
        for sprite, (paint, mark) in zip(sprites[1:], looks, strict=True):
            sprite[inside] = paint
            if mark is not None:
                theme.stamp(sprite, enlarged(mark, height - 2, width - 2), blend(paint, (0, 0, 0), 80))
            elif not theme.grayscale:
                sprite[height // 4 : height // 2, width // 4 : width // 2] = blend(paint, rgb(WHITE), 60)
        return sprites

    def draw(self, theme: SpriteTheme) -> Drawing:
        ground = blend(theme.colour(DEEP, 5, 35), (0, 0, 0), 55)
        rim = blend(ground, theme.colour(LAVENDER, 30, 80), 22)
        background, height = theme.background(self.size, ground), self._bubble[0]
        background[SAFE_ROWS * height : ROWS * height] = blend(ground, theme.colour(ALARM, 30, 60), 35)
        background[ROWS * height :] = background[:, self._right :] = rim
        looks = self._looks(theme)
        held, ink = self._bubbles(theme, looks, rim), theme.ink(rim, WHITE)
        panels = [chips(marks, *size, rim, ink) for size, marks in self._panels]
        return Drawing(background, self._bubbles(theme, looks, ground), [held, held, *panels])
