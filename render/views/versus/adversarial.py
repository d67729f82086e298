"""Adversarial 2048: the placer's tile grows in as a move of its own."""

from ....envs.events import Event
from ....envs.state.records import Record
from ....envs.versus.adversarial import PLACER, SLIDER, Adversarial
from ...controls import POINTER, STEPS, Controls, Input
from ...drawing.canvas import Canvas
from ...drawing.colours import faded
from ...drawing.geometry import WIDTH, Rect
from ...view import Cue, Motion
from ..merging import MergeView
from ..tabletop import POP_SECONDS, Tile
from .match import MatchView

_CHOICE_Y, _CHOICE_SIDE, _CHOICE_PITCH = 610, 46, 56


class AdversarialView(MatchView):
    game: Adversarial
    board: MergeView
    names = ("Slider", "Placer")
    how_to = "Swipe to merge. Your rival picks each new tile."

    def __init__(self, game: Adversarial) -> None:
        super().__init__(game)
        kinds = len(game.placeable)
        self.choices = [
            Rect(WIDTH / 2 + (kind - (kinds - 1) / 2) * _CHOICE_PITCH, _CHOICE_Y, _CHOICE_SIDE, _CHOICE_SIDE)
            for kind in range(kinds)
        ]

    def take_seat(self, seat: int) -> None:
        super().take_seat(seat)
        if seat == PLACER:
            self.how_to = "Tap a cell to place a tile. Jam the board."

    def controls(self) -> Controls:
        return PlaceControls(self) if self.seat == PLACER else super().controls()

    def draw_controls(self, canvas: Canvas, controls: Controls, state: Record, now: float) -> None:
        controls.draw(canvas, state if self.seat == PLACER else state.boards[0], now)

    def scores(self, state: Record, total: int) -> list[int]:
        return [total, -total]

    def ending_title(self, state: Record) -> str:
        return (
            self.board.ending_title(state.boards[0])
            if state.boards[0].ending
            else super().ending_title(state)
        )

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

        return Motion(POP_SECONDS, draw, [Cue(0, "thud", 1, 0.5)])

    def draw_cursor(self, canvas: Canvas, state: Record, cell: int | None, kind: int) -> None:
        """With no cell, it is on the choice of tile."""
        board, theme = self.board, self.theme
        for place, (box, tile) in enumerate(zip(self.choices, self.game.placeable.tolist(), strict=True)):
            chosen = place == kind
            canvas.shape(box, 11, theme.button if chosen else board.looks[tile].colour)
            canvas.text(
                board.game.label(tile), box[:2], 22, theme.button_ink if chosen else board.looks[tile].ink
            )
        if cell is None:
            canvas.shape(
                (*self.choices[kind][:2], _CHOICE_SIDE + 8, _CHOICE_SIDE + 8), 15, theme.ink, outline=2
            )
        elif state.turn == PLACER:
            if not (taken := state.boards[0].cells[cell]):
                look = board.looks[self.game.placeable[kind]]
                board.draw_tiles(
                    canvas, [Tile(*board.places[cell], look._replace(colour=faded(look.colour, 0.6)), 0.7)]
                )
            board.draw_cell_cursor(canvas, state.boards[0], cell, not taken)


class PlaceControls(Controls):
    """A cursor on the board, or on the row of tiles to choose from below it."""

    lesson = " placing"

    def __init__(self, view: AdversarialView) -> None:
        self._view, self._size = view, view.game.board_shape[0]
        self._row = self._column = self._kind = 0

    def feed(self, event: Input) -> float | None:
        view, size = self._view, self._size
        across, down = STEPS.get(event.kind, (0, 0))
        self._row = min(max(self._row + down, 0), size)
        if self._row == size:
            self._kind = min(max(self._kind + across, 0), len(view.choices) - 1)
        else:
            self._column = min(max(self._column + across, 0), size - 1)
        cell = view.board.cell_at(event.x, event.y) if event.kind in POINTER else None
        if cell is not None:
            self._row, self._column = divmod(cell, size)
        for kind, box in enumerate(view.choices):
            if event.kind == "press" and box.holds(event.x, event.y):
                self._kind = kind
        if (event.kind == "release" and cell is not None) or (event.kind == "confirm" and self._row < size):
            return view.game.placing(self._row * size + self._column, self._kind)
        return None

    def suggest(self, action: float, now: float) -> None:
        cell, self._kind = self._view.game.placing_of(action)
        self._row, self._column = divmod(cell, self._size)

    def draw(self, canvas: Canvas, state: Record, now: float) -> None:
        cell = self._row * self._size + self._column if self._row < self._size else None
        self._view.draw_cursor(canvas, state, cell, self._kind)
