"""The scene that most games share: chamfered tiles in the slots of a plate."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from ...envs.events import Event, Kind
from ...envs.state.records import Record
from ..controls import Controls
from ..controls.swipes import SwipeControls
from ..drawing import widgets
from ..drawing.canvas import LEFT, Canvas
from ..drawing.colours import WHITE, Colour, colour, faded, mixed
from ..drawing.easing import ease_in_out, overshoot, progress
from ..drawing.flourishes import rising_text
from ..drawing.geometry import HEIGHT, WIDTH, Point, Rect, Space
from ..drawing.marks import Mark
from ..view import Motion, Theme, View

PAGE, PLATE, SLOT = colour("#faf8ef"), colour("#bbada0"), colour("#cdc1b4")
DARK_INK, LIGHT_INK = colour("#776e65"), colour("#f9f6f2")
MUTED_INK = colour("#a2968a")
_SHADOW, _LABEL_INK = colour("#4a3826"), colour("#f3ebe1")

GLIDE_SECONDS, POP_SECONDS = 0.1, 0.2
_PLATE_SIDE, _PLATE_HEIGHT, _PLATE_RIM = 312, 20, 9
_SLOT_DEPTH = 3.5


class Look(NamedTuple):
    colour: Colour
    ink: Colour
    face: Mark
    radiance: float = 0.0


class Tile(NamedTuple):
    x: float
    y: float
    look: Look
    zoom: float = 1.0
    lift: float = 0.0


class TabletopView(View):
    theme = Theme(PAGE, DARK_INK, PAGE, colour("#8f7a66"), LIGHT_INK, colour("#eee4da", 0.6))
    buttons = {  # noqa: RUF012
        "new_game": Rect(82, 126, 124, 46),
        "hint": Rect(263, 126, 46, 46),
        "pause": Rect(317, 126, 46, 46),
    }
    score_boxes = (Rect(208, 58, 84, 56), Rect(298, 58, 84, 56))
    note_height = 183
    space = Space.seen_from((WIDTH / 2, 338), tilt=40, turn=-5)

    def __init__(self, game: Any) -> None:
        super().__init__(game)
        rows, columns = game.board_shape
        self.pitch = (_PLATE_SIDE - 2 * _PLATE_RIM) / max(rows, columns)
        across, down = ([(index - (n - 1) / 2) * self.pitch for index in range(n)] for n in (columns, rows))
        self.places: list[Point] = [(x, y) for y in down for x in across]
        self._plate = (columns * self.pitch + 2 * _PLATE_RIM, rows * self.pitch + 2 * _PLATE_RIM)
        self.tile_size = (self.pitch * 0.85, self.pitch * 0.85, self.pitch * 0.18)
        self.looks = {value: self.look(value) for value in range(1, game.cell_values)}

    def look(self, value: int) -> Look:
        raise NotImplementedError

    def face_centre(self, cell: int) -> Point:
        """Where on screen the top of a tile in this cell is."""
        return self.space.project(*self.places[cell], self.tile_size[2])

    def controls(self) -> Controls:
        return SwipeControls(self)

    def cell_at(self, x: float, y: float) -> int | None:
        distances = [math.dist((x, y), self.face_centre(cell)) for cell in range(len(self.places))]
        return distances.index(min(distances)) if min(distances) < 0.7 * self.pitch else None

    def draw_cell_cursor(self, canvas: Canvas, state: Record, cell: int, is_legal: bool) -> None:
        at = self.face_centre(cell) if state.cells[cell] else self.space.project(*self.places[cell])
        side = self.pitch * 0.95
        ink = faded(self.theme.ink, 1 if is_legal else 0.3)
        canvas.shape((*at, side, side), side / 6, ink, outline=3, axes=self.space.axes)

    def draw_backdrop(self, canvas: Canvas) -> None:
        canvas.shape(
            (WIDTH / 2, HEIGHT * 0.8, WIDTH + 4, HEIGHT * 0.4 + 4), 0, PAGE, bottom=colour("#f4efe0")
        )
        canvas.text(self.game.title, (20, 58), 54, DARK_INK, LEFT, max_width=136)
        widgets.button(canvas, self.theme, self.buttons["new_game"], "New Game")
        for name in ("hint", "pause"):
            widgets.icon_button(canvas, self.theme, self.buttons[name], name)
        self._draw_plate(canvas)

    def _draw_plate(self, canvas: Canvas) -> None:
        space, sides = self.space, self._plate
        for offset, blur, alpha in ((16, 60, 0.2), (4, 12, 0.3)):
            centre = space.project(offset * 0.4, offset, -_PLATE_HEIGHT)
            canvas.shape((*centre, *sides), 24, faded(_SHADOW, alpha), blur=blur, axes=space.axes)
        canvas.block(space, (0, 0, -_PLATE_HEIGHT), (*sides, _PLATE_HEIGHT), PLATE, radius=18, chamfer=2.5)
        slot = (self.pitch * 0.845, self.pitch * 0.845, -_SLOT_DEPTH)
        for place in self.places:
            canvas.block(space, (*place, 0), slot, SLOT, radius=self.pitch * 0.13, chamfer=0)

    def draw_scores(self, canvas: Canvas, state: Record, score: int, best: int) -> None:
        for box in self.score_boxes:
            canvas.shape(box, 11, PLATE)
        for box, label, number in zip(self.score_boxes, ("SCORE", "BEST"), (score, best), strict=True):
            widgets.tally(canvas, box, label, str(number), _LABEL_INK, WHITE)

    def draw_board(self, canvas: Canvas, state: Record) -> None:
        self.draw_tiles(canvas, self.resting(state.cells.tolist()).values())

    def resting(self, cells: list[int]) -> dict[int, Tile]:
        return {
            cell: Tile(*self.places[cell], self.looks[value]) for cell, value in enumerate(cells) if value
        }

    def gliding(self, events: list[Event], time: float) -> list[Tile]:
        share = ease_in_out(progress(time, 0, GLIDE_SECONDS))
        tiles = []
        for event in events:
            if event.kind == Kind.SLID:
                (x, y), (to_x, to_y) = self.places[event.source], self.places[event.target]
                tiles.append(Tile(x + (to_x - x) * share, y + (to_y - y) * share, self.looks[event.value]))
        return tiles

    def grow_spawned(self, tiles: dict[int, Tile], events: list[Event], age: float) -> None:
        for event in events:
            if event.kind == Kind.SPAWNED:
                zoom = overshoot(progress(age, 0, POP_SECONDS))
                tiles[event.target] = tiles[event.target]._replace(zoom=zoom)

    def award(self, motion: Motion, start: float, points: int) -> None:
        motion.awards.append((start, points))
        box = self.score_boxes[0]
        at = (box.x - 14, box.y + 66)
        motion.flourishes.append(rising_text(start, at, f"+{points}", 20, DARK_INK, rise=26, seconds=0.38))

    def draw_tiles(self, canvas: Canvas, tiles: Iterable[Tile]) -> None:
        space, size, pitch = self.space, self.tile_size, self.pitch
        shown = [tile for tile in tiles if tile.zoom > 0.02]
        shown.sort(key=lambda tile: space.nearness(tile.x, tile.y) + tile.lift + 20 * max(tile.zoom - 1, 0))
        for x, y, look, zoom, lift in shown:
            side, reach = size[0] * zoom, (size[2] * zoom + lift) * 0.2
            shade = mixed(faded(_SHADOW, 0.42), colour("#ffe27a", 0.9), look.radiance)
            blur = pitch * (0.15 + 0.15 * look.radiance) * zoom
            centre = space.project(x + reach, y + reach * 0.8)
            canvas.shape(
                (*centre, side, side), side * 0.16, faded(shade, look.colour[3]), blur=blur, axes=space.axes
            )
        for x, y, look, zoom, lift in shown:
            canvas.block(
                space,
                (x, y, lift),
                size,
                look.colour,
                radius=pitch * 0.115,
                chamfer=pitch * 0.04,
                face=look.face,
                ink=look.ink,
                zoom=zoom,
            )
