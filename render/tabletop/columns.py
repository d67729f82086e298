"""The view and controls of a game that has one action for each column of its board."""

from ...envs.game import Game
from ...envs.state.records import Record
from ..controls import POINTER, STEPS, Controls, Input
from ..drawing.canvas import Canvas
from ..drawing.colours import Theme
from ..layouts.plate import Plate
from .grid import GridView


class ColumnControls(Controls):
    """Plays action n when any cell of column n is tapped. The cursor moves along the top row.

    Args:
        layout: Says where the cells are on screen.
        theme: The colours of the cursor.
    """

    def __init__(self, layout: Plate, theme: Theme) -> None:
        self._layout, self._theme, self._columns = layout, theme, layout.shape[-1]
        self._column, self._is_visible = self._columns // 2, False
        self._pressed: int | None = None

    def feed(self, event: Input) -> float | None:
        if event.kind in POINTER:
            cell = self._layout.cell_at(event.x, event.y)
            column = None if cell is None else cell % self._columns
            self._column, self._is_visible = self._column if column is None else column, column is not None
            if event.kind == "press":
                self._pressed = column
            return column if event.kind == "release" and column == self._pressed else None
        if event.kind in STEPS:
            self.suggest(min(max(self._column + STEPS[event.kind][0], 0), self._columns - 1), 0.0)
        return self._column if event.kind == "confirm" else None

    def suggest(self, action: float, now: float) -> None:
        self._column, self._is_visible = int(action), True

    def draw(self, canvas: Canvas, state: Record, now: float) -> None:
        if self._is_visible:
            self._layout.draw_cursor(canvas, self._theme, state, self._column, state.legal[self._column])


class ColumnView(GridView):
    """The default view, for a game in which a person plays action n by tapping column n.

    Args:
        game: The game to draw. Its board has two axes, and it has an action for each column.
    """

    how_to = "Tap a column, or use the arrows and Space."

    def __init__(self, game: Game) -> None:
        if game.board_shape[1:] != (len(game.action_names),):
            raise ValueError(
                f"ColumnView needs a flat board with a column for each of {game.title}'s "
                f"{len(game.action_names)} actions, not one of shape {game.board_shape}"
            )
        super().__init__(game)

    def controls(self) -> Controls:
        return ColumnControls(self.layout, self.theme)
