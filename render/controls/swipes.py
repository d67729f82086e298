"""Controls for games in which the actions are swipes."""

import math

from ...envs.game import Game
from ...envs.sliding import DOWN, LEFT, RIGHT, UP
from ...envs.state.records import Record
from ..drawing.canvas import Canvas
from ..drawing.colours import Theme, faded
from ..drawing.easing import overshoot, progress
from ..drawing.geometry import WIDTH, turned
from ..layouts.plate import Plate
from . import DIRECTIONS, Controls, Input

SWIPE_PIXELS = 30
_HINT_SECONDS = 2.2
_BETWEEN_SQUARES: dict[str, str] = dict(zip(DIRECTIONS, ("north", "east", "south", "west"), strict=True))


class SwipeControls(Controls):
    """Swipes by drag, keys or gamepad, and makes the moves along any further axes.

    Args:
        game: The game, whose `action_names` are matched with the inputs' kinds.
        theme: The colours of the hint's arrow.
        layout: Says how the board is turned on screen, and which arrow stands for each move. With None, the
            board is upright.
    """

    def __init__(self, game: Game, theme: Theme, layout: Plate | None = None) -> None:
        """A `layout` says how the board is turned on screen, and which arrow stands for a move."""
        self._action_names, self._theme, self._layout = game.action_names, theme, layout
        self._may_swipe = False
        self._hint: tuple[int, float] | None = None

    def feed(self, event: Input) -> float | None:
        """Turn a direction or a drag into a move. A drag swipes once, as soon as it is long enough."""
        names, name = self._action_names, event.kind
        if event.is_second and _BETWEEN_SQUARES.get(name) in names:
            name = _BETWEEN_SQUARES[name]
        action = names.index(name) if name in names else None
        (across, down), is_dragging = event.pulled, self._may_swipe and event.kind in ("drag", "release")
        if event.kind == "press":
            self._may_swipe = True
        elif is_dragging and math.hypot(across, down) >= SWIPE_PIXELS:
            self._may_swipe = False
            sideways, upright = RIGHT if across > 0 else LEFT, DOWN if down > 0 else UP
            action = sideways if abs(across) > abs(down) else upright
        if action is None:
            return None
        self._hint = None
        # A swipe moves the tiles in its direction on screen, however the camera is turned.
        if self._layout and action < len(DIRECTIONS):
            return (action - self._layout.quarter_turns) % len(DIRECTIONS)
        return action

    def _arrow(self, action: int) -> tuple[str, float]:
        return self._layout.arrow(action) if self._layout else ("arrow", action * math.pi / 2)

    def suggest(self, action: float, now: float) -> None:
        self._hint = (int(action), now)

    def is_animating(self, now: float) -> bool:
        return self._hint is not None and now - self._hint[1] < _HINT_SECONDS

    def draw(self, canvas: Canvas, state: Record, now: float) -> None:
        if self._hint and (age := now - self._hint[1]) < _HINT_SECONDS:
            (icon, angle), theme = self._arrow(self._hint[0]), self._theme
            alpha, zoom = 1 - progress(age, _HINT_SECONDS - 0.3, 0.3), overshoot(progress(age, 0, 0.2))
            nudge = 14 * math.sin(age * 7) ** 2
            at = (WIDTH / 2 + nudge * math.sin(angle), 335 - nudge * math.cos(angle))
            canvas.dot(at, 46 * zoom, faded(theme.button_ink, 0.9 * alpha))
            canvas.dot(at, 42 * zoom, faded(theme.button, 0.95 * alpha))
            canvas.icon(icon, at, 48, faded(theme.button_ink, alpha), zoom, turned(angle))
