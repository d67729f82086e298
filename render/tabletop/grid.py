"""The default view, which needs nothing of a game but its board shape, labels and actions."""

import colorsys
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from ...envs.events import Event, Kind
from ...envs.game import Game
from ...envs.state.describer import describer_of
from ...envs.state.records import Record
from ..controls import Controls
from ..controls.taps import ButtonControls, CellControls
from ..drawing import marks, widgets
from ..drawing.canvas import Canvas
from ..drawing.colours import WHITE, Colour, colour, faded, mixed
from ..drawing.easing import overshoot, progress, swell
from ..drawing.flourishes import burst
from ..drawing.geometry import Rect
from ..layouts.plate import Look
from ..sound import effects
from ..sound.cues import Cue
from ..view import Motion
from .motion import Phase, phases_of
from .view import DARK_INK, LIGHT_INK, POP_SECONDS, TabletopView

_CLEAR_SECONDS = 0.16
_DEEP_INK, _CHIP = colour("#4a4038"), colour("#eee4da")
_WIDEST_CHIP = 110
_FIRST_HUE, _HUE_SPAN = 44, 290
_FIRST_SPARKLING, _MOST_PLOPS = 6, 6
_sparkles = partial(burst, icon="sparkle", speed=190, size=20, gravity=60)
_drops = partial(burst, icon="dot", count=6, speed=220, size=10, gravity=500)


def spread_colour(share: float, lightness: float) -> Colour:
    """Pick a hue from amber at 0, through red, violet and blue, to a muted green at 1."""
    hue = (_FIRST_HUE - _HUE_SPAN * share) % 360 / 360
    return (*colorsys.hls_to_rgb(hue, lightness, 0.8 - 0.36 * share**0.7), 1.0)


def ink_on(paint: Colour) -> Colour:
    """Return dark or light ink, whichever reads better on a colour."""
    return _DEEP_INK if 0.3 * paint[0] + 0.59 * paint[1] + 0.11 * paint[2] > 0.6 else LIGHT_INK


def name_cell(game: Game, cell: int) -> str:
    """Name a cell by its place on each axis, counting from 1, as in "row 2, column 3"."""
    layer, row, column = np.unravel_index(cell, (game.cell_count, *game.board_shape[-2:]))
    within = {2: "", 3: f"layer {layer + 1}, ", 4: f"square {layer + 1}, "}[len(game.board_shape)]
    return f"{within}row {row + 1}, column {column + 1}"


