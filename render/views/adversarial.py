"""Adversarial 2048: the placer's tile grows in as a move of its own."""

import math

from ...envs.events import Event
from ...envs.records import Record
from ...envs.versus.adversarial import PLACER, SLIDER, Adversarial
from ..canvas import Canvas
from ..colours import faded
from ..geometry import WIDTH, Rect
from ..view import Cue, Motion
from .match import MatchView
from .merging import MergeView
from .tabletop import GLIDE_SECONDS, POP_SECONDS, Tile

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
            self.controls, self.how_to = "place", "Tap a cell to place a tile. Jam the board."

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
            motion = board.animate(before.boards[0], action, events, after.boards[0])
            motion.seconds = motion.seconds if motion.awards else GLIDE_SECONDS
            return motion

        def draw(canvas: Canvas, time: float) -> None:
            tiles = board.resting(after.boards[0].cells.tolist())
            board.grow_spawned(tiles, events, time)
            board.draw_tiles(canvas, tiles.values())

        return Motion(POP_SECONDS, draw, [Cue(0, "thud", 1, 0.5)])

    def cell_at(self, x: float, y: float) -> int | None:
        board = self.board
        distances = [math.dist((x, y), board.space.project(*place)) for place in board.places]
        return distances.index(min(distances)) if min(distances) < 0.7 * board.pitch else None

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
            taken, side = state.boards[0].cells[cell], board.pitch * 0.95
            if not taken:
                look = board.looks[self.game.placeable[kind]]
                board.draw_tiles(
                    canvas, [Tile(*board.places[cell], look._replace(colour=faded(look.colour, 0.6)), 0.7)]
                )
            at = board.face_centre(cell) if taken else board.space.project(*board.places[cell])
            canvas.shape(
                (*at, side, side), 12, faded(theme.ink, 0.3 if taken else 1), outline=3, axes=board.space.axes
            )
