"""The colours and styles of sprites. Theme 0 is the game's own look, and any other is random."""

import colorsys
import random
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from ..drawing.colours import Colour

Rgb = tuple[int, int, int]
_Item = TypeVar("_Item")

_LUMA = (77, 150, 29)
# Ink differs from its paint by this much in grey, so a mark tells its value whatever the palette.
_LEAST_CONTRAST = 90
_EDGES = ("raised", "flat", "framed", "bevelled")


def rgb(colour: Colour | tuple[float, float, float]) -> Rgb:
    return round(255 * colour[0]), round(255 * colour[1]), round(255 * colour[2])


def luma(pixels: Rgb | np.ndarray) -> np.ndarray:
    return (np.asarray(pixels, np.int32) @ _LUMA >> 8).astype(np.uint8)


def blend(first: Rgb, second: Rgb, percent: int) -> Rgb:
    red, green, blue = (a + (b - a) * percent // 100 for a, b in zip(first, second, strict=True))
    return red, green, blue


_BLACK, _WHITE = (0, 0, 0), (255, 255, 255)


class SpriteTheme:
    """Picks the colours and the style of one theme's sprites.

    Each pick takes the next random numbers, so sprites must make their picks in a fixed order.

    Args:
        number: The seed of the theme. Theme 0 is the game's own look.
        grayscale: Whether the sprites will be converted to grey.
    """

    def __init__(self, number: int, grayscale: bool) -> None:
        self.is_own, self.grayscale = number == 0, grayscale
        self._rng = random.Random(number)  # Python promises that `random()` never changes.
        self.edge = _EDGES[self.pick(len(_EDGES))]
        self.rounded, self.slanted = self.pick(2) == 0, self.pick(3) == 1
        self._shift = (self.pick(3), self.pick(3))

    def pick(self, count: int) -> int:
        """Pick a whole number below `count`. Theme 0 always picks 0."""
        return 0 if self.is_own else int(self._rng.random() * count)

    def colour(self, own: Colour, darkest: int = 15, lightest: int = 90) -> Rgb:
        """Pick a colour whose lightness is between two percentages. Theme 0 picks `own`."""
        if self.is_own:
            return rgb(own)
        hue, lightness, saturation = self.pick(360), darkest + self.pick(lightest - darkest), self.pick(70)
        return rgb(colorsys.hls_to_rgb(hue / 360, lightness / 100, 0.3 + saturation / 100))

    def shuffled(self, items: Sequence[_Item]) -> list[_Item]:
        """Return the items in a random order. Theme 0 keeps their order."""
        left = [*items]
        return [left.pop(self.pick(len(left))) for _ in items]

    def ink(self, paint: Rgb, own: Colour) -> Rgb:
        """Pick a colour, and darken or lighten it until it stands out from `paint`."""
        ink, level = self.colour(own), int(luma(paint))
        while abs(int(luma(ink)) - level) < _LEAST_CONTRAST:
            ink = blend(ink, _BLACK if level >= 128 else _WHITE, 60)
        return ink

    def background(self, size: int, ground: Rgb) -> np.ndarray:
        """Draw a square background, which is plain or has a faint pattern."""
        y, x = np.indices((size, size)) // (max(size // 64, 1) * (1 + self.pick(6)))
        pattern = (0 * x, x, y, x + y, (x + y) // 2, (x | y) + 1)[self.pick(6)] % 2
        shade = blend(ground, _BLACK if luma(ground) >= 128 else _WHITE, 12)
        return np.array([ground, shade], np.uint8)[pattern]

    def tile(self, side: int, gap: int, paint: Rgb, ground: Rgb) -> np.ndarray:
        """Draw a blank tile, with a gap to its right and below it."""
        sprite = np.full((side + gap, side + gap, 3), ground, np.uint8)
        face, rim = sprite[:side, :side], max(side // 14, 1)
        face[:] = paint
        if side >= 7 and self.edge != "flat":
            face[-rim:] = blend(paint, _BLACK, 18)
            if self.edge != "raised":
                face[:, -rim:] = face[-1, 0]
                upper_edge = face[-1, 0].copy() if self.edge == "framed" else blend(paint, _WHITE, 35)
                face[:rim] = face[:, :rim] = upper_edge
        if side >= 7 and self.rounded:
            from_edge = np.minimum(np.arange(side), np.arange(side)[::-1])
            face[np.add.outer(from_edge, from_edge) < rim] = ground
        return sprite

    def stamp(self, face: np.ndarray, mark: np.ndarray, ink: Rgb) -> None:
        """Draw a mark near the middle of a face, shifted and slanted as far as there is room."""
        if self.slanted and mark.shape[1] + 3 <= face.shape[1]:
            mark, half = np.pad(mark, ((0, 0), (0, 1))), len(mark) // 2
            mark[:half] = np.roll(mark[:half], 1, axis=1)
        top, left = (
            (room - length) // 2 + (0, -1, 1)[shift] * (room - length >= 4)
            for room, length, shift in zip(face.shape, mark.shape, self._shift, strict=False)
        )
        face[top : top + mark.shape[0], left : left + mark.shape[1]][mark] = ink


def chips(marks: Sequence[np.ndarray], height: int, width: int, paint: Rgb, ink: Rgb) -> np.ndarray:
    """Draw a plain sprite for each mark, with the mark in its middle."""
    sprites = np.full((len(marks), height, width, 3), paint, np.uint8)
    for sprite, mark in zip(sprites, marks, strict=True):
        top, left = (height - mark.shape[0]) // 2, (width - mark.shape[1]) // 2
        sprite[top : top + mark.shape[0], left : left + mark.shape[1]][mark] = ink
    return sprites
