"""The layout of a board of two axes, and the tiles that every layout draws."""

import itertools
import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from ...envs import boards
from ...envs.state.records import Record
from ..drawing.canvas import Canvas
from ..drawing.colours import Colour, Theme, colour, faded, mixed
from ..drawing.geometry import WIDTH, Point, Rect, Space
from ..drawing.marks import Mark

PLATE, SLOT, SHADOW = colour("#bbada0"), colour("#cdc1b4"), colour("#4a3826")
_RIM, _SLOT_DEPTH, _WARNING_RADIUS = 8, 3.5, 12
# These lengths are in cells. The plate reaches further at the back, so that no tile's top overhangs it.
_TILE, _TILE_HEIGHT, _SLOT, _BACK = 0.82, 0.26, 0.88, 0.15


class Look(NamedTuple):
    """How the tiles of one cell value look."""

    colour: Colour
    ink: Colour
    """The colour of the face."""
    face: Mark
    """The mark on top of the tile."""
    radiance: float = 0.0
    """How far the tile's shadow turns into a golden glow, from 0 to 1."""


class Tile(NamedTuple):
    """One tile at one moment: its position, look, zoom and height above the board."""

    x: float
    y: float
    look: Look
    zoom: float = 1.0
    lift: float = 0.0


class Plate:
    """Lays out a board as chamfered tiles in the slots of a plate. Other layouts subclass it.

    Args:
        shape: The board's shape.
    """

    glide_seconds = 0.1
    thickness = 20
    colours = (PLATE, SLOT)
    area = Rect(WIDTH / 2, 354, 332, 332)
    """The part of the screen that the board may fill."""
    status = Rect(WIDTH / 2, 555, 320, 50)
    """The part of the screen that is left for the game's status."""
    buttons: Mapping[str, Rect] = {}
    """The buttons for the moves that are not swipes, by the moves' names."""
    how_to = ""
    """The how-to line for a board that has moves other than swipes."""
    quarter_turns = 0
    """How many quarter turns clockwise the camera has turned the board."""

    def __init__(self, shape: boards.Shape) -> None:
        self.shape, self.space = shape, Space.from_above(self.area[:2])
        self._arrange()

    def _arrange(self, between_squares: float = 0) -> None:
        squares = boards.squares(self.shape)
        self.grid: np.ndarray = squares.swapaxes(1, 2).reshape(len(squares) * self.shape[-2], -1)
        """The cells in the rows and columns in which a cursor meets them."""
        counts, within = np.array(squares.shape[1::-1]), np.array(self.shape[:-3:-1])
        front = -self.thickness * self.space.rise[1] / self.space.axes[3]  # The plate's side, as a depth.
        room = np.array([self.area.width, self.area.height / self.space.axes[3]])
        margins, cells = np.array([0, front]) + between_squares, np.add(within, (0, _BACK))
        self.pitch = pitch = float((((room + between_squares) / counts - margins - 2 * _RIM) / cells).min())
        self._sides = (cells * pitch + 2 * _RIM).tolist()
        self._centres = [(x, y - front / 2) for x, y in _spread(counts, self._sides + margins)]
        slots = _spread(within, (pitch, pitch))
        self.places: list[Point] = [
            (x + across, y + down + _BACK * pitch / 2) for x, y in self._centres for across, down in slots
        ]
        self.tile_size = (_TILE * pitch, _TILE * pitch, _TILE_HEIGHT * pitch)

    def free_a_row(self) -> float:
        """Make room for a row of buttons, in a game that has no swipes, and return the row's y position."""
        return 610

    def tile(self, cell: int, look: Look) -> Tile:
        """Return a tile at rest in a cell."""
        return Tile(*self.places[cell], look)

    def gliding(self, source: int, target: int, share: float, look: Look) -> Tile:
        """Return a tile that is the fraction `share` of the way from one cell to another."""
        start, end = self.tile(source, look), self.tile(target, look)
        x, y, lift = (
            a + (b - a) * share for a, b in ((start.x, end.x), (start.y, end.y), (start.lift, end.lift))
        )
        return Tile(x, y, look, lift=lift)

    def floor_centre(self, cell: int) -> Point:
        """Return where on screen the middle of a cell's slot is."""
        return self.space.project(*self.places[cell])

    def face_centre(self, cell: int) -> Point:
        """Return where on screen the top of a tile in a cell is."""
        return self.space.project(*self.places[cell], self.tile_size[2])

    def cell_at(self, x: float, y: float) -> int | None:
        """Return the cell that a point on screen picks, or None."""
        offsets = np.subtract([*map(self.face_centre, range(len(self.places)))], (x, y))
        distances = np.abs(np.linalg.solve(np.reshape(self.space.axes, (2, 2)).T, offsets.T)).max(axis=0)
        return int(distances.argmin()) if distances.min() < 0.7 * self.pitch else None

    def arrow(self, action: int) -> tuple[str, float]:
        """Return the name of a move's icon, and its angle in radians clockwise from up."""
        return "arrow", action * math.pi / 2

    @property
    def dragged_moves(self) -> int:
        """How many of the first moves have a direction of their own on screen, along which to drag."""
        return len(boards.SWIPES)

    def draw_cursor(self, canvas: Canvas, theme: Theme, state: Record, cell: int, is_legal: bool) -> None:
        """Outline a cell or its tile. The outline is faint where the move is illegal."""
        at, side = (self.face_centre if state.cells[cell] else self.floor_centre)(cell), self.pitch * 0.92
        ink = faded(theme.ink, 1 if is_legal else 0.3)
        canvas.shape((*at, side, side), side / 6, ink, outline=3, axes=self.space.axes)

    def draw_backdrop(self, canvas: Canvas, theme: Theme) -> None:
        space, sides = self.space, self._sides
        for offset, blur, alpha in ((16, 60, 0.2), (4, 12, 0.3)):
            for x, y in self._centres:
                centre = space.project(x, y + offset, -self.thickness)
                canvas.shape((*centre, *sides), 24, faded(SHADOW, alpha), blur=blur, axes=space.axes)
        for centre in sorted(self._centres, key=lambda centre: space.nearness(*centre)):
            base, size = (*centre, -self.thickness), (*sides, self.thickness)
            canvas.block(space, base, size, self.colours[0], radius=18, chamfer=2.5)
        slot = (_SLOT * self.pitch, _SLOT * self.pitch, -_SLOT_DEPTH)
        for place in self.places:
            canvas.block(space, (*place, 0), slot, self.colours[1], radius=self.pitch * 0.15, chamfer=0)

    def draw_warning(self, canvas: Canvas, paint: Colour) -> None:
        """Mark the board's rim, to warn that the board is nearly full. Call this before drawing the tiles."""
        across, down = (side / 2 - 4 - _WARNING_RADIUS for side in self._sides)
        rim = [
            (
                sign_x * across + _WARNING_RADIUS * math.cos(angle),
                sign_y * down + _WARNING_RADIUS * math.sin(angle),
            )
            for quarter, (sign_x, sign_y) in enumerate(((1, 1), (-1, 1), (-1, -1), (1, -1)))
            for angle in (math.radians(90 * quarter + 30 * part) for part in range(4))
        ]
        for x, y in self._centres:  # Lines are cheaper than an outline, which costs its whole area.
            points = [self.space.project(x + right, y + below) for right, below in rim]
            for start, end in itertools.pairwise([points[-1], *points]):
                canvas.line(start, end, 5, paint)

    def draw_board(self, canvas: Canvas, tiles: Iterable[Tile]) -> None:
        """Draw the tiles, and any part of the board that is not in the backdrop."""
        self.draw_tiles(canvas, tiles)

    def draw_tiles(self, canvas: Canvas, tiles: Iterable[Tile]) -> None:
        space, size, pitch = self.space, self.tile_size, self.pitch
        visible = [tile for tile in tiles if tile.zoom > 0.02]
        visible.sort(key=self._nearness)
        self._draw_shadows(canvas, visible)
        for x, y, look, zoom, lift in visible:
            canvas.block(
                space,
                (x, y, lift),
                size,
                look.colour,
                radius=pitch * 0.13,
                chamfer=pitch * 0.04,
                face=look.face,
                ink=look.ink,
                zoom=zoom,
                edge=0.12,
            )

    def _draw_shadows(self, canvas: Canvas, tiles: list[Tile]) -> None:
        """Draw only the strips of shadow that no tile hides, since software OpenGL pays for each pixel."""
        size, pitch = self.tile_size, self.pitch
        covered = {(round(tile.x), round(tile.y)) for tile in tiles if tile.zoom >= 1}
        for x, y, look, zoom, lift in tiles:
            side, reach = size[0] * zoom, (size[2] * zoom + lift) * 0.2
            left, top = self.space.project(x + reach, y + reach)
            strip = side if lift > size[2] / 4 else side * 0.2
            inset, blur = (side - strip) / 2, pitch * (0.15 + 0.15 * look.radiance) * zoom
            if (round(x), round(y + pitch)) not in covered:
                canvas.shape((left, top + inset, side, strip), side * 0.1, shade_of(look), blur=blur)
            if inset and (round(x + pitch), round(y)) not in covered:
                right_strip = (left + inset, top - strip / 2, strip, side - strip)
                canvas.shape(right_strip, side * 0.1, shade_of(look), blur=blur)

    def _nearness(self, tile: Tile) -> float:
        return self.space.nearness(tile.x, tile.y) + tile.lift + 20 * max(tile.zoom - 1, 0)


def shade_of(look: Look) -> Colour:
    return faded(mixed(faded(SHADOW, 0.42), colour("#ffe27a", 0.9), look.radiance), look.colour[3])


def _spread(counts: Iterable[int], steps: Iterable[float]) -> list[Point]:
    """Return the points of a grid that is centred on the origin, in reading order."""
    across, down = (
        [float((index - (count - 1) / 2) * step) for index in range(count)]
        for count, step in zip(counts, steps, strict=True)
    )
    return [(x, y) for y in down for x in across]
