"""Controls for the camera of a 3D board."""

import math
from collections.abc import Collection

from ...envs.state.records import Record
from ..drawing.canvas import Canvas
from ..drawing.colours import Theme
from ..layouts.lattice import Lattice
from . import POINTER, Controls, Input

_DEGREES_A_PIXEL, _DEGREES_A_SECOND = 0.9, 110
_TAP_PIXELS = 4


class OrbitControls(Controls):
    """Lets a person turn the camera, by dragging the lattice's dial or by holding keys or a stick.

    The cells that line up with the one under the pointer are outlined.

    Args:
        playing: The controls that get every other input, and make the actions.
        lattice: The layout whose camera turns.
        theme: The colours of the outlines.
    """

    def __init__(self, playing: Controls, lattice: Lattice, theme: Theme) -> None:
        self._playing, self._lattice, self._theme = playing, lattice, theme
        self._pointed_at: int | None = None
        self._turning, self.how_to_key = False, playing.how_to_key
        self._dragged_to: tuple[float, float] | None = None

    def feed(self, event: Input) -> float | None:
        """Turn the camera while the dial is dragged, and reset the camera when the dial is tapped."""
        self._pointed_at = (
            self._lattice.cell_at(event.x, event.y) if event.kind in ("hover", "press") else None
        )
        if event.kind == "hover":  # The button is up, though a menu took its release.
            self._dragged_to = None
        elif event.kind == "press":
            self._dragged_to = (event.x, event.y) if self._lattice.dial.holds(event.x, event.y) else None
        if self._dragged_to is None or event.kind not in POINTER:
            return self._playing.feed(event)
        (x, y), self._dragged_to = self._dragged_to, (event.x, event.y)
        self._lattice.turn_camera((x - event.x) * _DEGREES_A_PIXEL, (y - event.y) * _DEGREES_A_PIXEL / 2)
        if event.kind == "release":
            self._dragged_to = None
            if math.hypot(*event.pulled) < _TAP_PIXELS:
                self._lattice.reset_camera()
        return None

    def hold(self, held: Collection[str], seconds: float) -> None:
        turn = ("look_left" in held) - ("look_right" in held)
        tilt = ("look_up" in held) - ("look_down" in held)
        self._turning = bool(turn or tilt)
        if self._turning:
            self._lattice.turn_camera(
                turn * _DEGREES_A_SECOND * seconds, tilt * _DEGREES_A_SECOND * seconds / 2
            )

    def suggest(self, action: float, now: float) -> None:
        self._playing.suggest(action, now)

    def is_animating(self, now: float) -> bool:
        return self._turning or self._playing.is_animating(now)

    def draw(self, canvas: Canvas, state: Record, now: float) -> None:
        if self._pointed_at is not None:
            self._lattice.draw_stack_of(canvas, self._theme, state, self._pointed_at)
        self._playing.draw(canvas, state, now)
