"""Marks as arrays of booleans. They come from bitmaps, since a font's pixels vary with its rasteriser."""

from collections.abc import Sequence

import numpy as np


def bitmaps(picture: str) -> list[np.ndarray]:
    """Those that stand side by side in a picture of # and dots."""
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
    """There is no room to tell the values apart."""


def enlarged(mark: np.ndarray, height: int, width: int) -> np.ndarray:
    """By the greatest whole factor that fits."""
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
    """In the tallest letters that fit, on one line or two."""
    half = (len(text) + 1) // 2
    fonts = [font for font in _FONTS if text and font.keys() >= set(text)]
    sizes = [(font, scale) for font in fonts for scale in range(1, height // len(font["0"]) + 1)]
    for font, scale in sorted(sizes, key=lambda size: -len(size[0]["0"]) * size[1]):
        for lines in [[text], [text[:half], text[half:]]][: 1 + (len(text) > 3)]:
            if (mark := _lettered(lines, font, scale)).shape[0] <= height and mark.shape[1] <= width:
                return mark
    return None


def labelled(labels: Sequence[str], first: int, height: int, width: int) -> list[np.ndarray]:
    """A mark for each value from `first`: the labels if all fit, else the values, else their bits as dots."""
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
    """For each count, so many pips from the left."""
    pitch = width // counts[-1]
    if pitch < 2 or height < 1:
        raise TooSmallError
    pip, inside = np.divmod(np.arange(pitch * counts[-1] - 1), pitch)
    return [np.tile((pip < count) & (inside < pitch - 1), (height, 1)) for count in counts]
