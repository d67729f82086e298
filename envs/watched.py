"""The batch behind `render_mode="human"`, which shows its first game in a window as it is played."""

from importlib import import_module
from typing import Any

import numpy as np

from .batch import Batch, Seeds, StartOptions, Step
from .game import ABANDONED, PLAYING
from .replay import Move, play_move


class WatchedBatch(Batch):
    symbols = False

    def _prepare(self) -> None:
        super()._prepare()
        self._screen: Any = None

    def screen(self, **options: Any) -> Any:
        """Opens it on the first call, with these options."""
        if self._screen is None:
            self._screen = import_module("swipegym.render.play.screen").open_screen(self, **options)
        return self._screen

    def warm_up(self) -> None:
        """Load what a move needs now, so that the first one is answered as quickly as the rest."""
        spare = Batch(self.game)
        spare.restore(self.states[:1])
        play_move(spare, int(spare.states["legal"][0].argmax()))

    def close(self) -> None:
        if self._screen is not None:
            self._screen.close()

    def _cut(self, step: Step) -> Step:
        self.screen().show(self.states[:1].copy()[0])
        return step

    def reset(self, seed: Seeds = None, options: StartOptions = None, envs: np.ndarray | None = None) -> Step:
        step = super().reset(seed, options, envs)
        return self._cut(step) if envs is None or 0 in envs else step

    def restart(self, step: Step, envs: np.ndarray) -> None:
        super().restart(step, envs)
        if envs[0] == 0:
            self._cut(step)

    def _go_on_from(self, states: np.ndarray) -> Step:
        return self._cut(super()._go_on_from(states))

    def step_array(self, actions: np.ndarray, given: Any) -> Step:
        self.require_started()
        screen, was_playing = self.screen(), self.states["ending"][0] == PLAYING
        if screen.take_new_game_request() and was_playing and self.num_envs == 1:
            self.states["ending"] = ABANDONED
            return self.look()
        events = [] if screen.closed else self.events(np.reshape(given, -1)[0])
        step = super().step_array(actions, given)
        if not was_playing:
            return self._cut(step)
        screen.play(Move(actions[0].item(), events, self.states[:1].copy()[0]))
        return step
