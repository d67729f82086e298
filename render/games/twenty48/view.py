"""The view of 2048, in the original game's colours."""

from ...drawing import marks
from ...drawing.colours import Colour, colour
from ...layouts.plate import Look
from ...tabletop.merging import MergeView
from ...tabletop.view import DARK_INK, LIGHT_INK
from .cards import CARD, CARD_3D, CARD_4D

_CODES = "eee4da ede0c8 f2b179 f59563 f67c5f f65e3b edcf72 edcc61 edc850 edc53f edc22e 3c3a32"
_COLOURS = [colour(code) for code in _CODES.split()]
_SMALL_PITCH = 48


class Twenty48View(MergeView):
    cards = (CARD, CARD_3D, CARD_4D)
    how_to = "Swipe to slide the tiles. Matching ones merge."

    def paint(self, value: int) -> Colour:
        return _COLOURS[min(value, len(_COLOURS)) - 1]

    def look(self, value: int) -> Look:
        radiance = 0.12 * (value - 6) if 7 <= value <= 11 else 0.0
        look = super().look(value)._replace(radiance=radiance)
        if self.layout.pitch < _SMALL_PITCH:  # There is no room for an outline, and pale numbers need one.
            return look
        if value <= 2:
            return look._replace(ink=DARK_INK)
        return look._replace(ink=LIGHT_INK, face=(marks.outlined_face, self.game.label(value)))
