"""The view of 2048, in the original game's colours."""

from ...drawing.colours import Colour, colour, mixed
from ...layouts.plate import Look
from ...tabletop.merging import MergeView
from ...tabletop.view import DARK_INK, LIGHT_INK
from .cards import CARD, CARD_3D, CARD_4D

_CODES = "eee4da ede0c8 f2b179 f59563 f67c5f f65e3b edcf72 edcc61 edc850 edc53f edc22e 3c3a32"
_COLOURS = [colour(code) for code in _CODES.split()]
# The golds are shaded toward amber, so that their pale digits stand out.
_GOLDS, _AMBER = range(7, 12), colour("#d68a00")


class Twenty48View(MergeView):
    cards = (CARD, CARD_3D, CARD_4D)
    sprites = "swipegym.render.games.twenty48.sprites:Twenty48Sprites"
    how_to = "Swipe to slide the tiles. Matching ones merge."

    def paint(self, value: int) -> Colour:
        return _COLOURS[min(value, len(_COLOURS)) - 1]

    def look(self, value: int) -> Look:
        look = super().look(value)._replace(ink=DARK_INK if value <= 2 else LIGHT_INK)
        if value not in _GOLDS:
            return look
        rank = _GOLDS.index(value) + 1
        return look._replace(colour=mixed(look.colour, _AMBER, 0.5 + 0.08 * rank), radiance=0.12 * rank)
