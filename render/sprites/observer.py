"""`obs_type="pixels"`."""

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
from .marks import TooSmallError
from .sheet import Sheets

_SMALLEST, _LARGEST, _MOST_THEMES, _MOST_BYTES = 8, 512, 10_000, 10**9


def _theme_numbers(themes: Any) -> list[int]:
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
    seen, looks, sheets, slots, layout_entry, stride, frames = arrays
    for env in range(first, stop):
        frame, sheet = frames[env], sheets[looks[env]]
        copy_run(sheet, 0, frame, 0, len(frame))
        layout = slots[seen[env, layout_entry] if layout_entry >= 0 else 0]
        for entry in range(seen.shape[1]):
            if seen[env, entry]:
                target, rows, width = layout[entry, 0], layout[entry, 2], layout[entry, 3]
                source = layout[entry, 1] + seen[env, entry] * rows * width
                for row in range(rows):
                    copy_run(sheet, source + row * width, frame, target + row * stride, width)


_COPY_SPRITES = spread(_copy_sprites)


class PixelObserver(Observer):
    """A game's note is its theme's place in `themes`, counted from 1."""

    needs_states = True

    def __init__(self, game: Game, pixel_size: int = 64, grayscale: bool = False, themes: Any = (0,)) -> None:
        super().__init__(game)
        size = checks.whole_number("pixel_size", pixel_size, _SMALLEST, _LARGEST)
        grayscale = bool(checks.one_of("grayscale", grayscale, (False, True)))
        self.pixel_size, self.grayscale, self.themes = size, grayscale, _theme_numbers(themes)
        self.keeps_notes, view = len(self.themes) > 1, resolve(game.view)(game)
        try:
            self._sprites = resolve(view.sprites)(view, size)
            self._sheets = Sheets(self._sprites, self.themes, grayscale, _MOST_BYTES)
        except TooSmallError:
            raise ValueError(f"a pixel_size of {size} is too small to show all of {game.title}") from None
        self._looks = np.zeros(0, np.int64)
        """For each env, its episode's place in `themes`."""
        self._tuner = ThreadTuner(_COPY_SPRITES)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_tuner": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _tuner=ThreadTuner(_COPY_SPRITES), _looks=state["_looks"].copy())
        self._sheets.rows, self._sheets.slots = self._sheets.rows.copy(), self._sheets.slots.copy()

    def space(self) -> spaces.Space:
        return spaces.Box(0, 255, self._sheets.frame_shape, np.uint8)

    def _new_looks(self, streams: np.ndarray) -> np.ndarray:
        """A new game's theme follows from its stream, and takes no draw, so the game is as it would be."""
        return scramble(~streams) % np.uint64(len(self.themes))

    def _looks_of(self, states: np.ndarray) -> np.ndarray:
        if len(self._looks) != len(states):
            self._looks = np.zeros(len(states), np.int64)
        if len(self.themes) > 1 and len(new := np.flatnonzero(states["steps"] == 0)):
            self._looks[new] = self._new_looks(states["stream"][new])
        return self._looks

    def encode(self, seen: np.ndarray, states: np.ndarray) -> np.ndarray:
        return self._frames(seen, states, self._looks_of(states))

    def encode_some(self, seen: np.ndarray, states: np.ndarray, envs: np.ndarray) -> np.ndarray:
        return self._frames(seen[envs], states[envs], self._looks_of(states)[envs])

    def encode_games(self, seen: np.ndarray, states: np.ndarray, notes: np.ndarray) -> np.ndarray:
        if not self.keeps_notes:
            return self._frames(seen, states, np.zeros(len(seen), np.int64))
        notes[notes == 0] = 1 + self._new_looks(states["stream"][notes == 0])
        return self._frames(seen, states, notes.astype(np.int64) - 1)

    def _frames(self, seen: np.ndarray, states: np.ndarray, looks: np.ndarray) -> np.ndarray:
        sheets = self._sheets
        frames = np.empty((len(seen), *sheets.frame_shape), np.uint8)
        layout_entry = self._sprites.layout_entry
        arrays = (np.ascontiguousarray(seen, np.int16), looks, sheets.rows, sheets.slots, layout_entry)
        self._tuner.step(len(seen), (*arrays, frames.strides[1], frames.reshape(len(seen), -1)))
        self._sprites.finish(frames, sheets, looks, states)
        return frames
