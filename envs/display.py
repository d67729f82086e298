"""An env's `render()`. The view is loaded, by name, only when the first frame is asked for."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

import numpy as np

from . import checks
from .game import Game
from .records import Record

RENDER_MODES = ["human", "rgb_array", "ansi"]
RENDER_FPS = 8
MAX_FRAME_SIDE = 4096
_MIN_FRAME_SIDE = 16


def frame_size(size: Any, name: str = "render_size") -> tuple[int, int]:
    if np.shape(size) != (2,):
        raise ValueError(f"{name} must be (width, height), not {checks.show(size)}")
    width, height = (
        checks.whole_number(f"each side of {name}", n, _MIN_FRAME_SIDE, MAX_FRAME_SIDE) for n in size
    )
    return width, height


class Display:
    def __init__(self, game: Game, render_mode: str | None, render_size: Any, symbols: bool) -> None:
        modes = RENDER_MODES if game.view else ["ansi"]
        self.game = game
        self.metadata = {"render_modes": list(modes), "render_fps": RENDER_FPS}
        self.mode = checks.one_of("render_mode", render_mode, [None, *modes])
        self.size = frame_size((360 * game.screens, 640) if render_size is None else render_size)
        self.symbols = checks.one_of("render_symbols", symbols, (False, True))
        self._camera: Any = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_camera": None}

    def render(self, state: Record) -> np.ndarray | str | None:
        if self.mode in (None, "human"):  # A window draws itself as the game is played.
            return None
        if self.mode == "ansi":
            facts = {"score": state.score} | self.game.status(state)
            headline = "   ".join(f"{name} {value}" for name, value in facts.items())
            return f"{headline}\n{self.game.text(state)}\n"
        if self._camera is None:
            self._camera = import_module("swipegym.render.camera").Camera(self.game, self.size, self.symbols)
        return self._camera.still(state)


class Frames(Sequence[Any]):
    """The frames of a large batch, which would fill the memory if all were drawn."""

    def __init__(self, display: Display, states: np.ndarray) -> None:
        self._display, self._states = display, states
        self._drawn: dict[int, Any] = {}

    def __len__(self) -> int:
        return len(self._states)

    def __getitem__(self, index: Any) -> Any:
        env = range(len(self))[index]
        if isinstance(env, range):
            return tuple(self[each] for each in env)
        if env not in self._drawn:
            self._drawn[env] = self._display.render(self._states[env])
        return self._drawn[env]
