"""An env's render modes. The drawing code is imported only when an env first needs it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import checks
from ..batch import Batch
from ..game import Game
from ..registry import resolve
from ..state.describer import describer_of
from ..state.records import Record

_CAMERA, _WINDOW = "swipegym.render.camera:Camera", "swipegym.scripts.human:in_a_window"
RENDER_MODES = ["human", "rgb_array", "ansi"]
RENDER_FPS = 8
MAX_FRAME_SIDE = 4096
_MIN_FRAME_SIDE = 16


def frame_size(size: Any, name: str = "render_size") -> tuple[int, int]:
    """Check a frame's width and height."""
    if np.shape(size) != (2,):
        raise ValueError(f"{name} must be (width, height), not {checks.show(size)}")
    width, height = (
        checks.whole_number(f"each side of {name}", n, _MIN_FRAME_SIDE, MAX_FRAME_SIDE) for n in size
    )
    return width, height


class Display:
    """Renders an env in its `render_mode`, and owns its camera or window."""

    def __init__(self, game: Game, render_mode: str | None, render_size: Any, symbols: bool) -> None:
        self.game = game
        self.metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}
        self.mode = checks.one_of("render_mode", render_mode, [None, *RENDER_MODES])
        self.size = None if render_size is None else frame_size(render_size)
        self.symbols = checks.one_of("render_symbols", symbols, (False, True))
        self._camera: Any = None
        self._window: Any = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_camera": None}

    def attach(self, batch: Batch) -> Batch:
        """Return the batch for the env to step. In "human" mode, that is a proxy that shows each move."""
        if self.mode == "human":
            self._window = resolve(_WINDOW)(batch, self.symbols)
        return self._window or batch

    def wait_for_action(self) -> float | None:
        if not self._window:
            raise ValueError(f'wait_for_action() needs render_mode="human", not {self.mode!r}')
        return self._window.wait_for_action()

    def close(self) -> None:
        if self._window:
            self._window.close()

    def render(self, state: Record) -> np.ndarray | str | None:
        if self.mode in (None, "human"):  # The window redraws itself at each move.
            return None
        if self.mode == "ansi":
            describer = describer_of(self.game)
            facts = {"score": state.score} | describer.status(state)
            headline = "   ".join(f"{name} {value}" for name, value in facts.items())
            return f"{headline}\n{describer.text(state)}\n"
        if self._camera is None:
            self._camera = resolve(_CAMERA)(self.game, self.size, self.symbols)
        return self._camera.still(state)


class Frames(Sequence[Any]):
    """The frames of a large batch. They are rendered lazily, because all of them could fill the memory."""

    def __init__(self, display: Display, states: np.ndarray) -> None:
        self._display, self._states = display, states
        self._drawn: dict[int, Any] = {}

    def __len__(self) -> int:
        return len(self._states)

    def __getitem__(self, index: Any) -> Any:
        env: int | range = range(len(self))[index]
        if isinstance(env, range):
            return tuple(self[each] for each in env)
        if env not in self._drawn:
            self._drawn[env] = self._display.render(self._states[env])
        return self._drawn[env]
