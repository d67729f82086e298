"""The layout of a board of two axes, and the tiles that every layout draws."""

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
_RIM = 8
_SLOT_DEPTH = 3.5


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
    side, thickness, centre_height = 330, 18, 338
    colours = (PLATE, SLOT)
    note_height, chips_height = 604, 540
    buttons: Mapping[str, Rect] = {}
    """The buttons for the moves that are not swipes, by the moves' names."""
    how_to = ""
    """The how-to line for a board that has moves other than swipes."""
    quarter_turns = 0
    """How many quarter turns clockwise the camera has turned the board."""

    def __init__(self, shape: boards.Shape) -> None:
        self.shape, self.space = shape, Space.from_above((WIDTH / 2 - 1, self.centre_height))
        self._arrange()

    def _arrange(self, between_squares: float = 0) -> None:
        squares = boards.squares(self.shape)
        self.grid: np.ndarray = squares.swapaxes(1, 2).reshape(len(squares) * self.shape[-2], -1)
        """The cells in the rows and columns in which a cursor meets them."""
        counts, within = np.array(squares.shape[1::-1]), np.array(self.shape[:-3:-1])
        self.pitch = float(
            ((self.side - (counts - 1) * between_squares - counts * 2 * _RIM) / counts / within).min()
        )
        self._sides = (within * self.pitch + 2 * _RIM).tolist()
        self._centres = _spread(counts, np.add(self._sides, between_squares))
        slots = _spread(within, (self.pitch, self.pitch))
        self.places: list[Point] = [
            (x + across, y + down) for x, y in self._centres for across, down in slots
        ]
        self.tile_size = (self.pitch * 0.86, self.pitch * 0.86, min(self.pitch * 0.44, 34))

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
        distances = [math.dist((x, y), self._target(cell)) for cell in range(len(self.places))]
        return distances.index(min(distances)) if min(distances) < 0.7 * self.pitch else None

    def _target(self, cell: int) -> Point:
        return self.face_centre(cell)

    def arrow(self, action: int) -> tuple[str, float]:
        """Return the name of a move's icon, and its angle in radians clockwise from up."""
        return "arrow", (action + self.quarter_turns) * math.pi / 2

    def draw_cursor(self, canvas: Canvas, theme: Theme, state: Record, cell: int, is_legal: bool) -> None:
        """Outline a cell or its tile. The outline is faint where the move is illegal."""
        at, side = (self.face_centre if state.cells[cell] else self.floor_centre)(cell), self.pitch * 0.95
        ink = faded(theme.ink, 1 if is_legal else 0.3)
        canvas.shape((*at, side, side), side / 6, ink, outline=3, axes=self.space.axes)

    def draw_backdrop(self, canvas: Canvas, theme: Theme) -> None:
        space, sides = self.space, self._sides
        for offset, blur, alpha in ((16, 60, 0.2), (4, 12, 0.3)):
            for x, y in self._centres:
                centre = space.project(x + offset * 0.4, y + offset, -self.thickness)
                canvas.shape((*centre, *sides), 24, faded(SHADOW, alpha), blur=blur, axes=space.axes)
        for centre in sorted(self._centres, key=lambda centre: space.nearness(*centre)):
            base, size = (*centre, -self.thickness), (*sides, self.thickness)
            canvas.block(space, base, size, self.colours[0], radius=18, chamfer=2.5)
        slot = (self.pitch * 0.845, self.pitch * 0.845, -_SLOT_DEPTH)
        for place in self.places:
            canvas.block(space, (*place, 0), slot, self.colours[1], radius=self.pitch * 0.13, chamfer=0)

    def draw_warning(self, canvas: Canvas, paint: Colour) -> None:
        """Mark the board's rim, to warn that the board is nearly full. Call this before drawing the tiles."""
        across, down = (side / 2 - 5 for side in self._sides)
        for x, y in self._centres:  # Lines are cheaper than an outline, which costs its whole area.
            for sign in (-1, 1):
                left, right = ((x + way * (across - 9), y + sign * down) for way in (-1, 1))
                top, bottom = ((x + sign * across, y + way * (down - 9)) for way in (-1, 1))
                for start, end in ((left, right), (top, bottom)):
                    canvas.line(self.space.project(*start), self.space.project(*end), 5, paint)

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
                radius=pitch * 0.15,
                chamfer=pitch * 0.05,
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
            left, top = self.space.project(x + reach, y + reach * 0.8)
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
