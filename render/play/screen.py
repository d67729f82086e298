"""One game in a window. It runs only inside the env's calls, so the user's own loop stays in charge."""

import time
from collections import deque
from collections.abc import Callable
from typing import Any

from ...envs.game import PLAYING
from ...envs.records import Record
from ...envs.replay import Move
from ...envs.watched import WatchedBatch
from .. import widgets
from ..camera import Camera
from ..canvas import Canvas
from ..colours import BLACK, faded
from ..context import RenderError, has_display
from ..easing import progress
from ..geometry import HEIGHT, WIDTH
from ..stage import Stage
from ..view import Cue
from .controls import CONTROLS
from .desk import Desk
from .game_menus import GameMenus, OtherGame
from .hints import Hinter
from .inputs import POINTER, Input
from .menus import Taps
from .window import FRAME_SECONDS

HESITATION_SECONDS = 3.0
SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 16, 64)
# With a move waiting, the one on screen hurries, and its last stretch is skipped.
_HURRY, _SKIPPED_SECONDS = 5.0, 0.3
_WATCHED_ENDING_SECONDS = 2.0
_MENU_DELAY = 0.9
_NOTE_SECONDS = 2.5
# After this long with nothing going on, frames are drawn only now and then.
_LIVELY_SECONDS, _IDLE_FRAME_SECONDS = 3.0, 0.25


class OffScreen:
    """Stands in for the window on a machine with no display."""

    closed = False

    def __init__(self, batch: WatchedBatch) -> None:
        self._camera = Camera(batch.game, (WIDTH * batch.game.screens, HEIGHT), batch.symbols)

    def show(self, state: Record) -> None:
        self._camera.still(state)

    def play(self, move: Move) -> None:
        self.show(move.after)

    def take_new_game_request(self) -> bool:
        return False

    def wait_for_action(self) -> None:
        raise RenderError("playing by hand needs a display, and none answers")

    def close(self) -> None:
        self.closed = True


def open_screen(batch: WatchedBatch, **options: Any) -> "Screen | OffScreen":
    return Screen(batch, **options) if options or has_display() else OffScreen(batch)


