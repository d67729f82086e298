"""The card of Bubble Shooter on the home menu."""

import math

from ...drawing.canvas import Canvas
from ...drawing.colours import colour
from ...drawing.geometry import Point
from ...view import Card
from .colours import CANDY, LAVENDER

_COLOURS = (LAVENDER, colour("#3c2d70"))


def _bubbles(canvas: Canvas, at: Point, zoom: float) -> None:
    for index, value in enumerate((5, 1, 3)):
        angle = math.tau * index / 3
        place = (at[0] + 21 * math.sin(angle), at[1] + 3 - 21 * math.cos(angle))
        canvas.sphere(place, 18, CANDY[value])


CARD = Card("swipegym/BubbleShooter-v0", "Bubble Shooter", "Aim, bank and pop", _COLOURS, _bubbles)
