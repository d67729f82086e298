"""The layout of a board of three axes."""

import itertools
import math
from collections.abc import Iterable

import numpy as np

from ...envs import boards
from ...envs.state.records import Record
from ..drawing import marks
from ..drawing.canvas import Canvas
from ..drawing.colours import Colour, Theme, faded, mixed
from ..drawing.geometry import WIDTH, Point, Rect, Space
from .plate import SHADOW, Look, Plate, Tile

# These lengths are in cells.
_TILE, _TILE_HEIGHT, _TRAY_RIM, _TRAY_HEIGHT, _CLEARANCE = 0.86, 0.14, 0.06, 0.08, 0.05
_LEAST_TILT, _MOST_TILT = 16, 60
_SIGNS = [*itertools.product((-1, 1), repeat=2)]


class Lattice(Plate):
    """Lays out a board as an upright stack of trays, around which the camera can turn.

    Each axis has its own direction on screen: rows are level, columns recede along a diagonal, and cells that
    line up across the layers stand one above another, on a rod. No layer hides a number in the next.

    A tile's `x` and `y` are in cells, and its `lift` is in layers, so that a move is drawn correctly while
    the camera turns.
    """

    glide_seconds = 0.18
    area, status = Rect(WIDTH / 2, 378, 328, 380), Rect(205, 603, 146, 50)
    buttons = {"front": Rect(44, 604, 48, 44), "back": Rect(97, 604, 48, 44)}  # noqa: RUF012
    dial = Rect(315, 604, 50, 50)
    """The control that a person drags to turn the camera."""
    how_to = "Drag along a row, a column or a rod.\nThe arrows slide in the layers. Q and E go between."

    def __init__(self, shape: boards.Shape) -> None:
        self.shape, self.grid = shape, boards.cell_numbers(shape).reshape(-1, shape[2])
        layers, down, across = np.indices(shape).reshape(3, -1)
        self.places = [
            *zip((across - (shape[2] - 1) / 2).tolist(), (down - (shape[1] - 1) / 2).tolist(), strict=True)
        ]
        self._levels = (shape[0] - 1 - layers).tolist()
        self._tray = (shape[2] + 2 * _TRAY_RIM, shape[1] + 2 * _TRAY_RIM)
        self._best_tilt = max(range(_LEAST_TILT, _MOST_TILT), key=lambda tilt: self._fit(0, tilt))
        # The font is fixed and zoomed, since each size takes room in the atlas.
        self._font_size = self._fit(0, self._best_tilt)

    def free_a_row(self) -> float:
        self.area = self.area._replace(y=self.area.y - 26, height=self.area.height - 52)
        self.reset_camera()
        return 547

    def reset_camera(self) -> None:
        self._fit(0, self._best_tilt)

    def turn_camera(self, turn: float, tilt: float) -> None:
        """Turn and tilt the camera by so many degrees."""
        self._fit((self._turn + turn) % 360, min(max(self._tilt + tilt, _LEAST_TILT), _MOST_TILT))

    def _fit(self, turn: float, tilt: float) -> float:
        """Fit the stack to its area of the screen, as seen from an angle. Return the font size that fits."""
        self._turn, self._tilt, self.quarter_turns = turn, tilt, round(turn / 90) % 4
        depth = math.sin(math.radians(tilt))
        space = Space((0, 0), (1, 0, -0.9 * depth, depth), (0, -1)).turned(math.radians(turn))
        drift = np.abs(np.linalg.solve(np.reshape(space.axes, (2, 2)).T, space.rise))
        self._spacing = _TILE_HEIGHT + _TRAY_HEIGHT + _CLEARANCE + 1 / float((drift / self._tray).max())
        heights = (-_TRAY_HEIGHT, (self.shape[0] - 1) * self._spacing + _TILE_HEIGHT)
        corners = np.array([space.project(*corner, z) for corner in self._corners() for z in heights])
        self.pitch = float((self.area[2:] / np.ptp(corners, axis=0)).min())
        x, y = self.area[:2] - self.pitch * (corners.min(axis=0) + corners.max(axis=0)) / 2
        self.space = space._replace(origin=(float(x), float(y)))
        self.tile_size = (_TILE * self.pitch, _TILE * self.pitch, _TILE_HEIGHT * self.pitch)
        self._fitting_font_size = self.pitch * min(0.72 * depth, 0.34)
        return self._fitting_font_size

    def _corners(self) -> list[Point]:
        return [(x * self._tray[0] / 2, y * self._tray[1] / 2) for x, y in _SIGNS]

    def _point(self, x: float, y: float, level: float, above: float = 0.0) -> tuple[float, float, float]:
        return x * self.pitch, y * self.pitch, (level * self._spacing + above) * self.pitch

    def tile(self, cell: int, look: Look) -> Tile:
        return Tile(*self.places[cell], look, lift=self._levels[cell])

    def floor_centre(self, cell: int) -> Point:
        return self.space.project(*self._point(*self.places[cell], self._levels[cell]))

    def face_centre(self, cell: int) -> Point:
        return self.space.project(*self._point(*self.places[cell], self._levels[cell], _TILE_HEIGHT))

    def arrow(self, action: int) -> tuple[str, float]:
        if action >= len(boards.SWIPES):
            return "chevrons", math.pi * (action - len(boards.SWIPES))
        ux, uy, vx, vy = self.space.axes
        across, down = ((-vx, -vy), (ux, uy), (vx, vy), (-ux, -uy))[action]
        return "arrow", math.atan2(across, -down)

    @property
    def dragged_moves(self) -> int:
        return len(boards.move_names(self.shape))

    def draw_backdrop(self, canvas: Canvas, theme: Theme) -> None:
        canvas.shape(self.dial, 25, mixed(theme.page, theme.ink, 0.14))
        canvas.icon("turn", (self.dial.x, self.dial.y - 7), 20, theme.ink)
        canvas.text("DRAG", (self.dial.x, self.dial.y + 12), 10, theme.ink)

    def draw_warning(self, canvas: Canvas, paint: Colour) -> None:
        width, height = (side * self.pitch + 12 for side in self._tray)
        for level in range(self.shape[0]):
            at = self.space.project(*self._point(0, 0, level, -_TRAY_HEIGHT / 2))
            canvas.shape((*at, width, height + 18), 18, paint, blur=10, axes=self.space.axes)

    def draw_stack_of(self, canvas: Canvas, theme: Theme, state: Record, cell: int) -> None:
        """Outline a cell, and the cells that line up with it in the other layers."""
        per_layer = self.shape[1] * self.shape[2]
        for each in range(cell % per_layer, len(self.places), per_layer):
            self.draw_cursor(canvas, theme._replace(ink=faded(theme.ink, 0.75)), state, each, True)

    def draw_board(self, canvas: Canvas, tiles: Iterable[Tile]) -> None:
        levels, tiles = range(self.shape[0]), [*tiles]
        # A tray hides only a tile that is passing it. Trays that come first need no drawing in most frames.
        has_passing = any(tile.lift % 1 for tile in tiles)
        for level in levels:
            self._draw_tray(canvas, level)
            if has_passing:
                self.draw_tiles(canvas, [tile for tile in tiles if tile.lift == level])
                self.draw_tiles(canvas, [tile for tile in tiles if level < tile.lift < level + 1])
        if not has_passing:
            self.draw_tiles(canvas, tiles)

    def _draw_tray(self, canvas: Canvas, level: int) -> None:
        space, pitch = self.space, self.pitch
        (plate, slot), places = self.colours, self.places[: self.shape[1] * self.shape[2]]
        size = (self._tray[0] * pitch, self._tray[1] * pitch, _TRAY_HEIGHT * pitch)
        base, rod = self._point(0, 0, level, -_TRAY_HEIGHT), faded(SHADOW, min(0.34, 3 / len(places)))
        canvas.block(space, base, size, plate, radius=0.2 * pitch, chamfer=1.2, edge=0.25)
        feet = [space.project(*self._point(*place, level)) for place in places]
        for foot in feet:
            canvas.shape((*foot, 0.9 * pitch, 0.9 * pitch), 0.16 * pitch, slot, axes=space.axes)
        for x, y in feet if level + 1 < self.shape[0] else ():
            canvas.line((x, y), (x, y - self._spacing * pitch), 2.2, rod)

    def draw_tiles(self, canvas: Canvas, tiles: Iterable[Tile]) -> None:
        space, side = self.space, self.tile_size[0]
        visible = sorted((tile for tile in tiles if tile.zoom > 0.02), key=self._nearness)
        for x, y, look, zoom, lift in visible:
            base, size = self._point(x, y, lift), self.tile_size
            canvas.block(
                space, base, size, look.colour, radius=side / 6, chamfer=side / 32, zoom=zoom, edge=0.2
            )
        # The faces are drawn apart from the blocks, so that they stay upright from every angle.
        font_size, room = self._font_size, 2.1 * self._font_size
        for x, y, look, zoom, lift in visible:
            at = space.project(*self._point(x, y, lift, _TILE_HEIGHT * zoom))
            zoom *= self._fitting_font_size / font_size
            if look.face[0] is marks.face:
                canvas.text(look.face[1], at, font_size, look.ink, zoom=zoom, max_width=room)
            else:
                canvas.stamp(look.face, at, 1.3 * font_size, look.ink, zoom)

    def _nearness(self, tile: Tile) -> float:
        return self.space.project(tile.x, tile.y)[1] + tile.lift + max(tile.zoom - 1, 0)
