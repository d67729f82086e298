"""Collects a frame's pieces, from back to front, as runs of instances for the shaders."""

import math
import re
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

from . import marks
from .atlas import Atlas
from .colours import BLACK, Colour
from .geometry import HEIGHT, UPRIGHT, WIDTH, Axes, Point, Rect, Space, turned
from .marks import Mark

# A face is foreshortened and swells, so its mark is drawn finer than the screen.
_FACE_DETAIL = 1.4
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0
CLIP = "clip"
"""The kind of a run that holds the left, top, width and height to clip to, or nothing to stop clipping."""


@lru_cache(maxsize=1024)
def _pieces(text: str) -> tuple[list[tuple[Mark, float]], float]:
    """Split text into marks with their centres, and measure its width, all in ems.

    Each digit is a mark of its own, so that changing numbers do not fill the atlas.
    """
    pieces, width = [], 0.0
    for piece in re.findall(r"\d|\D+", text):
        pieces.append(((marks.lettering, piece), width + marks.text_width(piece) / 2))
        width += marks.text_width(piece)
    return pieces, width


class Canvas:
    """What a view draws on. Later calls draw over earlier ones.

    Positions and lengths are in logical pixels, on a screen of 360 × 640 with its origin at the top left.

    Args:
        atlas: The texture that holds the text and icons.
        scale: The number of real pixels in a logical pixel.
    """

    def __init__(self, atlas: Atlas, scale: float) -> None:
        self.atlas = atlas
        self.scale = scale
        self.runs: list[tuple[str, list[float]]] = []
        self._shift = self._drop = 0.0

    @contextmanager
    def shifted(self, across: float, down: float = 0.0) -> Iterator[None]:
        """Move everything that is drawn inside a `with` block.

        Args:
            across: The distance to the right.
            down: The distance downward.
        """
        before = self._shift, self._drop
        self._shift, self._drop = self._shift + across, self._drop + down
        yield
        self._shift, self._drop = before

    @contextmanager
    def clipped(self, rect: Rect) -> Iterator[None]:
        """Keep everything that is drawn inside a `with` block within a rectangle. Such blocks do not nest.

        Args:
            rect: The rectangle.
        """
        x, y, width, height = rect
        self.runs.append((CLIP, [x + self._shift - width / 2, y + self._drop - height / 2, width, height]))
        yield
        self.runs.append((CLIP, []))

    def _run(self, shader: str) -> list[float]:
        if not self.runs or self.runs[-1][0] != shader:
            self.runs.append((shader, []))
        return self.runs[-1][1]

    def shape(
        self,
        rect: Rect | tuple[float, float, float, float],
        radius: float,
        colour: Colour,
        *,
        blur: float = 0.0,
        outline: float = 0.0,
        axes: Axes = UPRIGHT,
        bottom: Colour | None = None,
    ) -> None:
        """Draw a flat rectangle with rounded corners.

        Args:
            rect: The centre, width and height.
            radius: The radius of the corners.
            colour: The fill colour.
            blur: The width of the soft edge, for shadows and glows.
            outline: If above 0, only an outline of this width is drawn.
            axes: The rectangle's own axes on screen, which turn or shear it.
            bottom: The colour at the bottom, for a gradient.
        """
        x, y, width, height = rect
        frame = (x + self._shift, y + self._drop, width / 2, height / 2)
        self._run("shape").extend((*frame, *axes, radius, blur, outline, 0.0, *colour, *(bottom or colour)))

    def dot(self, at: Point, radius: float, colour: Colour, blur: float = 0.0, outline: float = 0.0) -> None:
        """Draw a flat disc.

        Args:
            at: The centre.
            radius: The radius.
            colour: The fill colour.
            blur: The width of the soft edge.
            outline: If above 0, only a ring of this width is drawn.
        """
        self.shape((*at, 2 * radius, 2 * radius), radius, colour, blur=blur, outline=outline)

    def line(self, start: Point, end: Point, width: float, colour: Colour, blur: float = 0.0) -> None:
        """Draw a straight line with round ends.

        Args:
            start: One end.
            end: The other end.
            width: The thickness.
            colour: The colour.
            blur: The width of the soft edge.
        """
        across, down = end[0] - start[0], end[1] - start[1]
        rect = (start[0] + across / 2, start[1] + down / 2, math.hypot(across, down) + width, width)
        self.shape(rect, width / 2, colour, blur=blur, axes=turned(math.atan2(down, across)))

    def stamp(
        self, mark: Mark, at: Point, size: float, colour: Colour, zoom: float = 1.0, axes: Axes = UPRIGHT
    ) -> None:
        """Draw a mark in one colour.

        Args:
            mark: The lettering or icon to draw.
            at: The centre.
            size: The mark's size. Each size takes room in the atlas, so animate `zoom` instead.
            colour: The colour.
            zoom: A factor on the size.
            axes: The mark's own axes on screen, which turn or shear it.
        """
        u, v, half_u, half_v, width, height = self.atlas.find(mark, size * self.scale)
        half = zoom / self.scale / 2
        x, y = at[0] + self._shift, at[1] + self._drop
        self._run("stamp").extend((x, y, width * half, height * half, *axes, u, v, half_u, half_v, *colour))

    def icon(
        self, name: str, at: Point, size: float, colour: Colour, zoom: float = 1.0, axes: Axes = UPRIGHT
    ) -> None:
        """Draw one of the icons in `marks`.

        Args:
            name: The icon's name, such as "arrow" or "star".
            at: The centre.
            size: The side of the icon's square.
            colour: The colour.
            zoom: A factor on the size, for animation.
            axes: The icon's own axes on screen, which turn or shear it.
        """
        self.stamp((marks.icon, name), at, size, colour, zoom, axes)

    def text(
        self,
        text: str,
        at: Point,
        size: float,
        colour: Colour,
        align: float = CENTRE,
        zoom: float = 1.0,
        max_width: float = math.inf,
    ) -> None:
        """Draw one line of text.

        Args:
            text: The text.
            at: The anchor, which is level with the middle of the capitals.
            size: The font size.
            colour: The colour.
            align: Where the anchor is in the text: `LEFT`, `CENTRE` or `RIGHT`.
            zoom: A factor on the size, for animation.
            max_width: The font shrinks to keep the text within this width.
        """
        pieces, width = _pieces(text)
        if width * size > max_width:
            size = math.floor(max_width / width)
        scale = self.scale
        for mark, centre in pieces:
            x, y = at[0] + (centre - width * align) * size * zoom, at[1]
            if zoom == 1.0:  # On whole pixels, text stays crisp.
                x, y = round(x * scale) / scale, round(y * scale) / scale
            self.stamp(mark, (x, y), size, colour, zoom)

    def block(
        self,
        space: Space,
        base: tuple[float, float, float],
        size: tuple[float, float, float],
        colour: Colour,
        *,
        radius: float,
        chamfer: float,
        face: Mark | None = None,
        ink: Colour = BLACK,
        zoom: float = 1.0,
        angle: float = 0.0,
        contrast: float = 1.0,
        edge: float = 0.0,
    ) -> None:
        """Draw a lit 3D block with rounded corners, such as a tile.

        Args:
            space: The 3D frame of reference.
            base: The centre of the block's underside, in `space`.
            size: The width, depth and height. A negative height makes a recess below `base`.
            colour: The block's colour.
            radius: The radius of the corners.
            chamfer: The width of the bevel around the top.
            face: The mark on the top, if any.
            ink: The colour of that mark.
            zoom: A factor on the size, for animation.
            angle: The turn about the z axis, in radians.
            contrast: A factor on the strength of the lighting.
            edge: How much darker the sides are than the top, from 0 to 1.
        """
        width, depth, height = size
        top = space.project(base[0], base[1], base[2] + max(height, 0) * zoom)
        region = self.atlas.find(face, width * self.scale * _FACE_DETAIL) if face else self.atlas.blank
        axes = space.turned(angle).axes if angle else space.axes
        red, green, blue, alpha = colour
        self._run("block" if height > 0 else "recess").extend(
            (
                *(top[0] + self._shift, top[1] + self._drop, width * zoom / 2, depth * zoom / 2),
                *axes,
                *(*space.rise, height * zoom, radius * zoom),
                *(red / alpha, green / alpha, blue / alpha, alpha),
                *(*ink[:3], chamfer * zoom),
                *region[:4],
                *(contrast, edge, 0.0, 0.0),
            )
        )

    def sphere(
        self, at: Point, radius: float, colour: Colour, symbol: Mark | None = None, zoom: Point = (1.0, 1.0)
    ) -> None:
        """Draw a glossy sphere with its shadow.

        Args:
            at: The centre.
            radius: The radius.
            colour: The sphere's colour.
            symbol: The mark on the front, if any.
            zoom: Factors on the width and the height, for animation.
        """
        region = self.atlas.find(symbol, 2 * radius * self.scale) if symbol else self.atlas.blank
        red, green, blue, alpha = colour
        solid = (red / alpha, green / alpha, blue / alpha, alpha)
        x, y = at[0] + self._shift, at[1] + self._drop
        self._run("marked_sphere" if symbol else "sphere").extend(
            (x, y, radius * zoom[0], radius * zoom[1], *solid, *region[:4])
        )


Draw = Callable[[Canvas], None]


class Backdrop(NamedTuple):
    """The part of a frame that never changes. It is drawn once for each `key` and size."""

    key: Hashable
    page: Colour
    draw: Draw
    extent: Point = (WIDTH, HEIGHT)
    """The width and height of the picture, in logical pixels."""
