"""Letters, digits and gauges for sprites, as arrays of booleans.

They come from bitmaps, since a font's pixels vary with its rasteriser.
"""

from collections.abc import Sequence

import numpy as np


def bitmaps(picture: str) -> list[np.ndarray]:
    """Read the bitmaps that stand side by side in a picture made of # and dots."""
    rows = [line.split() for line in picture.strip().splitlines()]
    return [np.array([[*row] for row in bitmap]) == "#" for bitmap in zip(*rows, strict=True)]


_SMALL = """
### .#. ### ### #.# ### ### ### ### ###
#.# ##. ..# ..# #.# #.. #.. ..# #.# #.#
#.# .#. ### .## ### ### ### ..# ### ###
#.# .#. #.. ..# ..# ..# #.# ..# #.# ..#
### ### ### ### ..# ### ### ..# ### ###
"""
_DIGITS = """
.###. ..#.. .###. ####. ...#. ##### .###. ##### .###. .###.
#...# .##.. #...# ....# ..##. #.... #.... ....# #...# #...#
#..## ..#.. ....# ....# .#.#. ####. #.... ...#. #...# #...#
#.#.# ..#.. ..##. .###. #..#. ....# ####. ..#.. .###. .####
##..# ..#.. .#... ....# ##### ....# #...# ..#.. #...# ....#
#...# ..#.. #.... ....# ...#. #...# #...# .#... #...# ....#
.###. .###. ##### ####. ...#. .###. .###. .#... .###. .###.
"""
_A_TO_M = """
..#.. ####. .#### ###.. ##### ##### .#### #...# ##### ..### #...# #.... #...#
.#.#. #...# #.... #..#. #.... #.... #.... #...# ..#.. ....# #..#. #.... ##.##
#...# #...# #.... #...# #.... #.... #.... #...# ..#.. ....# #.#.. #.... #.#.#
#...# ####. #.... #...# ####. ####. #..## ##### ..#.. ....# ##... #.... #.#.#
##### #...# #.... #...# #.... #.... #...# #...# ..#.. ....# #.#.. #.... #...#
#...# #...# #.... #..#. #.... #.... #...# #...# ..#.. #...# #..#. #.... #...#
#...# ####. .#### ###.. ##### #.... .###. #...# ##### .###. #...# ##### #...#
"""
_N_TO_Z = """
#...# .###. ####. .###. ####. .#### ##### #...# #...# #...# #...# #...# #####
##..# #...# #...# #...# #...# #.... ..#.. #...# #...# #...# #...# #...# ....#
##..# #...# #...# #...# #...# #.... ..#.. #...# #...# #...# .#.#. .#.#. ...#.
#.#.# #...# ####. #...# ####. .###. ..#.. #...# #...# #.#.# ..#.. ..#.. ..#..
#..## #...# #.... #.#.# #.#.. ....# ..#.. #...# .#.#. #.#.# .#.#. ..#.. .#...
#..## #...# #.... #..#. #..#. ....# ..#.. #...# .#.#. ##.## #...# ..#.. #....
#...# .###. #.... .##.# #...# ####. ..#.. .###. ..#.. #...# #...# ..#.. #####
"""
_LARGE = bitmaps(_DIGITS) + bitmaps(_A_TO_M) + bitmaps(_N_TO_Z)
_FONTS = (
    dict(zip("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", _LARGE, strict=True)),
    dict(zip("0123456789", bitmaps(_SMALL), strict=True)),
)


class TooSmallError(Exception):
    """The frame is too small for every value to get a different sprite."""


def enlarged(mark: np.ndarray, height: int, width: int) -> np.ndarray:
    """Enlarge a mark by the greatest whole factor that fits a height and width."""
    factor = min(height // mark.shape[0], width // mark.shape[1])
    if factor < 1:
        raise TooSmallError
    return mark.repeat(factor, axis=0).repeat(factor, axis=1)


def _lettered(lines: Sequence[str], font: dict[str, np.ndarray], scale: int) -> np.ndarray:
    gap, (height, width) = (scale + 1) // 2, np.multiply(font["0"].shape, scale)
    mark = np.zeros((len(lines) * (height + gap) - gap, len(lines[0]) * (width + gap) - gap), bool)
    for row, line in enumerate(lines):
        for column, letter in enumerate(line):
            top, left = row * (height + gap), column * (width + gap)
            mark[top : top + height, left : left + width] = enlarged(font[letter], height, width)
    return mark


def _lettering(text: str, height: int, width: int) -> np.ndarray | None:
    """Write text in the tallest letters that fit, on one line or two, or return None if none fit."""
    half = (len(text) + 1) // 2
    fonts = [font for font in _FONTS if text and font.keys() >= set(text)]
    sizes = [(font, scale) for font in fonts for scale in range(1, height // len(font["0"]) + 1)]
    for font, scale in sorted(sizes, key=lambda size: -len(size[0]["0"]) * size[1]):
        for lines in [[text], [text[:half], text[half:]]][: 1 + (len(text) > 3)]:
            if (mark := _lettered(lines, font, scale)).shape[0] <= height and mark.shape[1] <= width:
                return mark
    return None


def labelled(labels: Sequence[str], first: int, height: int, width: int) -> list[np.ndarray]:
    """Make a mark for each label. The labels belong to the values from `first` upward.

    The marks show the labels if all of them fit, or else the values, or else the values' bits as dots.
    """
    values, margin = range(first, first + len(labels)), 2 * max(height // 12, 1)
    for texts in ([label.upper() for label in labels], [*map(str, values)]):
        for border in (margin, 0) if len({*texts}) == len(texts) else ():
            marks = [_lettering(text, height - border, width - border) for text in texts]
            if all(mark is not None for mark in marks):
                return marks  # pyright: ignore[reportReturnType]
    rows, columns = min(height, 3), min(width, 3)
    if values[-1] >= 2 ** (rows * columns - 1):  # One dot stays clear, to tell ink from paint.
        raise TooSmallError
    bits = np.arange(rows * columns).reshape(rows, columns)
    return [enlarged((value >> bits & 1).astype(bool), height, width) for value in values]


def gauges(counts: range, height: int, width: int) -> list[np.ndarray]:
    """Make a mark for each count, with that many pips from the left."""
    pitch = width // counts[-1]
    if pitch < 2 or height < 1:
        raise TooSmallError
    pip, inside = np.divmod(np.arange(pitch * counts[-1] - 1), pitch)
    return [np.tile((pip < count) & (inside < pitch - 1), (height, 1)) for count in counts]
