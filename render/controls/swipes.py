"""Four swipes, by drag, keys or d-pad."""

import math
from typing import Any

from ...envs.sliding import DOWN, LEFT, RIGHT, UP
from ...envs.state.records import Record
from ..drawing.canvas import Canvas
from ..drawing.colours import faded
from ..drawing.easing import overshoot, progress
from ..drawing.geometry import WIDTH, turned
from . import DIRECTIONS, Controls, Input

SWIPE_PIXELS = 30
_HINT_SECONDS = 2.2


class SwipeControls(Controls):
    def __init__(self, view: Any) -> None:
        self._view = view
        self._may_swipe = False
        self._hint: tuple[int, float] | None = None

    def feed(self, event: Input) -> float | None:
        """A drag swipes as soon as it is long enough, and only once."""
        action = DIRECTIONS.index(event.kind) if event.kind in DIRECTIONS else None
        if event.kind == "press":
            self._may_swipe = True
        elif (
            event.kind in ("drag", "release")
            and self._may_swipe
            and math.hypot(*event.pulled) >= SWIPE_PIXELS
        ):
            self._may_swipe = False
            across, down = event.pulled
            action = (
                (RIGHT if across > 0 else LEFT) if abs(across) > abs(down) else (DOWN if down > 0 else UP)
            )
        if action is not None:
            self._hint = None
        return action

    def suggest(self, action: float, now: float) -> None:
        self._hint = (int(action), now)

    def is_lively(self, now: float) -> bool:
        return self._hint is not None and now - self._hint[1] < _HINT_SECONDS

    def draw(self, canvas: Canvas, state: Record, now: float) -> None:
        if self._hint and self.is_lively(now):
            age, angle, theme = now - self._hint[1], self._hint[0] * math.pi / 2, self._view.theme
            alpha, zoom = 1 - progress(age, _HINT_SECONDS - 0.3, 0.3), overshoot(progress(age, 0, 0.2))
            nudge = 14 * math.sin(age * 7) ** 2
            at = (WIDTH / 2 + nudge * math.sin(angle), 335 - nudge * math.cos(angle))
            canvas.dot(at, 46 * zoom, faded(theme.button_ink, 0.9 * alpha))
            canvas.dot(at, 42 * zoom, faded(theme.button, 0.95 * alpha))
            canvas.icon("arrow", at, 48, faded(theme.button_ink, alpha), zoom, turned(angle))
