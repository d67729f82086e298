"""The view and controls of Adversarial 2048, in which placing a tile is a move of its own."""

from collections.abc import Sequence

from ....envs.events import Event
from ....envs.state.records import Record
from ....envs.versus.adversarial import PLACER, SLIDER, Adversarial
from ...controls import POINTER, STEPS, Controls, Input
from ...controls.taps import stepped
from ...drawing.canvas import Canvas
from ...drawing.colours import faded
from ...drawing.geometry import Rect
from ...sound import effects
from ...sound.cues import Cue
from ...tabletop.grid import name_cell
from ...tabletop.merging import MergeView
from ...tabletop.view import POP_SECONDS
from ...view import Motion
from .cards import ADVERSARIAL_CARDS
from .view import MatchView

_CHOICE_SIDE, _CHOICE_PITCH = 46, 56


class AdversarialView(MatchView):
    game: Adversarial  # pyright: ignore[reportIncompatibleVariableOverride]
    board: MergeView
    cards = ADVERSARIAL_CARDS
    default_names = ("Slider", "Placer")
    how_to = "Swipe to merge. Your opponent picks each new tile."
    chosen = 0
    """Which of the tiles to choose from a person will place."""

    def __init__(self, game: Adversarial) -> None:
        super().__init__(game)
        kinds, (x, y, *_) = len(game.placeable), self.board.layout.status
        self.choices = [
            Rect(x + (kind - (kinds - 1) / 2) * _CHOICE_PITCH, y, _CHOICE_SIDE, _CHOICE_SIDE)
            for kind in range(kinds)
        ]

    def take_seat(self, seat: int) -> None:
        super().take_seat(seat)
        if seat == PLACER:
            self.how_to = "Tap a cell to place a tile. Jam the board."

    def controls(self) -> Controls:
        return self.board.with_camera(PlaceControls(self)) if self.seat == PLACER else super().controls()

    def draw_controls(self, canvas: Canvas, controls: Controls, state: Record, now: float) -> None:
        if state.turn == self.seat:
            super().draw_controls(canvas, controls, state, now)

    def draw_status(self, canvas: Canvas, state: Record) -> None:
        """Show a person who places the tiles to choose from, in place of the board's status."""
        if self.seat != PLACER:
            return super().draw_status(canvas, state)
        for box, tile in zip(self.choices, self.game.placeable.tolist(), strict=True):
            paint, ink = self.board.looks[tile][:2]
            is_chosen = box == self.choices[self.chosen]
            canvas.shape(box, 11, self.theme.button if is_chosen else paint)
            canvas.text(self.board.game.label(tile), box[:2], 22, self.theme.button_ink if is_chosen else ink)

    def name_players(self, names: Sequence[str]) -> None:
        """Add each player's role to their name, since the two seats play by different rules."""
        roles = zip(names, self.default_names, strict=True)
        super().name_players([name if name == role else f"{name} ({role.lower()})" for name, role in roles])

    def name_action(self, action: float) -> str:
        if action < len(self.game.base.action_names):
            return super().name_action(action)
        (cell, kind), base = self.game.placing_of(action), self.game.base
        return f"{base.label(self.game.placeable[kind])} at {name_cell(base, cell)}"

    def scores(self, state: Record, total: int) -> list[int]:
        return [total, -total]

    def ending_title(self, state: Record) -> str:
        board = state.boards[0]
        return self.board.ending_title(board) if board.ending else super().ending_title(state)

    def ending_line(self, state: Record, is_best: bool = False) -> str:
        if self.seat == PLACER:
            return f"Held to {state.score:,}"
        return self.board.ending_line(state, is_best)

    def animate(self, before: Record, action: float, events: list[Event], after: Record) -> Motion:
        board = self.board
        if before.turn == SLIDER:
            return board.animate(before.boards[0], action, events, after.boards[0])

        def draw(canvas: Canvas, time: float) -> None:
            tiles = board.resting(after.boards[0].cells.tolist())
            board.grow_spawned(tiles, events, time)
            board.draw_tiles(canvas, tiles.values())

        return Motion(POP_SECONDS, draw, [Cue(0, effects.THUD, 1, 0.5)])

    def draw_cursor(self, canvas: Canvas, state: Record, cell: int | None, kind: int) -> None:
        """Draw the cursor, which is on the row of tiles to choose from if `cell` is None."""
        board, theme, self.chosen = self.board, self.theme, kind
        if cell is None:
            canvas.shape(
                (*self.choices[kind][:2], _CHOICE_SIDE + 8, _CHOICE_SIDE + 8), 15, theme.ink, outline=2
            )
        else:
            if not (taken := state.cells[cell]):
                look = board.looks[self.game.placeable[kind]]
                ghost = board.layout.tile(cell, look._replace(colour=faded(look.colour, 0.6)))
                board.layout.draw_tiles(canvas, [ghost._replace(zoom=0.7)])
            board.layout.draw_cursor(canvas, theme, state, cell, not taken)


class PlaceControls(Controls):
    """The placer's controls: a cursor on the board, or on the row of tiles to choose from below it."""

    how_to_key = " placing"

    def __init__(self, view: AdversarialView) -> None:
        self._view, self._layout = view, view.board.layout
        self._cell, self._kind, self._on_board = 0, 0, True

    def _step(self, direction: str) -> None:
        if not self._on_board:
            self._kind = min(max(self._kind + STEPS[direction][0], 0), len(self._view.choices) - 1)
            self._on_board = direction == "up"
            return
        before, self._cell = self._cell, stepped(self._layout.grid, self._cell, direction)
        self._on_board = direction != "down" or self._cell != before

    def feed(self, event: Input) -> float | None:
        if event.kind in STEPS:
            self._step(event.kind)
        cell = self._layout.cell_at(event.x, event.y) if event.kind in POINTER else None
        if cell is not None:
            self._cell, self._on_board = cell, True
        for kind, box in enumerate(self._view.choices):
            if event.kind == "press" and box.holds(event.x, event.y):
                self._kind = kind
        if (event.kind == "release" and cell is not None) or (event.kind == "confirm" and self._on_board):
            return self._view.game.placing(self._cell, self._kind)
        return None

    def suggest(self, action: float, now: float) -> None:
        (self._cell, self._kind), self._on_board = self._view.game.placing_of(action), True

    def draw(self, canvas: Canvas, state: Record, now: float) -> None:
        self._view.draw_cursor(canvas, state, self._cell if self._on_board else None, self._kind)