class Screen:
    def __init__(
        self,
        batch: WatchedBatch,
        desk: Desk | None = None,
        *,
        best: int = 0,
        timed: bool = False,
        speed: float = 1.0,
        on_move: Callable[[Move], Any] = lambda move: None,
        save_replay: Callable[[], str] | None = None,
        can_leave: bool = False,
        other_game: OtherGame | None = None,
        seat: int | None = None,
    ) -> None:
        """`on_move` hears of a move before it is animated. With `can_leave`, the menus offer All Games.

        `seat` is the person's, in a match.
        """
        self._batch, self._owns_desk, self._desk = batch, desk is None, desk or Desk()
        self._window = self._desk.window
        self.stage = Stage(batch.game, batch.symbols or self._desk.is_on("symbols"))
        self._view, self.stage.best = self.stage.view, best
        if seat is not None:
            self._view.take_seat(seat)  # pyright: ignore[reportAttributeAccessIssue]
        self._controls = CONTROLS[self._view.controls](self._view)
        self._timed, self._speed, self._on_move = timed, speed, on_move
        self._menus = GameMenus(
            self._desk, self.stage, save_replay and (lambda: self.say(save_replay())), can_leave, other_game
        )
        self._hinter = Hinter(batch.game)
        self._taps = Taps()
        self._actions: deque[float] = deque()
        self._cues: deque[Cue] = deque()
        self._by_hand, self._moved = seat is not None, False
        self._now = self._hesitated = 0.0
        self._ticked = self._drawn = self._stirred = time.perf_counter()
        self._note = ("", 0.0)
        self._window.set_title(f"{batch.game.title} - swipegym")
        self._desk.play_music(self._view.music)

    @property
    def closed(self) -> bool:
        return self._menus.left or self._window.closed

    def close(self) -> None:
        self._menus.leave()
        if self._owns_desk:
            self._desk.close()

    def show(self, state: Record) -> None:
        self.stage.show(state)
        self._best_before = self.stage.best
        self._actions.clear()
        self._cues.clear()
        self._menus.open, self._menus.new_game_wanted, self._moved = None, False, False
        self._stir()
        # Inputs wait for the next call, which tells whether a person or an agent is playing.
        self._window.show(self.stage.backdrop, self._draw)

    def take_new_game_request(self) -> bool:
        wanted, self._menus.new_game_wanted = self._menus.new_game_wanted, False
        return wanted

    def wait_for_action(self) -> float | None:
        self._by_hand, self._hesitated = True, 0.0
        self._ticked = time.perf_counter()
        while not self.closed:
            if self._menus.new_game_wanted or self.stage.state.ending != PLAYING:
                return 0  # The step that takes this truncates the game, and plays nothing.
            while self._actions and not self._menus.open:
                action = self._actions.popleft()
                if self._batch.game.continuous or self.stage.state.legal[action]:
                    if not self._desk.is_on(self._learnt_switch):
                        self._desk.toggle(self._learnt_switch)
                    return action
            if self._timed and self._hesitated > HESITATION_SECONDS:
                return self._view.hesitation_action
            self._frame(until_input=True)
        return None

    def play(self, move: Move) -> None:
        """Returns once the move is at rest, and any menu that it brings up has been answered."""
        if self.closed:
            return
        self._on_move(move)
        just_won = move.after.won and not self.stage.state.won
        self._ticked, self._moved = time.perf_counter(), True
        # Begun a frame ago, so that the very next frame shows it moving.
        start = (
            self._now - FRAME_SECONDS
            if self._by_hand
            else max(self.stage.rests_at, self._now - self._speed * FRAME_SECONDS)
        )
        self._cues.extend(self.stage.play(move, start))
        over = move.after.ending != PLAYING
        self._run_until(self.stage.rests_at, may_skip=not (over or just_won))
        self.stage.best = max(self.stage.best, int(move.after.score))
        if not move.events:  # An illegal move takes no time, but the window must still answer.
            self._frame()
        if self._by_hand and (over or just_won):
            self._run_until(self._now + _MENU_DELAY)
            if over:
                self._menus.conclude(self._best_before)
            else:
                self._menus.celebrate()
            self._stir()
            while self._menus.open and not self.closed:
                self._frame()
        elif over:
            self._run_until(self._now + _WATCHED_ENDING_SECONDS * self._speed)

    def pause_for(self, seconds: float) -> None:
        """Between a person's move and the answer to it. A hasty player cuts it short."""
        self._run_until(self._now + seconds, may_skip=True)

    def _run_until(self, end: float, may_skip: bool = False) -> None:
        first = self._by_hand
        while not self.closed and not self._menus.new_game_wanted and (self._now < end or self._menus.open):
            if (
                may_skip
                and self._actions
                and not self._menus.open
                and not first
                and end - self._now < _SKIPPED_SECONDS
            ):
                self._now = end
                break
            self._stir()
            self._frame(at_once=first)
            first = False
        if may_skip:
            self._sound_due_cues()

    @property
    def _learnt_switch(self) -> str:
        return f"learnt {self._batch.game.title}" + " placing" * (self._view.controls == "place")

    def _stir(self) -> None:
        self._stirred = time.perf_counter()

    def _frame(self, until_input: bool = False, at_once: bool = False) -> None:
        """With `until_input`, a new action ends it undrawn, so that the next frame is that action's own."""
        if not at_once:
            self._window.wait_for_frame()
        for event in self._window.poll():
            self._stir()
            self._handle(event)
        if self.closed or (until_input and self._actions and not self._menus.open):
            return
        clock = time.perf_counter()
        seconds, self._ticked = min(clock - self._ticked, 0.1), clock
        if not self._menus.open:
            self._controls.hold(self._window.held, seconds)
            self._hesitated += seconds if until_input and self._moved else 0
        if not self._menus.open or self._now >= self.stage.rests_at:
            self._now += (
                seconds * self._speed * (_HURRY if self._actions and self._now < self.stage.rests_at else 1)
            )
        self._sound_due_cues()
        if until_input and (advice := self._hinter.take(self.stage.state)) is not None:
            self._controls.suggest(advice, self._now)
            self._stir()
        if self._desk.saves.notices:
            self.say(self._desk.saves.notices.pop(0))
        lively = (
            self._controls.is_lively(self._now)
            or self._hinter.thinking
            or (self._timed and not self._menus.open)
        )
        if lively or clock - self._stirred < _LIVELY_SECONDS or clock - self._drawn > _IDLE_FRAME_SECONDS:
            self._drawn = clock
            self._window.show(self.stage.backdrop, self._draw)
        else:
            self._window.skip_frame()

    def _sound_due_cues(self) -> None:
        due = [cue for cue in self._cues if cue.time <= self._now]
        self._cues = deque(cue for cue in self._cues if cue.time > self._now)
        # At high speeds, one of each sound a frame is plenty.
        for cue in {cue.sound: cue for cue in due}.values():
            self._desk.play(cue)

    def _handle(self, event: Input) -> None:
        if event.kind == "music":
            self._desk.toggle("music")
        elif self._menus.open:
            self._menus.feed(event)
        elif event.kind in POINTER:
            on_button = self._taps.pressed
            tapped = self._taps.feed(event, self._view.buttons)
            if tapped:
                self._desk.tap()
                self._command(tapped)
            elif not (on_button or self._taps.pressed):
                self._steer(event)
        elif not self._command(event.kind):
            self._steer(event)

    def _steer(self, event: Input) -> None:
        if self._by_hand and (action := self._controls.feed(event)) is not None:
            self._actions.append(action)

    def _command(self, name: str) -> bool:
        if not self._by_hand:
            name = {
                "confirm": "pause",
                "up": "faster",
                "right": "faster",
                "down": "slower",
                "left": "slower",
            }.get(name, name)
        if name == "pause":
            self._menus.pause()
        elif name == "hint" and not self._by_hand:
            self.explain_watching()
        elif name == "hint":
            self._hinter.ask(self.stage.state)
        elif name == "new_game":
            (self._menus.confirm_new_game if self._by_hand else self._menus.new_game)()
        elif name in ("faster", "slower") and not self._by_hand:
            faster = [speed for speed in SPEEDS if speed > self._speed] or SPEEDS[-1:]
            slower = [speed for speed in SPEEDS if speed < self._speed] or SPEEDS[:1]
            self._speed = faster[0] if name == "faster" else slower[-1]
            self.say(f"Speed {self._speed:g}×")
        else:
            return False
        return True

    def say(self, note: str) -> None:
        self._note = (note, time.perf_counter())
        self._stir()

    def explain_watching(self) -> None:
        self.say("Space pauses. The arrows change the speed.")

    def linger(self, note: str) -> None:
        """Until the window is closed or a new game is asked for."""
        self.say(note)
        while not self.closed and not self.take_new_game_request():
            self._frame()

    def _draw(self, canvas: Canvas) -> None:
        stage, theme, clock = self.stage, self._view.theme, time.perf_counter()
        (stage.draw_play if self._by_hand else stage.draw)(canvas, self._now)
        if self._by_hand and self._now >= stage.rests_at and stage.state.ending == PLAYING:
            self._controls.draw(canvas, stage.state, self._now)
            if not self._desk.is_on(self._learnt_switch):
                widgets.note(canvas, theme, self._view.how_to, self._view.note_height, 1.0)
            elif self._timed:
                width = 240 * max(1 - self._hesitated / HESITATION_SECONDS, 0.02)
                canvas.shape((WIDTH / 2, self._view.note_height, width, 4), 2, theme.ink)
        if pressed := self._taps.pressed or (self._hinter.thinking and "hint"):
            canvas.shape(self._view.buttons[pressed], 11, faded(BLACK, 0.25))
        self._menus.draw(canvas)
        note, said_at = self._note
        if alpha := 1 - progress(clock, said_at + _NOTE_SECONDS - 0.3, 0.3):
            widgets.note(canvas, theme, note, HEIGHT - 30, alpha)
