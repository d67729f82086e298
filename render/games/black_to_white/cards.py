"""The card of Black To White on the home menu. Its first version and its grid version have none."""

from ...drawing import emblems, marks
from ...drawing.canvas import Canvas
from ...drawing.colours import BLACK, WHITE
from ...drawing.geometry import Point
from ...view import Card


def _patterns(canvas: Canvas, at: Point, zoom: float) -> None:
    emblems.block(canvas, (at[0] - 20, at[1] + 7), 40, WHITE, (marks.icon, "flower", 0.62), BLACK, -6)
    emblems.block(canvas, (at[0] + 23, at[1] - 6), 40, WHITE, (marks.icon, "star", 0.62), BLACK, 20)


CARD = Card("swipegym/BlackToWhite-v1", "Black To White", "Turn gravity", (BLACK, WHITE), _patterns)
