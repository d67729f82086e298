"""The colours that Bubble Shooter's view, sprites and menu card share."""

from ...drawing.colours import colour

CANDY = dict(enumerate(map(colour, ("#f5222d", "#74e010", "#1f6bff", "#ff45b5", "#ffd60a", "#14dcea")), 1))
LAVENDER, DEEP, ALARM = colour("#b9addb"), colour("#4b3a85"), colour("#f0325a")
