"""One game in a window."""

import time
from collections.abc import Callable
from concurrent.futures import wait
from functools import partial

from ...envs.game import PLAYING, Game
from ...envs.replays.replay import Move
from ...envs.state.records import Record
from ..drawing import widgets
from ..drawing.canvas import Canvas, Draw
from ..drawing.colours import BLACK, faded
from ..drawing.geometry import HEIGHT, WIDTH, Rect
from ..stage import Stage
from . import background
from .background import Result
from .frontend import Frontend
from .game_menus import TO_HOME, TO_INSPECTOR, GameMenus, OtherEpisode
from .hints import AgentFactory, Hints
from .input_router import InputRouter
from .notes import Notes
from .playback import Playback

HESITATION_SECONDS = 3.0
# When another move is waiting, this much of the end of an animation is skipped.
_SKIPPED_SECONDS = 0.3
_WATCHED_ENDING_SECONDS = 2.0
_HOW_TO_SECONDS = 3.5
_BELOW_MENUS = Rect(WIDTH / 2, HEIGHT - 44, 328, 30)
_MENU_DELAY, _QUICK_SECONDS = 0.9, 0.004
# After this long with nothing going on, frames are drawn only now and then.
_ACTIVE_SECONDS, _IDLE_FRAME_SECONDS = 3.0, 0.25


