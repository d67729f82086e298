"""Controls for actions that are chosen by a tap, or by a cursor and the confirm key."""

import math

import numpy as np

from ...envs.game import Game
from ...envs.state.records import Record
from ..drawing import widgets
from ..drawing.canvas import Canvas
from ..drawing.colours import Theme, faded
from ..drawing.geometry import WIDTH, Rect
from ..layouts.plate import Plate
from . import POINTER, STEPS, Controls, Input

_BUTTON_HEIGHT, _BUTTONS_WIDTH, _MOST_BUTTONS = 46, 326, 6
_CONTINUOUS_CHOICES = 21


def stepped(grid: np.ndarray, cell: int, direction: str) -> int:
    """Return the neighbour of a cell in a layout's `grid`, or the same cell at the grid's edge."""
    place = np.argwhere(grid == cell)[0] + STEPS[direction][::-1]
    return int(grid[*place.clip(0, np.subtract(grid.shape, 1))])


class CellControls(Controls):
    """Plays action n when cell n is tapped.

    Args:
        layout: Says where the cells are on screen.
        theme: The colours of the cursor.
    """

    def __init__(self, layout: Plate, theme: Theme) -> None:
        self._layout, self._theme = layout, theme
        self._cell, self._is_visible = 0, False
        self._pressed: int | None = None

    def feed(self, event: Input) -> float | None:
        if event.kind in POINTER:
            cell = self._layout.cell_at(event.x, event.y)
            self._cell, self._is_visible = self._cell if cell is None else cell, cell is not None
            if event.kind == "press":
                self._pressed = cell
            return cell if event.kind == "release" and cell == self._pressed else None
        if event.kind in STEPS:
            self._cell, self._is_visible = stepped(self._layout.grid, self._cell, event.kind), True
        return self._cell if event.kind == "confirm" else None

    def suggest(self, action: float, now: float) -> None:
        self._cell, self._is_visible = int(action), True

    def draw(self, canvas: Canvas, state: Record, now: float) -> None:
        if self._is_visible:
            self._layout.draw_cursor(canvas, self._theme, state, self._cell, state.legal[self._cell])


class ButtonControls(Controls):
    """Shows a row of buttons with the actions' names. If they do not all fit, the row has pages.

    Args:
        game: The game whose actions are offered. A continuous action gets 21 buttons, from -1 to 1.
        theme: The colours of the buttons.
        y: The row's position down the screen.
    """

    def __init__(self, game: Game, theme: Theme, y: float) -> None:
        self._game, self._theme, self._y, self._cursor = game, theme, y, 0
        self._actions: list[float] = [*range(len(game.action_names))]
        self._names = game.action_names
        if game.continuous:
            self._actions = np.linspace(-1, 1, _CONTINUOUS_CHOICES, dtype=np.float32).tolist()
            self._names = [f"{action:.1f}" for action in self._actions]
        self._page_size = len(self._actions) if len(self._actions) <= _MOST_BUTTONS else _MOST_BUTTONS - 2

    def _buttons(self) -> list[tuple[Rect, int, bool]]:
        """Return each button, its choice, and whether it plays that choice or only turns to its page."""
        count, first = len(self._actions), self._cursor // self._page_size * self._page_size
        places = {place: (first + place, True) for place in range(min(self._page_size, count - first))}
        slots = self._page_size
        if self._page_size < count:
            last_page = math.ceil(count / self._page_size - 1) * self._page_size
            back = first - self._page_size if first else last_page
            onward = 0 if first == last_page else first + slots
            places = {place + 1: choice for place, choice in places.items()}
            places, slots = places | {0: (back, False), slots + 1: (onward, False)}, slots + 2
        pitch = _BUTTONS_WIDTH / slots
        xs = {place: WIDTH / 2 + (place - (slots - 1) / 2) * pitch for place in places}
        return [(Rect(x, self._y, pitch - 6, _BUTTON_HEIGHT), *places[place]) for place, x in xs.items()]

    def feed(self, event: Input) -> float | None:
        self._cursor = (self._cursor + STEPS.get(event.kind, (0, 0))[0]) % len(self._actions)
        for rect, choice, plays in self._buttons() if event.kind == "release" else ():
            if rect.holds(event.x, event.y):
                self._cursor = choice
                return self._actions[choice] if plays else None
        return self._actions[self._cursor] if event.kind == "confirm" else None

    def suggest(self, action: float, now: float) -> None:
        self._cursor = int(np.abs(np.subtract(self._actions, action)).argmin())

    def draw(self, canvas: Canvas, state: Record, now: float) -> None:
        theme = self._theme
        for rect, choice, plays in self._buttons():
            is_open = not plays or self._game.continuous or state.legal[choice]
            label = self._names[choice] if plays else "‹" if rect.x < WIDTH / 2 else "›"  # noqa: RUF001
            widgets.button(canvas, theme, rect, label, 1.0 if is_open else 0.35)
            if plays and choice == self._cursor:
                canvas.shape(
                    (rect.x, rect.y, rect.width + 6, rect.height + 6), 14, faded(theme.ink, 0.9), outline=2
                )
