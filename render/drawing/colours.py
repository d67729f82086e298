"""Colours as red, green, blue and alpha from 0 to 1, with alpha premultiplied."""

from typing import NamedTuple

Colour = tuple[float, float, float, float]


class Theme(NamedTuple):
    page: Colour
    ink: Colour
    panel: Colour
    button: Colour
    button_ink: Colour
    veil: Colour


def colour(code: str, alpha: float = 1.0) -> Colour:
    red, green, blue = bytes.fromhex(code.removeprefix("#"))
    return faded((red / 255, green / 255, blue / 255, 1.0), alpha)


def faded(base: Colour, alpha: float) -> Colour:
    return (base[0] * alpha, base[1] * alpha, base[2] * alpha, base[3] * alpha)


def glow(base: Colour, strength: float) -> Colour:
    """Light that adds to what is behind it."""
    return (base[0] * strength, base[1] * strength, base[2] * strength, 0.0)


def mixed(first: Colour, second: Colour, share: float) -> Colour:
    red, green, blue, alpha = (a + (b - a) * share for a, b in zip(first, second, strict=True))
    return (red, green, blue, alpha)


WHITE, BLACK = colour("#ffffff"), colour("#000000")