class Screen:
    """Shows a game's episodes in a window, with menus and hints, and takes a person's moves.

    The screen runs only inside its own methods, so the user's loop stays in charge.

    Args:
        game: The game to show.
        make_agent: Makes the agent that gives hints.
        frontend: The window, saves and sound to use. With None, the screen opens and closes its own.
        symbols: Whether to mark colours with shapes too, for colour-blind players.
        best: The best score so far.
        timed: Whether the view's `hesitation_action` is played for a person who waits too long.
        on_move: Called with each move, before the move is animated.
        save_replay: Saves the replay and returns a message to show. It adds Save Replay to the menus.
        can_leave: Whether there is a home menu to go back to, as in `swipegym play`. The menus then offer All
            Games, episodes open with an animation, and hints are prepared at once.
        is_detour: Whether the person came from the inspector. Esc and the menus then lead back to it.
        review: Shows the episode in the inspector. It adds Review to the game-over menu.
        other_episode: Adds Other Saved Game to the pause menu.
        seat: The person's seat, in a two-player game.
    """

    def __init__(
        self,
        game: Game,
        make_agent: AgentFactory,
        frontend: Frontend | None = None,
        *,
        symbols: bool = False,
        best: int = 0,
        timed: bool = False,
        on_move: Callable[[Move], object] = lambda move: None,
        save_replay: Callable[[], str] | None = None,
        can_leave: bool = False,
        is_detour: bool = False,
        review: Callable[[], object] | None = None,
        other_episode: OtherEpisode | None = None,
        seat: int | None = None,
    ) -> None:
        self._owns_frontend, self._frontend = frontend is None, (frontend := frontend or Frontend())
        self._window, self._timed, self._on_move = frontend.window, timed, on_move
        self.stage = stage = Stage(game, symbols or frontend.is_on("symbols"))
        self._view, stage.best = stage.view, best
        if seat is not None:
            self._view.take_seat(seat)
        self._notes, self._playback = Notes(), Playback(stage, frontend, 1.0)
        self._hints = Hints(game, make_agent, self._notes.say)
        tell_of_replay = save_replay and (lambda: self._notes.say(save_replay()))
        way_out = TO_INSPECTOR if is_detour else TO_HOME if can_leave else None
        review = review and partial(self._visit, review)
        self._menus = GameMenus(frontend, stage, tell_of_replay, way_out, other_episode, review)
        self._input = InputRouter(frontend, stage, self._playback, self._menus, self._hints, self._notes)
        self._input.by_hand = seat is not None
        self._learnt_switch = f"learnt {game.title}{self._input.controls.how_to_key}"
        self._moved, self._hesitated, self._runs_throughout = False, 0.0, can_leave
        if can_leave:
            self._hints.prepare(daemon=True)
        self._ticked = self._drawn = self._active_at = time.perf_counter()
        self._claim_window()
        if is_detour:
            self._notes.say("Your move. Esc goes back to the inspector.")

    def _claim_window(self) -> None:
        self._window.set_title(f"{self._view.game.title} - swipegym")
        self._frontend.play_music(self._view.music)

    def _visit(self, other_screen: Callable[[], object]) -> None:
        """Lend the window to another screen, and take it back unless it was closed there."""
        other_screen()
        if not self.closed:
            self._claim_window()

    @property
    def closed(self) -> bool:
        """Whether the person has closed the window or gone back to the home menu."""
        return self._menus.left or self._window.closed

    def close(self) -> None:
        """Stop showing the game, and close the window if the screen opened it."""
        self._menus.leave()
        if self._owns_frontend:
            self._frontend.close()

    def show(self, state: Record) -> None:
        """Cut to a state, closing any menu and dropping any queued actions.

        Args:
            state: The state to show.
        """
        # An env may not be called again for a while, and its one frame must then show the board.
        self._playback.show(state, opening=self._runs_throughout and state.steps == 0)
        self._best_before = self.stage.best
        self._input.actions.clear()
        self._menus.open, self._menus.new_game_wanted, self._moved = None, False, False
        self._active_at = time.perf_counter()
        # Inputs wait for the next call, which tells whether a person or an agent is playing.
        self._window.show(self.stage.backdrop, self._draw)

    def take_new_game_request(self) -> bool:
        """Check for a press of New Game, and clear it.

        Returns:
            Whether the person has asked for a new episode since the last call.
        """
        wanted, self._menus.new_game_wanted = self._menus.new_game_wanted, False
        return wanted

    def wait_for_action(self) -> float | None:
        """Run the window until the person makes a legal move.

        Returns:
            The action, or None if the screen is closed. If the episode is over or the person asks for a new
            one, the action is 0, and the step that takes it plays nothing.
        """
        self._input.by_hand, self._hesitated, self._ticked = True, 0.0, time.perf_counter()
        while not self.closed:
            if self._menus.new_game_wanted or self.stage.state.ending != PLAYING:
                return 0  # The step that takes this action truncates the episode, and plays nothing.
            while self._has_action:
                action = self._input.actions.popleft()
                if self._view.game.continuous or self.stage.state.legal[action]:
                    if not self._frontend.is_on(self._learnt_switch):
                        self._frontend.toggle(self._learnt_switch)
                    return action
                self._playback.nudge(int(action))
            if self._timed and self._hesitated > HESITATION_SECONDS:
                return self._view.hesitation_action
            self._frame(until_input=True)
        return None

    def play(self, move: Move) -> None:
        """Animate a move, and return once it is at rest and any menu that it brings up has been answered.

        Args:
            move: The action, its events and the state that it led to.
        """
        if self.closed:
            return
        self._on_move(move)
        playback, by_hand = self._playback, self._input.by_hand
        just_won, over = move.after.won and not self.stage.state.won, move.after.ending != PLAYING
        self._ticked, self._moved = time.perf_counter(), True
        playback.begin(move, by_hand)
        self._run_until(self.stage.rests_at, may_skip=not (over or just_won))
        self.stage.best = max(self.stage.best, int(move.after.score))
        if not self.stage.has_motion:  # An illegal move takes no time, but the window must still answer.
            self._frame()
        if by_hand and (over or just_won):
            self._run_until(playback.now + _MENU_DELAY)
            if over:
                self._menus.conclude(self._best_before)
            else:
                self._menus.celebrate()
            self._active_at = time.perf_counter()
            while self._menus.open and not self.closed:
                self._frame()
        elif over:
            self._run_until(playback.now + _WATCHED_ENDING_SECONDS * playback.speed)

    def pause_for(self, seconds: float) -> None:
        """Keep drawing for a moment before the opponent replies. A queued move cuts the pause short.

        Args:
            seconds: The length of the pause.
        """
        self._run_until(self._playback.now + seconds, may_skip=True)

    def meanwhile(self, work: Callable[[], Result]) -> Result | None:
        """Keep drawing while work, such as an opponent's search, runs on a thread.

        Args:
            work: The function to run.

        Returns:
            The function's result, or None if the screen was closed first.
        """
        future = background.begin(work, daemon=True)
        while not wait([future], _QUICK_SECONDS).done:
            if self.closed:
                return None
            self._frame()
        return future.result()

    @property
    def _has_action(self) -> bool:
        return bool(self._input.actions) and not self._menus.open

    def _run_until(self, end: float, may_skip: bool = False) -> None:
        playback, first = self._playback, self._input.by_hand
        while (
            not self.closed and not self._menus.new_game_wanted and (playback.now < end or self._menus.open)
        ):
            if may_skip and self._has_action and not first and end - playback.now < _SKIPPED_SECONDS:
                playback.now = end
                break
            self._active_at = time.perf_counter()
            self._frame(at_once=first)
            first = False
        if may_skip:
            playback.sound_due_cues()

    def _frame(self, until_input: bool = False, at_once: bool = False) -> None:
        """Take inputs and draw one frame.

        With `until_input`, nothing is drawn once there is an action, so that the next frame shows its move.
        """
        playback, controls = self._playback, self._input.controls
        if not at_once:
            self._window.wait_for_frame()
        for event in self._window.poll():
            self._active_at = time.perf_counter()
            self._input.handle(event)
        if self.closed or (until_input and self._has_action):
            return
        clock = time.perf_counter()
        seconds, self._ticked = min(clock - self._ticked, 0.1), clock
        if not self._menus.open:
            controls.hold(self._window.held, seconds)
            self._hesitated += seconds if until_input and self._moved else 0
        if not self._menus.open or playback.at_rest:
            playback.advance(seconds, hurried=bool(self._input.actions))
        playback.sound_due_cues()
        if until_input and (hint := self._hints.take(self.stage.state)) is not None:
            controls.suggest(hint, playback.now)
            self.stage.nudge(int(hint), playback.now)
            self._active_at = clock
        if self._frontend.saves.notices:
            self._notes.say(self._frontend.saves.notices.pop(0))
        is_active = controls.is_animating(playback.now) or self._hints.thinking or self._notes.showing
        is_active |= (self._timed and not self._menus.open) or clock - self._active_at < _ACTIVE_SECONDS
        if is_active or clock - self._drawn > _IDLE_FRAME_SECONDS:
            self._drawn = clock
            self._window.show(self.stage.backdrop, self._draw)
        else:
            self._window.skip_frame()

    def _draw(self, canvas: Canvas) -> None:
        stage, view, now, menus = self.stage, self._view, self._playback.now, self._menus
        stage.draw_play(canvas, now)
        is_choosing = self._input.by_hand and self._playback.at_rest and stage.state.ending == PLAYING
        if is_choosing:
            view.draw_controls(canvas, self._input.controls, stage.state, now)
        if pressed := self._input.taps.pressed or (self._hints.thinking and "hint"):
            canvas.shape(view.buttons[pressed], 11, faded(BLACK, 0.25))
        if not (self._notes.showing or menus.covers_board):
            stage.draw_message(canvas, now, self._prompt(is_choosing))
        if not self._input.by_hand:
            stage.draw_ending(canvas, now)
        menus.draw(canvas)
        self._notes.draw(canvas, view.theme, _BELOW_MENUS if menus.covers_board else view.message_box)

    def _prompt(self, is_choosing: bool) -> Draw | None:
        """Choose what tells the person how to go on, if anything does."""
        view, box = self._view, self._view.message_box
        if self._menus.open:
            return partial(widgets.note, theme=view.theme, box=box, text="Click, or press Enter, to go on.")
        if is_choosing and not self._frontend.is_on(self._learnt_switch):
            lines = view.how_to.splitlines()
            line = lines[int(self._playback.now / _HOW_TO_SECONDS) % len(lines)]
            return partial(widgets.note, theme=view.theme, box=box, text=line)
        if is_choosing and self._timed:
            width = 240 * max(1 - self._hesitated / HESITATION_SECONDS, 0.02)
            return lambda canvas: canvas.shape((box.x, box.y, width, 4), 2, view.theme.ink)
        return None
