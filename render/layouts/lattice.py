"""The layout of a board of three axes."""

import itertools
import math
from collections.abc import Iterable

import numpy as np

from ...envs import boards
from ..drawing.canvas import Canvas
from ..drawing.colours import Colour, Theme, faded, mixed
from ..drawing.geometry import WIDTH, Point, Rect, Space
from .plate import PLATE, SHADOW, SLOT, Look, Plate, Tile, shade_of

_AREA = Rect(WIDTH / 2, 347, 336, 378)
_CUBE, _TRAY_RIM, _TRAY_HEIGHT = 0.8, 0.04, 0.09
_TILT, _SWING = 31.0, 22.0
_LEAST_TILT, _MOST_TILT = 15.0, 60.0
_SIGNS = [*itertools.product((-1, 1), repeat=2)]


class Lattice(Plate):
    """Lays out a board as a lattice of cubes, around which the camera can turn.

    The layers are pulled apart just far enough that none hides a number in the next. A tile's `x` and `y` are
    in cells, and its `lift` is in layers, so that a move is drawn correctly while the camera turns.
    """

    glide_seconds = 0.18
    note_height, chips_height = 562, 561
    buttons = {"front": Rect(44, 610, 50, 44), "back": Rect(99, 610, 50, 44)}  # noqa: RUF012
    dial = Rect(289, 610, 104, 44)
    """The control that a person drags to turn the camera."""
    how_to = "Swipe in the layers. Q and E move between them."

    def __init__(self, shape: boards.Shape) -> None:
        self.shape, self.grid = shape, boards.cell_numbers(shape).reshape(-1, shape[2])
        layers, down, across = np.indices(shape).reshape(3, -1)
        self.places = [
            *zip((across - (shape[2] - 1) / 2).tolist(), (down - (shape[1] - 1) / 2).tolist(), strict=True)
        ]
        self._levels = (shape[0] - 1 - layers).tolist()
        self._tray = (shape[2] + 2 * _TRAY_RIM, shape[1] + 2 * _TRAY_RIM)
        self.reset_camera()
        side = _CUBE * self.pitch
        self.tile_size = (side, side, side)  # Fixed, since each size takes room in the atlas.

    def reset_camera(self) -> None:
        self._turn, self._tilt = 0.0, _TILT
        self.turn_camera(0, 0)

    def turn_camera(self, turn: float, tilt: float) -> None:
        """Turn and tilt the camera by so many degrees, and refit the lattice to its area of the screen."""
        self._turn = (self._turn + turn) % 360
        self._tilt = min(max(self._tilt + tilt, _LEAST_TILT), _MOST_TILT)
        self.quarter_turns = round(self._turn / 90) % 4
        space = Space.viewed_from((0, 0), self._tilt, self._turn, _SWING)
        drift = np.abs(np.linalg.solve(np.reshape(space.axes, (2, 2)).T, space.rise))
        reach = np.add(self._tray, _TRAY_RIM + (_CUBE - 1) / 2)
        self._spacing = _CUBE + _TRAY_HEIGHT + 1 / float((drift / reach).max())
        heights = (-_TRAY_HEIGHT, (self.shape[0] - 1) * self._spacing + _CUBE)
        corners = np.array([space.project(*corner, z) for corner in self._corners() for z in heights])
        self.pitch = float((_AREA[2:] / np.ptp(corners, axis=0)).min())
        x, y = _AREA[:2] - self.pitch * (corners.min(axis=0) + corners.max(axis=0)) / 2
        self.space = space._replace(origin=(float(x), float(y)))

    def _corners(self, inset: float = 0.0) -> list[Point]:
        return [(x * (self._tray[0] / 2 - inset), y * (self._tray[1] / 2 - inset)) for x, y in _SIGNS]

    def _point(self, x: float, y: float, level: float, above: float = 0.0) -> tuple[float, float, float]:
        return x * self.pitch, y * self.pitch, (level * self._spacing + above) * self.pitch

    def tile(self, cell: int, look: Look) -> Tile:
        return Tile(*self.places[cell], look, lift=self._levels[cell])

    def floor_centre(self, cell: int) -> Point:
        return self.space.project(*self._point(*self.places[cell], self._levels[cell]))

    def face_centre(self, cell: int) -> Point:
        return self.space.project(*self._point(*self.places[cell], self._levels[cell], _CUBE))

    def _target(self, cell: int) -> Point:
        return self.floor_centre(cell)

    def arrow(self, action: int) -> tuple[str, float]:
        if action < len(boards.SWIPES):
            return super().arrow(action)
        across, down = Space.viewed_from((0, 0), _TILT, swing=_SWING).rise
        return "chevrons", math.atan2(across, -down) + math.pi * (action - len(boards.SWIPES))

    def draw_backdrop(self, canvas: Canvas, theme: Theme) -> None:
        canvas.shape(self.dial, 22, mixed(theme.page, theme.ink, 0.14))
        canvas.icon("turn", (self.dial.x - 30, self.dial.y), 22, theme.ink)
        canvas.text("Drag to", (self.dial.x + 12, self.dial.y - 7), 12, theme.ink)
        canvas.text("turn", (self.dial.x + 12, self.dial.y + 7), 12, theme.ink)

    def draw_warning(self, canvas: Canvas, paint: Colour) -> None:
        width, height = (side * self.pitch + 12 for side in self._tray)
        for level in range(self.shape[0]):
            at = self.space.project(*self._point(0, 0, level))
            canvas.shape((*at, width, height), 12, paint, blur=10, axes=self.space.axes)

    def draw_board(self, canvas: Canvas, tiles: Iterable[Tile]) -> None:
        space, pitch, tiles = self.space, self.pitch, [*tiles]
        sides, slot = (self._tray[0] * pitch, self._tray[1] * pitch), _CUBE * pitch
        ground = space.project(*self._point(0.1, 0.25, 0, -_TRAY_HEIGHT))
        canvas.shape((*ground, *sides), 12, faded(SHADOW, 0.25), blur=26, axes=space.axes)
        for level in range(self.shape[0]):
            base, size = self._point(0, 0, level, -_TRAY_HEIGHT), (*sides, _TRAY_HEIGHT * pitch)
            canvas.block(space, base, size, PLATE, radius=0.2 * pitch, chamfer=1.2)
            for place in self.places[: self.shape[1] * self.shape[2]]:
                at = space.project(*self._point(*place, level))
                canvas.shape((*at, slot, slot), 0.12 * pitch, SLOT, axes=space.axes)
            for corner in self._corners(0.09) if level + 1 < self.shape[0] else ():
                foot, head = (space.project(*self._point(*corner, level + up)) for up in (0, 1))
                canvas.line(foot, head, 1.5, faded(PLATE, 0.6))
            self.draw_tiles(canvas, [tile for tile in tiles if math.floor(tile.lift + 1e-9) == level])

    def draw_tiles(self, canvas: Canvas, tiles: Iterable[Tile]) -> None:
        space, side = self.space, self.tile_size[0]
        visible = sorted((tile for tile in tiles if tile.zoom > 0.02), key=self._nearness)
        for x, y, look, zoom, lift in visible:
            at = space.project(*self._point(x + 0.06, y + 0.06, math.floor(lift)))
            wide = _CUBE * self.pitch * zoom
            shade = faded(shade_of(look), 1 - lift % 1)
            canvas.shape((*at, wide, wide), wide * 0.16, shade, blur=wide * 0.25, axes=space.axes)
        for x, y, look, zoom, lift in visible:
            canvas.block(
                space,
                self._point(x, y, lift),
                self.tile_size,
                look.colour,
                radius=side * 0.13,
                chamfer=side * 0.045,
                face=look.face,
                ink=look.ink,
                zoom=zoom * _CUBE * self.pitch / side,
                angle=-self.quarter_turns * math.pi / 2,
                edge=0.08,
            )

    def _nearness(self, tile: Tile) -> float:
        ux, uy, vx, vy = self.space.axes
        height = tile.lift * self._spacing + 2 * max(tile.zoom - 1, 0)
        return self.space.nearness(tile.x, tile.y) + height * (ux * vy - uy * vx)
