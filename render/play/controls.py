"""Turns inputs into a game's actions, and draws what helps a player to choose one."""

import math
from collections.abc import Collection
from typing import Any

from ...envs.records import Record
from ...envs.sliding import DOWN, LEFT, RIGHT, UP
from ..canvas import Canvas
from ..colours import faded
from ..easing import overshoot, progress
from ..geometry import WIDTH, turned
from ..view import View
from .inputs import DIRECTIONS, POINTER, Input

SWIPE_PIXELS = 30
_STEPS = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}
_HINT_SECONDS = 2.2
_SWEEP_DELAY, _SWEEP_SPEED = 0.18, 0.9


class SwipeControls:
    def __init__(self, view: View) -> None:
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

    def hold(self, held: Collection[str], seconds: float) -> None:
        """Keys that stay down do nothing more."""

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


class AimControls:
    def __init__(self, view: Any) -> None:
        self._view, self._game = view, getattr(view.game, "base", view.game)
        self._aim = self._held_for = 0.0
        self._pressed = False
        self._step = 1 / 80 if self._game.continuous else 1 / 40

    def _turn(self, change: float) -> None:
        self._aim = min(max(self._aim + change, -1.0), 1.0)

    def feed(self, event: Input) -> float | None:
        fires = event.kind in ("confirm", "up")
        if event.kind in POINTER:
            self._aim = self._view.aim_toward(event.x, event.y)
            fires = event.kind == "release" and self._pressed
            self._pressed = event.kind == "press" or (event.kind == "drag" and self._pressed)
        self._turn({"left": -self._step, "right": self._step}.get(event.kind, 0))
        return self._game.action_for(self._aim) if fires else None

    def hold(self, held: Collection[str], seconds: float) -> None:
        way = ("right" in held) - ("left" in held)
        self._held_for = self._held_for + seconds if way else 0.0
        if self._held_for > _SWEEP_DELAY:
            self._turn(way * _SWEEP_SPEED * seconds)

    def suggest(self, action: float, now: float) -> None:
        self._aim = self._game.aim_of(action)

    def is_lively(self, now: float) -> bool:
        return self._held_for > 0

    def draw(self, canvas: Canvas, state: Record, now: float) -> None:
        self._view.draw_guide(canvas, state, self._aim, now)


class PlaceControls:
    """A cursor on the board, or on the row of tiles to choose from below it."""

    def __init__(self, view: Any) -> None:
        self._view, self._size = view, view.game.board_shape[0]
        self._row = self._column = self._kind = 0

    def feed(self, event: Input) -> float | None:
        view, size = self._view, self._size
        across, down = _STEPS.get(event.kind, (0, 0))
        self._row = min(max(self._row + down, 0), size)
        if self._row == size:
            self._kind = min(max(self._kind + across, 0), len(view.choices) - 1)
        else:
            self._column = min(max(self._column + across, 0), size - 1)
        cell = view.cell_at(event.x, event.y) if event.kind in POINTER else None
        if cell is not None:
            self._row, self._column = divmod(cell, size)
        for kind, box in enumerate(view.choices):
            if event.kind == "press" and box.holds(event.x, event.y):
                self._kind = kind
        if (event.kind == "release" and cell is not None) or (event.kind == "confirm" and self._row < size):
            return view.game.placing(self._row * size + self._column, self._kind)
        return None

    def hold(self, held: Collection[str], seconds: float) -> None:
        """Keys that stay down do nothing more."""

    def suggest(self, action: float, now: float) -> None:
        cell, self._kind = self._view.game.placing_of(action)
        self._row, self._column = divmod(cell, self._size)

    def is_lively(self, now: float) -> bool:
        return False

    def draw(self, canvas: Canvas, state: Record, now: float) -> None:
        cell = self._row * self._size + self._column if self._row < self._size else None
        self._view.draw_cursor(canvas, state, cell, self._kind)


CONTROLS = {"swipe": SwipeControls, "aim": AimControls, "place": PlaceControls}
