"""The batch behind `render_mode="human"`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...envs.batch import Batch, StartOptions, Step
from ...envs.game import ABANDONED, PLAYING, Game
from ...envs.replays.replay import Move
from ...envs.state.actions import check_action
from ...envs.state.records import Record
from ...envs.state.stream import Seeds
from ..camera import Camera
from ..gl.context import RenderError
from .screen import Screen


class OffScreen:
    """Stands in for the window on a machine with no display."""

    closed = False

    def __init__(self, game: Game, symbols: bool) -> None:
        self._camera = Camera(game, symbols=symbols)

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


class LiveBatch:
    """Wraps a `Batch`, and shows the episode of its first env on a screen as it is played.

    It has every method of `Batch`. Those that change no state go straight to the batch.

    Args:
        batch: The batch to wrap.
        open_screen: Opens the screen, when it is first needed.
    """

    def __init__(self, batch: Batch, open_screen: Callable[[Game], Screen | OffScreen]) -> None:
        self._batch, self._open_screen = batch, open_screen
        self._screen: Screen | OffScreen | None = None

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._batch, name)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_screen": None}

    def screen(self) -> Any:
        """Return the `Screen` or `OffScreen`, opening it if this is the first call."""
        self._screen = self._screen or self._open_screen(self._batch.game)
        return self._screen

    def close(self) -> None:
        if self._screen is not None:
            self._screen.close()

    def wait_for_action(self) -> float | None:
        """Return the person's next action, or None once the window is closed."""
        self._batch.require_started()
        return self.screen().wait_for_action()

    def _first(self) -> Record:
        return self._batch.states[:1].copy()[0]

    def _cut(self, step: Step) -> Step:
        self.screen().show(self._first())
        return step

    def reset(self, seed: Seeds = None, options: StartOptions = None, envs: np.ndarray | None = None) -> Step:
        step = self._batch.reset(seed, options, envs)
        return self._cut(step) if envs is None or 0 in envs else step

    def restart(self, step: Step, envs: np.ndarray) -> None:
        self._batch.restart(step, envs)
        if envs[0] == 0:
            self._cut(step)

    def set_state(self, state: np.ndarray) -> Step:
        return self._cut(self._batch.set_state(state))

    def restore(self, states: np.ndarray) -> Step:
        return self._cut(self._batch.restore(states))

    def step_one(self, action: ArrayLike) -> Step:
        return self.step([check_action(self._batch.game, action)])

    def step(self, actions: ArrayLike) -> Step:
        batch = self._batch
        batch.require_started()
        action = batch.actions_to_play(actions)[0].item()
        screen, was_playing = self.screen(), batch.states["ending"][0] == PLAYING
        if screen.take_new_game_request() and was_playing and batch.num_envs == 1:
            batch.states["ending"] = ABANDONED
            return batch.look()
        events = [] if screen.closed else batch.events(action)
        step = batch.step(actions)
        if not was_playing:
            return self._cut(step)
        screen.play(Move(action, events, self._first()))
        return step
