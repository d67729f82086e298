"""The parts that menu cards' emblems are made of, and the emblem of a card that has none of its own."""

import math

from . import marks
from .canvas import Canvas
from .colours import BLACK, Colour, colour, faded
from .geometry import Point, Space

BLOCK_COLOURS = [colour(code) for code in ("#f2b179", "#f59563", "#edc22e", "#f65e3b")]


def block(
    canvas: Canvas, at: Point, side: float, paint: Colour, face: marks.Mark, ink: Colour, turn: float
) -> None:
    """Draw one tile with its shadow, turned clockwise by `turn` degrees."""
    space = Space.from_above((at[0], at[1] + side / 11)).turned(math.radians(turn))
    canvas.shape((*space.project(2, 3), side, side), 9, faded(BLACK, 0.25), blur=10, axes=space.axes)
    size = (side, side, side / 4)
    canvas.block(
        space, (0, 0, 0), size, paint, radius=side / 6, chamfer=side / 18, face=face, ink=ink, edge=0.1
    )


def pile(
    canvas: Canvas, at: Point, places: list[tuple[float, float, float]], size: tuple[float, float, float]
) -> None:
    """Draw blank blocks of mixed colours, at 3D offsets from a point."""
    space = Space.from_above(at)
    for index, place in enumerate(places):
        paint = BLOCK_COLOURS[index * 3 % 7 % len(BLOCK_COLOURS)]
        canvas.block(space, place, size, paint, radius=size[0] / 6, chamfer=0.8, edge=0.15)


def squares(canvas: Canvas, at: Point, zoom: float) -> None:
    """Draw the default emblem: four squares of four small tiles."""
    spots = (-17, -7, 7, 17)
    pile(canvas, at, [(x, y, 0) for y in spots for x in spots], (8.5, 8.5, 4))
