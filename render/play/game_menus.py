"""The pause, win and game-over menus, and what the person chose in them."""

import time
from collections.abc import Callable
from functools import partial

from ...envs.game import PLAYING
from ..controls import Input
from ..drawing.canvas import Canvas
from ..drawing.easing import ease_out, progress
from ..stage import Stage
from .choices import Choice, Menu
from .frontend import Frontend

_FADE_SECONDS = 0.18
# A menu that comes up by itself waits this long, so that a tap meant for the game does not answer it.
_GRACE_SECONDS = 0.5
TO_HOME, TO_INSPECTOR = "All Games", "Back to Inspector"
"""The labels of the choice that leaves the game."""

OtherEpisode = tuple[Callable[[], bool], Callable[[], object]]
"""Two functions: one says whether another episode is saved, and one makes it the next to be played."""


class GameMenus:
    def __init__(
        self,
        frontend: Frontend,
        stage: Stage,
        save_replay: Callable[[], object] | None,
        way_out: str | None,
        other_episode: OtherEpisode | None,
        review: Callable[[], object] | None,
    ) -> None:
        self._frontend, self._stage, self._other_episode = frontend, stage, other_episode
        self._last_choices = [Choice("Save Replay", save_replay)] if save_replay else []
        self._last_choices += [Choice(way_out, self.leave)] if way_out else []
        self.open: Menu | None = None
        self._came_from: Menu | None = None
        self._way_out, self._review, self._viewing_board = way_out, review, False
        self.left = self.new_game_wanted = False
        self._opened_at = self._ignores_input_until = 0.0

    def _show(self, menu: Menu, grace: float = 0.0) -> None:
        self._came_from, self._viewing_board = self.open, False
        if not self.open:
            self._opened_at = time.perf_counter()
        self.open, self._ignores_input_until = menu, time.perf_counter() + grace

    def resume(self) -> None:
        self.open = None

    def leave(self) -> None:
        self.left = True

    def quit(self) -> None:
        """Answer Esc outside a menu: go back to the inspector, or else close the window."""
        (self.leave if self._way_out == TO_INSPECTOR else self._frontend.window.close)()

    def new_game(self) -> None:
        self.open, self.new_game_wanted = None, True

    def confirm_new_game(self) -> None:
        state = self._stage.state
        if state.score and state.ending == PLAYING:
            choices = [Choice("Keep Playing", self.resume), Choice("New Game", self.new_game)]
            self._show(Menu("Start again?", "This game will be lost.", choices))
        else:
            self.new_game()

    def pause(self) -> None:
        frontend, view = self._frontend, self._stage.view
        choices = [Choice("Resume", self.resume), Choice("New Game", self.confirm_new_game)]
        for name in ("music", "effects"):
            toggle, is_on = partial(frontend.toggle, name), partial(frontend.is_on, name)
            choices.append(Choice(name.title(), toggle, is_on))
        if view.has_symbols:
            choices.append(Choice("Colour symbols", self._toggle_symbols, lambda: view.symbols))
        if self._other_episode and self._other_episode[0]():
            choices.append(Choice("Other Saved Game", self._switch_episode))
        self._show(Menu("Paused", "", choices + self._last_choices))

    def _switch_episode(self) -> None:
        assert self._other_episode
        self._other_episode[1]()
        self.new_game()

    def _toggle_symbols(self) -> None:
        view = self._stage.view
        view.symbols = not view.symbols
        if view.symbols != self._frontend.is_on("symbols"):
            self._frontend.toggle("symbols")

    def celebrate(self) -> None:
        """Open the menu for a win after which the episode can go on."""
        choices = [Choice("Keep Playing", self.resume), Choice("New Game", self.confirm_new_game)]
        self._show(Menu("You win!", f"Score {self._stage.state.score:,}", choices), _GRACE_SECONDS)

    def conclude(self, best_before: int) -> None:
        """Open the menu for the end of an episode."""
        state, view = self._stage.state, self._stage.view
        line = view.ending_line(state, state.score > best_before)
        choices = [Choice("Play Again", self.resume), Choice("See the Board", self._view_board)]
        choices += [Choice("Review", self._review)] if self._review else []
        choices += self._last_choices
        self._show(Menu(view.ending_title(state), line, choices, view.statistics(state)), _GRACE_SECONDS)

    def _view_board(self) -> None:
        self._viewing_board = True

    def _go_back(self) -> None:
        """Go back one menu. Once the episode is over, that leads to the home menu, or closes the window."""
        if self._came_from or self._stage.state.ending == PLAYING:
            self.open, self._came_from = self._came_from, None
        else:
            (self.leave if self._way_out else self._frontend.window.close)()

    def feed(self, event: Input) -> None:
        if not self.open or (time.perf_counter() < self._ignores_input_until and event.kind != "escape"):
            return
        if self._viewing_board:
            self._viewing_board = event.kind not in ("release", "confirm", "pause", "escape")
            return
        chosen = self.open.feed(event)
        if chosen is not None:
            self._frontend.tap()
            self.open.choices[chosen].act()
        elif event.kind == "pause" and self._stage.state.ending == PLAYING:
            self.resume()
        elif event.kind == "escape":
            self._go_back()
        elif event.kind == "new_game":
            self.confirm_new_game()

    @property
    def covers_board(self) -> bool:
        return bool(self.open) and not self._viewing_board

    def draw(self, canvas: Canvas) -> None:
        if self.open and self.covers_board:
            alpha = ease_out(progress(time.perf_counter(), self._opened_at, _FADE_SECONDS))
            self.open.draw(canvas, self._stage.view.theme, alpha)
