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
from .geometry import UPRIGHT, Axes, Point, Rect, Space, turned
from .marks import Mark

# A face is foreshortened and swells, so its mark is drawn finer than the screen.
_FACE_DETAIL = 1.4
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0


@lru_cache(maxsize=1024)
def _pieces(text: str) -> tuple[list[tuple[Mark, float]], float]:
    """Marks with their centres, and the whole width, in ems. Digits go singly: numbers keep changing."""
    pieces, width = [], 0.0
    for piece in re.findall(r"\d|\D+", text):
        pieces.append(((marks.lettering, piece), width + marks.text_width(piece) / 2))
        width += marks.text_width(piece)
    return pieces, width


class Canvas:
    def __init__(self, atlas: Atlas, scale: float) -> None:
        self.atlas = atlas
        self.scale = scale
        self.runs: list[tuple[str, list[float]]] = []
        self._shift = self._drop = 0.0

    @contextmanager
    def shifted(self, across: float, down: float = 0.0) -> Iterator[None]:
        """What is drawn meanwhile is moved so far."""
        before = self._shift, self._drop
        self._shift, self._drop = self._shift + across, self._drop + down
        yield
        self._shift, self._drop = before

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
        x, y, width, height = rect
        self._run("shape").extend(
            (
                x + self._shift,
                y + self._drop,
                width / 2,
                height / 2,
                *axes,
                radius,
                blur,
                outline,
                0.0,
                *colour,
                *(bottom or colour),
            )
        )

    def dot(self, at: Point, radius: float, colour: Colour, blur: float = 0.0, outline: float = 0.0) -> None:
        self.shape((*at, 2 * radius, 2 * radius), radius, colour, blur=blur, outline=outline)

    def line(self, start: Point, end: Point, width: float, colour: Colour, blur: float = 0.0) -> None:
        across, down = end[0] - start[0], end[1] - start[1]
        rect = (start[0] + across / 2, start[1] + down / 2, math.hypot(across, down) + width, width)
        self.shape(rect, width / 2, colour, blur=blur, axes=turned(math.atan2(down, across)))

    def stamp(
        self, mark: Mark, at: Point, size: float, colour: Colour, zoom: float = 1.0, axes: Axes = UPRIGHT
    ) -> None:
        """Each `size` takes room in the atlas, so animate `zoom` instead."""
        u, v, half_u, half_v, width, height = self.atlas.find(mark, size * self.scale)
        half = zoom / self.scale / 2
        x, y = at[0] + self._shift, at[1] + self._drop
        self._run("stamp").extend((x, y, width * half, height * half, *axes, u, v, half_u, half_v, *colour))

    def icon(
        self, name: str, at: Point, size: float, colour: Colour, zoom: float = 1.0, axes: Axes = UPRIGHT
    ) -> None:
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
        """`at` is level with the middle of the capitals."""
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
        """A lit block that stands on `base`. With a negative height, it is a recess below `base`."""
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
                *(contrast, edge, bool(face) and face[0] is marks.outlined_face, 0.0),
            )
        )

    def sphere(
        self, at: Point, radius: float, colour: Colour, symbol: Mark | None = None, zoom: Point = (1.0, 1.0)
    ) -> None:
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
    screens: int = 1
