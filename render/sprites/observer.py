"""The observer for `obs_type="pixels"`."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np
from gymnasium import spaces

from ...envs import checks
from ...envs.adapters.observations import Observer
from ...envs.compiling import rule
from ...envs.compiling.intrinsics import copy_run
from ...envs.compiling.threads import ThreadTuner, spread
from ...envs.game import Game
from ...envs.registry import resolve
from ...envs.state.stream import scramble
from ..stage import make_view
from .marks import TooSmallError
from .sheet import Sheets

_SMALLEST, _LARGEST, _MOST_THEMES, _MOST_BYTES = 8, 512, 10_000, 10**9


def _theme_numbers(themes: Iterable[int]) -> list[int]:
    if isinstance(themes, str | bytes) or not isinstance(themes, Iterable):
        raise ValueError(
            f"themes must list whole numbers, as range(200) or [7] do, not {checks.show(themes)}"
        )
    numbers = [
        checks.whole_number("each of themes", each, 0, 2**63) for each in islice(themes, _MOST_THEMES + 1)
    ]
    if not 1 <= len(numbers) <= _MOST_THEMES:
        raise ValueError(f"themes must list 1 to {_MOST_THEMES:,} numbers, not {checks.show(themes)}")
    return sorted({*numbers})


@rule
def _copy_sprites(first: int, stop: int, arrays: tuple[Any, ...]) -> None:
    obs, sheet_of, sheets, slots, layout_entry, stride, frames = arrays
    for env in range(first, stop):
        frame, sheet = frames[env], sheets[sheet_of[env]]
        copy_run(sheet, 0, frame, 0, len(frame))
        layout = slots[obs[env, layout_entry] if layout_entry >= 0 else 0]
        for entry in range(obs.shape[1]):
            if obs[env, entry]:
                target, rows, width = layout[entry, 0], layout[entry, 2], layout[entry, 3]
                source = layout[entry, 1] + obs[env, entry] * rows * width
                for row in range(rows):
                    copy_run(sheet, source + row * width, frame, target + row * stride, width)


_COPY_SPRITES = spread(_copy_sprites)


class PixelObserver(Observer):
    """Makes small pictures of states from sprites, without OpenGL.

    In `encode_episodes`, an episode's note is the position of its theme in `themes`, counted from 1.

    Args:
        game: The game to observe.
        pixel_size: The side of each square picture, from 8 to 512.
        grayscale: Whether the pictures have one channel, and not three.
        themes: The numbers of the themes, one of which is picked for each episode. Theme 0 is the game's own
            look.

    Raises:
        ValueError: If an option is out of range, or the pictures are too small to show the whole state.
    """

    needs_states = True

    def __init__(
        self, game: Game, pixel_size: int = 64, grayscale: bool = False, themes: Iterable[int] = (0,)
    ) -> None:
        super().__init__(game)
        size = checks.whole_number("pixel_size", pixel_size, _SMALLEST, _LARGEST)
        grayscale = bool(checks.one_of("grayscale", grayscale, (False, True)))
        self.pixel_size, self.grayscale, self.themes = size, grayscale, _theme_numbers(themes)
        self.keeps_notes, view = len(self.themes) > 1, make_view(game)
        try:
            self._sprites = resolve(view.sprites)(view, size)
            self._sheets = Sheets(self._sprites, self.themes, grayscale, _MOST_BYTES)
        except TooSmallError:
            raise ValueError(f"a pixel_size of {size} is too small to show all of {game.title}") from None
        self._sheet_of = np.zeros(0, np.int64)
        """For each env, the position of its episode's theme in `themes`."""
        self._tuner = ThreadTuner(_COPY_SPRITES)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_tuner": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _tuner=ThreadTuner(_COPY_SPRITES), _sheet_of=state["_sheet_of"].copy())
        self._sheets.rows, self._sheets.slots = self._sheets.rows.copy(), self._sheets.slots.copy()

    def space(self) -> spaces.Space:
        return spaces.Box(0, 255, self._sheets.frame_shape, np.uint8)

    def _pick_sheets(self, rngs: np.ndarray) -> np.ndarray:
        """Pick new episodes' themes by hashing their RNG states. A draw would change the episodes."""
        return scramble(~rngs) % np.uint64(len(self.themes))

    def _sheets_in_use(self, states: np.ndarray) -> np.ndarray:
        if len(self._sheet_of) != len(states):
            self._sheet_of = np.zeros(len(states), np.int64)
        if len(self.themes) > 1 and len(new := np.flatnonzero(states["steps"] == 0)):
            self._sheet_of[new] = self._pick_sheets(states["stream"][new])
        return self._sheet_of

    def encode(self, obs: np.ndarray, states: np.ndarray) -> np.ndarray:
        return self._frames(obs, states, self._sheets_in_use(states))

    def encode_some(self, obs: np.ndarray, states: np.ndarray, envs: np.ndarray) -> np.ndarray:
        return self._frames(obs[envs], states[envs], self._sheets_in_use(states)[envs])

    def encode_episodes(self, obs: np.ndarray, states: np.ndarray, notes: np.ndarray) -> np.ndarray:
        if not self.keeps_notes:
            return self._frames(obs, states, np.zeros(len(obs), np.int64))
        notes[notes == 0] = 1 + self._pick_sheets(states["stream"][notes == 0])
        return self._frames(obs, states, notes.astype(np.int64) - 1)

    def _frames(self, obs: np.ndarray, states: np.ndarray, sheet_of: np.ndarray) -> np.ndarray:
        sheets = self._sheets
        frames = np.empty((len(obs), *sheets.frame_shape), np.uint8)
        layout_entry = self._sprites.layout_entry
        arrays = (np.ascontiguousarray(obs, np.int16), sheet_of, sheets.rows, sheets.slots, layout_entry)
        self._tuner.step(len(obs), (*arrays, frames.strides[1], frames.reshape(len(obs), -1)))
        self._sprites.finish(frames, sheets, sheet_of, states)
        return frames
