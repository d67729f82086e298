"""Swipes on a board whose camera can be turned: by dragging its dial, or by holding keys or a stick."""

import math
from collections.abc import Collection
from typing import Any

from . import POINTER, Input
from .swipes import SwipeControls

_DEGREES_A_PIXEL, _DEGREES_A_SECOND = 0.9, 110
_TAP_PIXELS = 4


class OrbitControls(SwipeControls):
    def __init__(self, view: Any, lattice: Any) -> None:
        super().__init__(view, lattice)
        self._lattice, self._turning = lattice, False
        self._dragged_to: tuple[float, float] | None = None

    def feed(self, event: Input) -> float | None:
        """A tap on the dial puts the camera back."""
        if event.kind == "hover":  # A menu took the release.
            self._dragged_to = None
        elif event.kind == "press":
            self._dragged_to = (event.x, event.y) if self._lattice.dial.holds(event.x, event.y) else None
        if self._dragged_to is None or event.kind not in POINTER:
            return super().feed(event)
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

    def is_lively(self, now: float) -> bool:
        return self._turning or super().is_lively(now)
