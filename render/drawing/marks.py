"""One-colour pictures for the atlas: lettering and icons, drawn at the size at which they are shown."""

import math
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeAlias

from PIL import Image, ImageDraw, ImageFont

Mark: TypeAlias = tuple[Any, ...]
"""A function that draws a greyscale image from (pixels, *arguments), followed by those arguments."""

CAP_HEIGHT = 0.711
_FONT = Path(__file__).parent / "fonts" / "Roboto-Bold.ttf"
_SUPERSAMPLING = 4
_MEASURING_SIZE = 512


@lru_cache(maxsize=64)
def font(pixels: float) -> ImageFont.FreeTypeFont:
    # The basic engine is in every build of Pillow, so text is the same on every machine.
    return ImageFont.truetype(_FONT, max(pixels, 1), layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=4096)
def text_width(text: str) -> float:
    """Return the width of some text, in ems."""
    return font(_MEASURING_SIZE).getlength(text) / _MEASURING_SIZE


def shortened(name: str, length: int = 24) -> str:
    """Put a user's name for something on one short line. The end is kept, since it tells paths apart."""
    name = " ".join(name.split())
    return name if len(name) <= length else f"…{name[1 - length :]}"


def _drawn(width: int, height: int, draw: Callable[[ImageDraw.ImageDraw, int], object]) -> Image.Image:
    """Draw an image large and reduce it, which smooths shapes and frees letters from the hinting grid."""
    zoom = _SUPERSAMPLING if height < 256 else 2
    image = Image.new("L", (width * zoom, height * zoom))
    draw(ImageDraw.Draw(image), zoom)
    return image.reduce(zoom)


def lettering(pixels: float, text: str) -> Image.Image:
    """Draw text at a font size of `pixels`, with its capitals centred in an image whose sides are even."""
    width, height = 2 * math.ceil((text_width(text) / 2 + 0.08) * pixels), 2 * math.ceil(0.64 * pixels)

    def draw(pen: ImageDraw.ImageDraw, zoom: int) -> None:
        baseline = height / 2 + round(pixels * CAP_HEIGHT / 2)
        pen.text((width * zoom / 2, baseline * zoom), text, 255, font(pixels * zoom), "ms")

    return _drawn(width, height, draw)


def face(pixels: float, text: str, corner_text: str = "") -> Image.Image:
    """Draw a tile's face, with its text as large as fits, and perhaps small text in a corner."""
    side = math.ceil(pixels)

    def draw(pen: ImageDraw.ImageDraw, zoom: int) -> None:
        span = side * zoom
        size = span * min(0.62, 0.8 / text_width(text))
        shift = span * 0.045 if corner_text else 0
        at = (span / 2 - shift, (span + size * CAP_HEIGHT) / 2 - shift)
        pen.text(at, text, 255, font(size), "ms")
        corner_font = font(span * (0.29 - 0.04 * len(corner_text)))
        pen.text((span * 0.88, span * 0.89), corner_text, 205, corner_font, "rs")

    return _drawn(side, side, draw)


def _ring(count: int, *radii: float) -> list[tuple[float, float]]:
    """Return points around the centre, clockwise from the top, at each of the radii in turn."""
    turns = [(math.tau * point / count, radii[point % len(radii)]) for point in range(count)]
    return [(radius * math.sin(turn), -radius * math.cos(turn)) for turn, radius in turns]


def _disc(x: float, y: float, radius: float) -> list[tuple[float, float]]:
    return [(x + across, y + down) for across, down in _ring(48, radius)]


def _bar(left: float, top: float, right: float, bottom: float) -> list[tuple[float, float]]:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


_CUT = None
_CHEVRON = ((0, 0), (0.85, 0.75), (0.85, 1.2), (0, 0.45), (-0.85, 1.2), (-0.85, 0.75))

# Polygons on a square from -1 to 1. Those after a cut are holes.
_ICONS: dict[str, list[Any]] = {
    "pause": [_bar(-0.62, -0.75, -0.18, 0.75), _bar(0.18, -0.75, 0.62, 0.75)],
    "play": [[(-0.55, -0.85), (0.85, 0), (-0.55, 0.85)]],
    "step": [[(-0.75, -0.7), (0.35, 0), (-0.75, 0.7)], _bar(0.4, -0.7, 0.7, 0.7)],
    "end": [*([(x, -0.62), (x + 0.85, 0), (x, 0.62)] for x in (-1, -0.15)), _bar(0.7, -0.62, 0.98, 0.62)],
    "sound": [
        [(-0.95, -0.35), (-0.5, -0.35), (0.1, -0.85), (0.1, 0.85), (-0.5, 0.35), (-0.95, 0.35)],
        _bar(0.36, -0.35, 0.54, 0.35),
        _bar(0.76, -0.62, 0.94, 0.62),
    ],
    "hint": [
        _disc(0, -0.3, 0.66),
        [(-0.5, 0.1), (0.5, 0.1), (0.3, 0.52), (-0.3, 0.52)],
        _bar(-0.28, 0.66, 0.28, 0.92),
    ],
    "arrow": [[(0, -0.95), (0.85, 0), (0.33, 0), (0.33, 0.9), (-0.33, 0.9), (-0.33, 0), (-0.85, 0)]],
    "chevrons": [[(x, top + y) for x, y in _CHEVRON] for top in (-1, -0.2)],
    "turn": [[*_ring(48, 0.85)[7:], *_ring(48, 0.55)[:6:-1]], [(-0.15, -1.05), (0.45, -0.68), (-0.15, -0.3)]],
    "shard": [[(0, -1), (0.7, 0.75), (-0.6, 0.3)]],
    "dot": [_disc(0, 0, 1)],
    "sparkle": [_ring(8, 1, 0.24)],
    "triangle": [[(x, y + 0.2) for x, y in _ring(3, 1.05)]],
    # These look the same after a quarter turn, so they suit pieces that tumble.
    "flower": [
        *(_disc(x, y, 0.43) for x, y in _ring(8, 0.62)[1::2]),
        _disc(0, 0, 0.4),
        _CUT,
        _disc(0, 0, 0.2),
    ],
    "circle": [_disc(0, 0, 0.9), _CUT, _disc(0, 0, 0.54)],
    "star": [_ring(16, 1.08, 0.36, 0.68, 0.36)],
    "cross": [_bar(-0.9, -0.25, 0.9, 0.25), _bar(-0.25, -0.9, 0.25, 0.9)],
    "square": [_bar(-0.7, -0.7, 0.7, 0.7)],
    "dots": [_disc(x * 0.6, y * 0.6, 0.24) for x, y in ((0, 0), (-1, -1), (1, -1), (-1, 1), (1, 1))],
    "diamond": [_ring(4, 1.04), _CUT, _ring(4, 0.5)],
    "pinwheel": [[(0, 0), *_ring(8, 0.82, 1.16)[n : n + 2]] for n in (0, 2, 4, 6)],
}


def icon(pixels: float, name: str, fill: float = 0.96) -> Image.Image:
    """Draw the named icon, so that it covers the fraction `fill` of a square's side."""
    side = 2 * math.ceil(pixels / 2)

    def draw(pen: ImageDraw.ImageDraw, zoom: int) -> None:
        half, ink = side * zoom / 2, 255
        for polygon in _ICONS[name]:
            if polygon is _CUT:
                ink = 0
            else:
                pen.polygon([(half * (1 + x * fill), half * (1 + y * fill)) for x, y in polygon], ink)

    return _drawn(side, side, draw)
