"""Controls for games in which the actions are swipes."""

import math

from ...envs.game import Game
from ...envs.state.records import Record
from ..drawing.canvas import Canvas
from ..drawing.colours import Theme, faded
from ..drawing.easing import overshoot, progress
from ..drawing.geometry import Rect, turned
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
        hint_button: Where the hint's arrow shows, so that it covers nothing of the board.
        layout: Says how the board is turned on screen, and which arrow stands for each move. With None, the
            board is upright.
    """

    def __init__(self, game: Game, theme: Theme, hint_button: Rect, layout: Plate | None = None) -> None:
        self._action_names, self._theme, self._layout = game.action_names, theme, layout
        self._hint_button, self._may_swipe = hint_button, False
        self._hint: tuple[int, float] | None = None

    def feed(self, event: Input) -> float | None:
        """Turn a direction or a drag into a move. A drag swipes once, as soon as it is long enough."""
        names, name = self._action_names, event.kind
        if event.is_second and _BETWEEN_SQUARES.get(name) in names:
            name = _BETWEEN_SQUARES[name]
        action = names.index(name) if name in names else None
        # A key moves the tiles in its direction on screen, however the camera is turned.
        if self._layout and action is not None and action < len(DIRECTIONS):
            action = (action - self._layout.quarter_turns) % len(DIRECTIONS)
        is_dragging = self._may_swipe and event.kind in ("drag", "release")
        if event.kind == "press":
            self._may_swipe = True
        elif is_dragging and math.hypot(*event.pulled) >= SWIPE_PIXELS:
            self._may_swipe, action = False, self._move_toward(*event.pulled)
        if action is not None:
            self._hint = None
        return action

    def _move_toward(self, across: float, down: float) -> int:
        """Return the move whose direction on screen is nearest to a drag's."""
        moves = range(self._layout.dragged_moves if self._layout else len(DIRECTIONS))
        return max(moves, key=lambda move: math.cos(self._arrow(move)[1] - math.atan2(across, -down)))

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
            (x, y, width, height), bob = self._hint_button, 6 * math.sin(age * 7) ** 2 - 3
            canvas.shape((x, y, (width + 6) * zoom, (height + 6) * zoom), 14 * zoom, faded(theme.ink, alpha))
            at = (x + bob * math.sin(angle), y - bob * math.cos(angle))
            canvas.icon(icon, at, 32, faded(theme.panel, alpha), zoom, turned(angle))