class GridView(TabletopView):
    """The view of a game that has none of its own. It animates tiles that slide, merge, spawn and pop.

    The controls are swipes if the actions are named as swipes, taps if there is an action for each cell, and
    otherwise buttons. Override `paint` or `look` to restyle the tiles.

    Args:
        game: The game to draw.
    """

    events = tuple(Kind)
    endings = {"no_moves": "No moves left"}  # noqa: RUF012

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._new_controls: Callable[[], Controls] | None = None
        self._seconds = {
            Kind.POPPED: _CLEAR_SECONDS,
            Kind.SLID: self.layout.glide_seconds,
            Kind.SPAWNED: POP_SECONDS,
        }
        if self.slides:
            how_to = "Swipe, or use the arrow keys."
        elif len(game.action_names) == game.cell_count:
            self._new_controls = partial(CellControls, self.layout, self.theme)
            how_to = "Tap a cell, or use the arrows and Space."
        else:
            self._new_controls = partial(ButtonControls, game, self.theme, self.layout.free_a_row())
            how_to = "Tap a button, or use the arrows and Space."
        self.how_to = (self.slides and self.layout.how_to) or getattr(self, "how_to", how_to)

    def controls(self) -> Controls:
        return self.with_camera(self._new_controls()) if self._new_controls else super().controls()

    def name_action(self, action: float) -> str:
        is_tap = not self.slides and len(self.game.action_names) == self.game.cell_count
        return name_cell(self.game, int(action)) if is_tap else super().name_action(action)

    def paint(self, value: int) -> Colour:
        """Choose the colour of a tile. By default, neighbouring values differ in both hue and lightness.

        Args:
            value: A cell value above 0.

        Returns:
            The tile's colour.
        """
        return spread_colour((value - 1) / max(self.game.cell_values - 2, 2), 0.56 + 0.06 * (value % 2))

    def look(self, value: int) -> Look:
        return Look(paint := self.paint(value), ink_on(paint), (marks.face, self.game.label(value)))

    def draw_status(self, canvas: Canvas, state: Record) -> None:
        """Draw the game's extras, each on a chip below the board."""
        self.draw_chips(canvas, describer_of(self.game).status(state), self.layout.status)

    def draw_chips(self, canvas: Canvas, facts: Mapping[str, Any], area: Rect) -> None:
        """Draw named values side by side in an area, each on a chip."""
        pitch = min((area.width + 6) / max(len(facts), 1), _WIDEST_CHIP)
        for place, (name, value) in enumerate(facts.items()):
            box = area._replace(x=area.x + (place - (len(facts) - 1) / 2) * pitch, width=pitch - 6)
            canvas.shape(box, 11, _CHIP)
            widgets.tally(
                canvas, box, name.replace("_", " ").upper(), str(value), faded(DARK_INK, 0.8), DARK_INK
            )

    def animate(self, before: Record, action: float, events: list[Event], after: Record) -> Motion:
        timeline: list[tuple[float, Phase]] = []
        stays_full = self.stays_full(before, after)

        def draw(canvas: Canvas, time: float) -> None:
            start, phase = next((each for each in reversed(timeline) if each[0] <= time), timeline[0])
            self._draw_phase(canvas, phase, time - start, stays_full)

        motion, scored_at = Motion(0.0, draw), None
        for phase in phases_of(before.cells.tolist(), events, after.cells.tolist()):
            timeline.append((motion.seconds, phase))
            self._sound_and_sparkle(motion, phase)
            if scored_at is None and phase.kind != Kind.SLID:
                scored_at = motion.seconds
            motion.seconds += self._seconds[phase.kind]
        motion.cues = motion.cues or [Cue(0, effects.TAP)]
        self.warn(motion, before, after)
        if points := int(after.score - before.score):
            self.award(motion, scored_at or 0.0, points)
        return motion

    def _draw_phase(self, canvas: Canvas, phase: Phase, time: float, nearly_full: bool) -> None:
        tiles, share = self.resting(phase.cells), progress(time, 0, self._seconds[phase.kind])
        for event in phase.events:
            if event.kind == Kind.SLID or event.target not in tiles:
                continue
            tile = tiles[event.target]
            if event.kind == Kind.SPAWNED:
                tiles[event.target] = tile._replace(zoom=overshoot(share))
                continue
            light, zoom = 0.14 * swell(share), 1 + 0.2 * swell(share)
            if event.kind == Kind.POPPED:
                light, zoom = 0.6 * share, 1 + 0.5 * share - 1.5 * share**3
            tiles[event.target] = tile._replace(
                look=tile.look._replace(colour=mixed(tile.look.colour, WHITE, light)), zoom=zoom
            )
        self.draw_tiles(canvas, [*tiles.values(), *self.gliding(phase.events, time)], nearly_full)

    def _sound_and_sparkle(self, motion: Motion, phase: Phase) -> None:
        """Add the sounds and particles of a phase that begins where the motion so far ends."""
        start = motion.seconds
        if phase.kind == Kind.SLID:
            motion.cues.append(Cue(start, effects.SLIDE))
        if merges := [event for event in phase.events if event.kind == Kind.MERGED]:
            highest = max(event.value for event in merges)
            motion.cues.append(Cue(start, effects.MERGE, highest, rumble_seconds=0.05))
        for merge in (merge for merge in merges if merge.value >= _FIRST_SPARKLING):
            paint, reach = mixed(self.looks[merge.value].colour, WHITE, 0.7), self.layout.pitch * 0.42
            at = self.layout.face_centre(merge.target)
            motion.flourishes.append(_sparkles(start, at, paint, count=merge.value + 3, spread=reach))
        for order, event in enumerate(phase.events if phase.kind == Kind.POPPED else ()):
            if order < _MOST_PLOPS:
                motion.cues.append(
                    Cue(start + 0.025 * order, effects.PLOP, order, 1.0, 0.0 if order else 0.05)
                )
            at, paint = self.layout.face_centre(event.target), self.looks[event.value].colour
            motion.flourishes.append(_drops(start + 0.1, at, paint))
