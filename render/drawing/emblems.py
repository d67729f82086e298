"""The small pictures on the home menu's cards. Each is drawn around a point, at a zoom."""

import math

from ..games.bubble_shooter import view as bubble_shooter
from ..games.words import view as words
from ..tabletop import view as tabletop
from . import marks
from .canvas import Canvas
from .colours import BLACK, WHITE, Colour, colour, faded
from .geometry import Point, Space

BLOCK_COLOURS = [colour(code) for code in ("#f2b179", "#f59563", "#edc22e", "#f65e3b")]


def _block(
    canvas: Canvas, at: Point, side: float, paint: Colour, face: marks.Mark, ink: Colour, turn: float
) -> None:
    space = Space.from_above((at[0] + side / 20, at[1] + side / 12)).turned(math.radians(turn))
    canvas.shape((*space.project(2, 3), side, side), 9, faded(BLACK, 0.25), blur=10, axes=space.axes)
    size = (side, side, side / 3)
    canvas.block(
        space, (0, 0, 0), size, paint, radius=side / 6, chamfer=side / 18, face=face, ink=ink, edge=0.1
    )


def tile(canvas: Canvas, at: Point, zoom: float) -> None:
    _block(canvas, at, 58 * zoom, BLOCK_COLOURS[2], (marks.outlined_face, "2048"), tabletop.LIGHT_INK, -6)


def letters(canvas: Canvas, at: Point, zoom: float) -> None:
    _block(canvas, (at[0] - 18, at[1] - 5), 44, words.CREAM, (marks.face, "H", "4"), words.LETTER_INK, -12)
    _block(canvas, (at[0] + 21, at[1] + 7), 44, words.LIT, (marks.face, "I", "1"), words.LETTER_INK, 9)


def patterns(canvas: Canvas, at: Point, zoom: float) -> None:
    _block(canvas, (at[0] - 20, at[1] + 7), 40, WHITE, (marks.icon, "flower", 0.62), BLACK, -6)
    _block(canvas, (at[0] + 23, at[1] - 6), 40, WHITE, (marks.icon, "star", 0.62), BLACK, 20)


def bubbles(canvas: Canvas, at: Point, zoom: float) -> None:
    for index, value in enumerate((5, 1, 3)):
        angle = math.tau * index / 3
        place = (at[0] + 21 * math.sin(angle), at[1] + 3 - 21 * math.cos(angle))
        canvas.sphere(place, 18, bubble_shooter.CANDY[value])


def _pile(
    canvas: Canvas, at: Point, places: list[tuple[float, float, float]], size: tuple[float, float, float]
) -> None:
    space = Space.from_above(at)
    for index, place in enumerate(places):
        paint = BLOCK_COLOURS[index * 3 % 7 % len(BLOCK_COLOURS)]
        canvas.block(space, place, size, paint, radius=size[0] / 6, chamfer=0.8, edge=0.15)


def cube(canvas: Canvas, at: Point, zoom: float) -> None:
    _pile(canvas, at, [(x, y, z) for z in (-17, 2) for y in (-9, 9) for x in (-9, 9)], (15, 15, 15))


def squares(canvas: Canvas, at: Point, zoom: float) -> None:
    spots = (-17, -7, 7, 17)
    _pile(canvas, at, [(x, y, 0) for y in spots for x in spots], (8.5, 8.5, 4))
