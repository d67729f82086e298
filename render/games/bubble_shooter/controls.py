"""Bubble Shooter's controls."""

from collections.abc import Collection
from typing import Protocol

from ....envs.bubble_shooter import BubbleShooter
from ....envs.state.records import Record
from ...controls import POINTER, Controls, Input
from ...drawing.canvas import Canvas

_SWEEP_DELAY, _SWEEP_SPEED = 0.18, 0.9
# The pointer's aim snaps to the hinted aim when the two are this close.
_SNAP = 0.025


class AimingView(Protocol):
    """What `AimControls` needs of a view. `BubbleView` describes each method."""

    def aim_toward(self, x: float, y: float) -> float | None: ...
    def draw_guide(self, canvas: Canvas, state: Record, aim: float, time: float) -> None: ...
    def draw_hint(self, canvas: Canvas, state: Record, aim: float) -> None: ...


class AimControls(Controls):
    """Aims with the pointer or with left and right, and shoots on release, confirm or up.

    Args:
        view: Converts the pointer's position to an aim, and draws the aiming guide and the hint.
        game: The game, which converts between aims and actions.
    """

    def __init__(self, view: AimingView, game: BubbleShooter) -> None:
        self._view, self._game = view, game
        self._aim = self._held_for = 0.0
        self._pressed = self._cancelling = False
        self._hint: float | None = None
        self._hinted: Record | None = None
        self._step = 1 / 80 if self._game.continuous else 1 / 40

    def _turn(self, change: float) -> None:
        self._aim = min(max(self._aim + change, -1.0), 1.0)

    def feed(self, event: Input) -> float | None:
        fires = event.kind in ("confirm", "up")
        if event.kind in POINTER:
            if (aim := self._view.aim_toward(event.x, event.y)) is not None:
                self._aim = self._hint if self._hint is not None and abs(aim - self._hint) < _SNAP else aim
            fires = event.kind == "release" and self._pressed and aim is not None
            self._pressed = event.kind == "press" or (event.kind == "drag" and self._pressed)
            self._cancelling = self._pressed and aim is None
        self._turn({"left": -self._step, "right": self._step}.get(event.kind, 0))
        return self._game.action_for(self._aim) if fires else None

    def hold(self, held: Collection[str], seconds: float) -> None:
        way = ("right" in held) - ("left" in held)
        self._held_for = self._held_for + seconds if way else 0.0
        if self._held_for > _SWEEP_DELAY:
            self._turn(way * _SWEEP_SPEED * seconds)

    def suggest(self, action: float, now: float) -> None:
        self._aim = self._hint = self._game.aim_of(action)
        self._hinted = None

    def is_animating(self, now: float) -> bool:
        return self._held_for > 0

    def draw(self, canvas: Canvas, state: Record, now: float) -> None:
        """Draw the aiming guide, and any hint. A hint lasts until the state changes."""
        self._hinted = state if self._hinted is None else self._hinted
        self._hint = self._hint if self._hinted is state else None
        if not self._cancelling:
            self._view.draw_guide(canvas, state, self._aim, now)
        if self._hint is not None:
            self._view.draw_hint(canvas, state, self._hint)
