"""The logical screen, and the orthographic camera that looks at it."""

import math
from typing import NamedTuple, Self

WIDTH, HEIGHT = 360, 640

Point = tuple[float, float]
Axes = tuple[float, float, float, float]
UPRIGHT: Axes = (1.0, 0.0, 0.0, 1.0)


def turned(angle: float, stretch: float = 1.0) -> Axes:
    """Return axes that are turned clockwise on screen by `angle` radians, with x stretched."""
    cos, sin = math.cos(angle), math.sin(angle)
    return (cos * stretch, sin * stretch, -sin, cos)


class Rect(NamedTuple):
    """A rectangle on screen, given by its centre, width and height."""

    x: float
    y: float
    width: float
    height: float

    def holds(self, x: float, y: float) -> bool:
        """Return whether a point is inside the rectangle."""
        return abs(x - self.x) <= self.width / 2 and abs(y - self.y) <= self.height / 2


class Letterbox(NamedTuple):
    """Where the logical screen lies in a frame of real pixels.

    A picture that is larger than one screen spreads evenly to all sides, so its middle is where one screen's
    middle would be.
    """

    scale: float
    left: int
    top: int

    @classmethod
    def fit(cls, width: int, height: int, extent: Point = (WIDTH, HEIGHT)) -> Self:
        scale = min(width / extent[0], height / extent[1])
        return cls(scale, round((width - WIDTH * scale) / 2), round((height - HEIGHT * scale) / 2))

    def logical(self, x: float, y: float) -> Point:
        """Convert a position in real pixels to logical pixels."""
        return (x - self.left) / self.scale, (y - self.top) / self.scale


class Space(NamedTuple):
    """A 3D frame of reference, as its origin and axes on screen. Its z points toward the viewer."""

    origin: Point
    axes: Axes
    rise: Point

    @classmethod
    def tilted(cls, origin: Point, degrees: float) -> Self:
        """Make a space that faces the viewer, and is then tilted back."""
        tilt = math.radians(degrees)
        return cls(origin, (1.0, 0.0, 0.0, math.cos(tilt)), (0.0, -math.sin(tilt)))

    @classmethod
    def from_above(cls, origin: Point) -> Self:
        """Make a space that is seen from 45° above, with its rows level.

        Its squares are 1.3 times as deep as they are wide, so that they look nearly square.
        """
        return cls(origin, (1.0, 0.0, 0.0, 1.3 * math.sqrt(0.5)), (0.0, -math.sqrt(0.5)))

    def turned(self, angle: float) -> Self:
        ux, uy, vx, vy = self.axes
        cos, sin = math.cos(angle), math.sin(angle)
        axes = (ux * cos + vx * sin, uy * cos + vy * sin, vx * cos - ux * sin, vy * cos - uy * sin)
        return type(self)(self.origin, axes, self.rise)

    def project(self, x: float, y: float, z: float = 0.0) -> Point:
        """Return where a point of this space lies on screen."""
        (left, top), (ux, uy, vx, vy), (wx, wy) = self
        return left + x * ux + y * vx + z * wx, top + x * uy + y * vy + z * wy

    def nearness(self, x: float, y: float) -> float:
        """Return the depth-sorting key of a piece on the plane z = 0. Higher keys are drawn later."""
        ux, uy, vx, vy = self.axes
        wx, wy = self.rise
        return x * (vx * wy - vy * wx) + y * (uy * wx - ux * wy)
