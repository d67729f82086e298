"""The cards of 2048, and of its 3D and 4D versions, on the home menu."""

from ...drawing import emblems, marks
from ...drawing.canvas import Canvas
from ...drawing.colours import colour
from ...drawing.geometry import Point
from ...tabletop.view import DARK_INK, LIGHT_INK, PAGE
from ...view import Card

_GOLD = colour("#d89005")


def tile(canvas: Canvas, at: Point, zoom: float) -> None:
    emblems.block(canvas, at, 58 * zoom, _GOLD, (marks.face, "2048"), LIGHT_INK, -6)


def _cube(canvas: Canvas, at: Point, zoom: float) -> None:
    emblems.pile(canvas, at, [(x, y, z) for z in (-17, 2) for y in (-9, 9) for x in (-9, 9)], (15, 15, 15))


CARD = Card("swipegym/2048-v0", "2048", "Merge the tiles", (PAGE, DARK_INK), tile)
CARD_3D = Card("swipegym/2048-3D-v0", "2048 3D", emblem=_cube, is_minor=True)
CARD_4D = Card("swipegym/2048-4D-v0", "2048 4D", is_minor=True)
