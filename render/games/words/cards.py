"""The card of Words on the home menu."""

from ...drawing import emblems, marks
from ...drawing.canvas import Canvas
from ...drawing.geometry import Point
from ...view import Card
from .colours import CREAM, DEEP_INK, LETTER_INK, LIT, PAPER


def _letters(canvas: Canvas, at: Point, zoom: float) -> None:
    emblems.block(canvas, (at[0] - 18, at[1] - 5), 44, CREAM, (marks.face, "H", "4"), LETTER_INK, -12)
    emblems.block(canvas, (at[0] + 21, at[1] + 7), 44, LIT, (marks.face, "I", "1"), LETTER_INK, 9)


CARD = Card("swipegym/Words-v0", "Words", "Slide letters into words", (PAPER, DEEP_INK), _letters)
