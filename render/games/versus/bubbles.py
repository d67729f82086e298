"""The view of Bubble versus: two Bubble Shooter screens side by side, with the person's on the left."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ....envs.bubble_shooter.levels import UNUSED_SHOT_POINTS
from ....envs.bubble_shooter.rules import CLEARED, DANGER_LINE, STAGGER
from ....envs.events import Event, Kind
from ....envs.state.records import Record
from ....envs.versus.bubbles import BubbleVersus, VersusEvent
from ...controls import Controls
from ...drawing.canvas import Canvas
from ...drawing.easing import ease_out, progress
from ...drawing.flourishes import DrawAt
from ...drawing.geometry import WIDTH
from ...sound import effects
from ...sound.cues import Cue
from ...view import Motion
from ..bubble_shooter.controls import AimControls
from ..bubble_shooter.flights import CANNON, PLACES
from ..bubble_shooter.view import BubbleView
from .cards import BUBBLE_VERSUS_CARD
from .view import MatchView

_ARRIVAL_SECONDS, _ARRIVAL_STAGGER = 0.3, 0.04


class BubbleVersusView(MatchView):
    cards = (BUBBLE_VERSUS_CARD,)
    how_to = "Clear your board first. Big pops go to your opponent."
    screens = 2
    events = (Kind.SPAWNED, VersusEvent.SEATED)
    has_symbols = True

    def __init__(self, game: BubbleVersus) -> None:
        super().__init__(game)
        self._sides = [BubbleView(game.base), BubbleView(game.base)]
        for side in self._sides:
            side.in_match = True
        self.board_box = self.board_box._replace(width=self.board_box.width + WIDTH)
        self.message_box = self.message_box._replace(x=self.message_box.x - WIDTH / 2)
        self._shifts = [-WIDTH / 2, WIDTH / 2]
        self.buttons = {name: box._replace(x=box.x - WIDTH / 2) for name, box in self.buttons.items()}

    def take_seat(self, seat: int) -> None:
        super().take_seat(seat)
        self._shifts.sort(reverse=bool(seat))

    def controls(self) -> Controls:
        return AimControls(self, self._sides[0].game)

    def draw_controls(self, canvas: Canvas, controls: Controls, state: Record, now: float) -> None:
        controls.draw(canvas, state, now)

    def _each_side(self, canvas: Canvas) -> Iterator[tuple[int, BubbleView]]:
        for seat, (side, shift) in enumerate(zip(self._sides, self._shifts, strict=True)):
            side.symbols = self.symbols
            with canvas.shifted(shift):
                yield seat, side

    def draw_backdrop(self, canvas: Canvas) -> None:
        for seat, side in self._each_side(canvas):
            side.buttons = self.board.buttons if self._shifts[seat] < 0 else {}
            side.draw_backdrop(canvas)

    def draw_board(self, canvas: Canvas, state: Record) -> None:
        for seat, side in self._each_side(canvas):
            side.draw_board(canvas, state.boards[seat])

    def draw_status(self, canvas: Canvas, state: Record) -> None:
        for seat, side in self._each_side(canvas):
            side.draw_status(canvas, state.boards[seat])

    def draw_scores(self, canvas: Canvas, state: Record, score: int, best: int) -> None:
        own, queue = self.score_boxes
        for seat, _ in self._each_side(canvas):
            self.draw_rounds(canvas, state)
            self.draw_tally(canvas, own, self.names[seat], state.scores[seat], seat == self.seat)
            self.draw_tally(canvas, queue, "Incoming", state.queues[seat], state.queues[seat] > 0)

    def caption(self, before: Record, action: float) -> str | None:
        """Tell of the shots once both are fired, but not of the person's own."""
        if before.turn == 0:
            return None
        aims = enumerate(map(self.name_action, (before.waiting_action, action)))
        return ", ".join(f"{self.names[seat]} aimed at {aim}" for seat, aim in aims if seat != self.seat)

    def aim_toward(self, x: float, y: float) -> float | None:
        return self._sides[0].aim_toward(x + WIDTH / 2, y)

    def draw_guide(self, canvas: Canvas, state: Record, aim: float, time: float) -> None:
        seat = self.seat or 0
        with canvas.shifted(self._shifts[seat]):
            self._sides[seat].draw_guide(canvas, state.boards[seat], aim, time)

    def draw_hint(self, canvas: Canvas, state: Record, aim: float) -> None:
        seat = self.seat or 0
        with canvas.shifted(self._shifts[seat]):
            self._sides[seat].draw_hint(canvas, state.boards[seat], aim)

    def draw_values(self, canvas: Canvas, state: Record, shares: np.ndarray, played: int | None) -> None:
        with canvas.shifted(self._shifts[seat := int(state.turn)]):
            self._sides[seat].draw_values(canvas, state.boards[seat], shares, played)

    def draw_opening(self, canvas: Canvas, state: Record, share: float) -> None:
        for seat, side in self._each_side(canvas):
            side.draw_opening(canvas, state.boards[seat], share)

    def prepare(self, state: Record) -> None:
        self._sides[0].prepare(state.boards[0])

    def ending_line(self, state: Record, is_best: bool = False) -> str:
        """Say why the episode ended, and explain the bonus that makes the winner's score leap."""
        scores, winner = super().ending_line(state), self.winner(state)
        if winner is None or state.ending < 0:
            return scores
        won, lost = state.boards[winner], state.boards[1 - winner]
        if won.ending != CLEARED and lost.ending != DANGER_LINE:
            return f"{self.names[winner]} had fewer bubbles\nwhen the shots ran out"
        why = f"{self.names[winner]} cleared the board"
        if won.ending != CLEARED:
            why = f"{self.names[1 - winner]} crossed the line"
        return f"{why}\n{scores}, with {int(won.shots) * UNUSED_SHOT_POINTS:,}\nfor {won.shots} unused shots"

    def animate(self, before: Record, action: float, events: list[Event], after: Record) -> Motion:
        if before.turn == 0:  # The first seat's shot stays hidden until the second seat has aimed.
            return Motion(0.0, lambda canvas, time: self.draw_board(canvas, after))
        by_seat, seat = ([], []), 0
        for event in events:
            if event.kind == VersusEvent.SEATED:
                seat = event.value
            else:
                by_seat[seat].append(event)
        actions = (before.waiting_action, action)
        shots = [self._shot(seat, before, actions[seat], by_seat[seat], after) for seat in range(2)]

        def draw(canvas: Canvas, time: float) -> None:
            for seat, side in self._each_side(canvas):
                if time < shots[seat].seconds:
                    shots[seat].draw(canvas, time)
                else:
                    side.draw_board(canvas, after.boards[seat])

        motion = Motion(max(shot.seconds for shot in shots), draw)
        for seat, shot in enumerate(shots):
            is_opponent, shift = self.seat not in (None, seat), self._shifts[seat]
            softened = [cue._replace(gain=0.85 * cue.gain, rumble_seconds=0) for cue in shot.cues]
            motion.cues += softened if is_opponent else shot.cues
            motion.flourishes += [each._replace(draw=_shifted(each.draw, shift)) for each in shot.flourishes]
        # The stage cues the win, since it knows which player won.
        motion.cues = [cue for cue in motion.cues if cue.sound != effects.WIN]
        return motion

    def _shot(self, seat: int, before: Record, action: float, events: list[Event], after: Record) -> Motion:
        """Animate one player's shot, and then the bubbles that fly in from the opponent's side."""
        side, arrivals = self._sides[seat], [event for event in events if event.kind == Kind.SPAWNED]
        settled: Any = after.boards.copy()[seat]
        settled.cells[[event.target for event in arrivals]] = 0
        shot = side.animate(before.boards[seat], action, events, settled)
        if not arrivals:
            return shot
        source = (CANNON[0] - 2 * self._shifts[seat], CANNON[1])
        starts = [shot.seconds + _ARRIVAL_STAGGER * order for order in range(len(arrivals))]

        def draw(canvas: Canvas, time: float) -> None:
            if time < shot.seconds:
                return shot.draw(canvas, time)
            side.draw_board(canvas, settled)
            for event, start in zip(arrivals, starts, strict=True):
                share = progress(time, start, _ARRIVAL_SECONDS)
                x, y = PLACES[settled.extras[STAGGER]][event.target]
                at = (source[0] + (x - source[0]) * ease_out(share), source[1] + (y - source[1]) * share**2)
                side.bubble(canvas, at, event.value, min(4 * share, 1.0))

        thuds = [Cue(start + _ARRIVAL_SECONDS, effects.THUD, 1, 0.6) for start in starts]
        return Motion(starts[-1] + _ARRIVAL_SECONDS, draw, shot.cues + thuds, flourishes=shot.flourishes)


def _shifted(draw: DrawAt, across: float) -> DrawAt:
    def draw_shifted(canvas: Canvas, age: float) -> None:
        with canvas.shifted(across):
            draw(canvas, age)

    return draw_shifted
