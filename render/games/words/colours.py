"""The colours that the view and the menu card of Words share."""

from ...drawing.colours import colour

CREAM, LIT = colour("#fbeed2"), colour("#ffc233")
PAPER, DEEP_INK, LETTER_INK = colour("#eaf5ee"), colour("#24584f"), colour("#5c4b3a")
