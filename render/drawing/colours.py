"""Colours as red, green, blue and alpha from 0 to 1, with alpha premultiplied."""

from typing import NamedTuple

Colour = tuple[float, float, float, float]


class Theme(NamedTuple):
    """The colours of a view's page, and of the buttons, menus and cards that are drawn on it."""

    page: Colour
    """The background."""
    ink: Colour
    """Text on the page and on panels."""
    panel: Colour
    """The background of menus and ending cards."""
    button: Colour
    button_ink: Colour
    """Text and icons on buttons."""
    veil: Colour
    """The translucent layer that dims the board behind a panel."""


def colour(code: str, alpha: float = 1.0) -> Colour:
    """Read a colour from its hexadecimal code.

    Args:
        code: A code such as "#edc22e".
        alpha: The opacity, from 0 to 1.

    Returns:
        The colour, with its alpha premultiplied.
    """
    red, green, blue = bytes.fromhex(code.removeprefix("#"))
    return faded((red / 255, green / 255, blue / 255, 1.0), alpha)


def faded(base: Colour, alpha: float) -> Colour:
    """Return a colour with its opacity multiplied by `alpha`."""
    return (base[0] * alpha, base[1] * alpha, base[2] * alpha, base[3] * alpha)


def glow(base: Colour, strength: float) -> Colour:
    """Return a colour that adds its light to whatever is behind it."""
    return (base[0] * strength, base[1] * strength, base[2] * strength, 0.0)


def mixed(first: Colour, second: Colour, share: float) -> Colour:
    """Return the colour that lies the fraction `share` of the way from `first` to `second`."""
    red, green, blue, alpha = (a + (b - a) * share for a, b in zip(first, second, strict=True))
    return (red, green, blue, alpha)


WHITE, BLACK = colour("#ffffff"), colour("#000000")
