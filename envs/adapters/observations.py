"""The values of `obs_type`: each turns what a player sees into an observation."""

from typing import Any

import numpy as np
from gymnasium import spaces

from .. import checks
from ..compiling import from_python, rule
from ..game import Game
from ..registry import resolve
from ..state.describer import describer_of

PIXEL_OPTIONS = ("pixel_size", "grayscale", "themes")
OBSERVATION_OPTIONS = ("obs_type", *PIXEL_OPTIONS)


class Observer:
    """`obs_type="cells"`: the cells in row order, then the game's extras."""

    needs_states = False
    """Whether it reads more of a state than its cells and extras."""
    keeps_notes = False
    """Whether it needs the `notes` of `encode_episodes`."""
    is_text = False
    options: dict[str, Any]
    """Those of `make_observer` that give the same observer."""

    def __init__(self, game: Game) -> None:
        self.game = game

    def action_space(self) -> spaces.Space:
        if self.game.continuous:
            return spaces.Box(-1.0, 1.0, (1,), np.float32)
        return spaces.Discrete(len(self.game.action_names))

    def space(self) -> spaces.Space:
        return spaces.MultiDiscrete(self.game.value_counts, dtype=describer_of(self.game).obs_dtype.type)

    def encode(self, obs: np.ndarray, states: np.ndarray) -> np.ndarray:
        return obs

    def encode_some(self, obs: np.ndarray, states: np.ndarray, envs: np.ndarray) -> np.ndarray:
        """Those of `envs`, given the whole batch."""
        return self.encode(obs[envs], states[envs])

    def encode_episodes(self, obs: np.ndarray, states: Any, notes: np.ndarray) -> np.ndarray:
        """Of games that need not keep their rows. The caller keeps a number for each, which begins at 0."""
        return self.encode(obs, states)

    def decode(self, observations: np.ndarray) -> np.ndarray:
        """A batch of observations as `obs_type="cells"` would give them."""
        return observations

    def as_cells(self, options: dict[str, Any]) -> dict[str, Any]:
        """The options of `reset`, with an "observation" of this type as cells, where that loses nothing."""
        return options


class MarkingObserver(Observer):
    """One that loses nothing, so that a game can start from it."""

    shape: tuple[int, ...]

    def as_cells(self, options: dict[str, Any]) -> dict[str, Any]:
        try:
            given = np.asarray(options.get("observation"))
        except (ValueError, TypeError):  # Its rows differ, which the batch will explain.
            return options
        if given.dtype.names or given.shape[-len(self.shape) :] != self.shape:
            return options
        obs = self.decode(given.reshape(-1, *self.shape))
        if (self.encode(obs, obs).reshape(given.shape) != given).any():
            raise ValueError("the observation must mark one value for each cell and each extra")
        return options | {"observation": obs.reshape(*given.shape[: -len(self.shape)], -1)}


class OneHotObserver(MarkingObserver):
    """`obs_type="onehot"`: for each cell and then each extra, a 1 among as many places as it has values."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._ends = np.cumsum(game.value_counts)
        self.shape = (int(self._ends[-1]),)

    def space(self) -> spaces.Space:
        return spaces.Box(0, 1, self.shape, np.float32)

    def encode(self, obs: np.ndarray, states: np.ndarray) -> np.ndarray:
        rows = np.empty((len(obs), *self.shape), np.float32)
        _mark_places(np.ascontiguousarray(obs, np.int16), self._ends, rows)
        return rows

    def decode(self, observations: np.ndarray) -> np.ndarray:
        cells, *extras = np.split(observations, self._ends[self.game.cell_count - 1 : -1], axis=1)
        by_cell = cells.reshape(len(cells), self.game.cell_count, -1).argmax(axis=2)
        return np.column_stack([by_cell, *(extra.argmax(axis=1) for extra in extras)]).astype(np.int16)


class PlaneObserver(MarkingObserver):
    """`obs_type="planes"`: a plane for each value of a cell, then a filled plane for each extra's value."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._first_planes = np.cumsum([game.cell_values, *game.extras.values()])
        self.shape = (int(self._first_planes[-1]), *game.board_shape)

    def space(self) -> spaces.Space:
        return spaces.MultiBinary(self.shape)

    def encode(self, obs: np.ndarray, states: np.ndarray) -> np.ndarray:
        planes = np.empty((len(obs), *self.shape), np.int8)
        _mark_planes(
            np.ascontiguousarray(obs, np.int16), self._first_planes, self.game.cell_count, planes.ravel()
        )
        return planes

    def decode(self, observations: np.ndarray) -> np.ndarray:
        planes = observations.reshape(len(observations), self.shape[0], -1)
        cells, *extras = np.split(planes, self._first_planes[:-1], axis=1)
        columns = [cells.argmax(axis=1), *(extra[:, :, :1].argmax(axis=1) for extra in extras)]
        return np.concatenate(columns, axis=1).astype(np.int16)


@rule
def _fill(row: np.ndarray, count: int, value: int) -> None:
    for place in range(np.uint64(count)):
        row[place] = value


@from_python
@rule
def _mark_planes(obs: np.ndarray, first_planes: np.ndarray, cell_count: int, planes: np.ndarray) -> None:
    """Each env's planes are cleared just before they are marked, while they are in the cache."""
    size = first_planes[-1] * cell_count
    for env in range(len(obs)):
        own = planes[env * size :]
        _fill(own, size, 0)
        for cell in range(cell_count):
            own[np.uint64(obs[env, cell] * cell_count + cell)] = 1
        for extra in range(obs.shape[1] - cell_count):
            _fill(own[(first_planes[extra] + obs[env, cell_count + extra]) * cell_count :], cell_count, 1)


@from_python
@rule
def _mark_places(obs: np.ndarray, ends: np.ndarray, rows: np.ndarray) -> None:
    for env in range(len(obs)):
        row, first = rows[env], 0
        _fill(row, len(row), 0)
        for entry in range(len(ends)):
            row[np.uint64(first + obs[env, entry])] = 1
            first = ends[entry]


def obs_types(game: Game) -> list[str]:
    """Those that can be turned back into cells, which is all but pixels and text."""
    return [*describer_of(game).observers]


def make_observer(game: Game, obs_type: str = "cells", **pixel_options: Any) -> Observer:
    describer = describer_of(game)
    observers = {**describer.observers, **describer.renderers}
    given = {name: value for name, value in pixel_options.items() if value is not None}
    if checks.one_of("obs_type", obs_type, observers) != "pixels" and given:
        raise ValueError(f'{min(given)} goes with obs_type="pixels", not {obs_type!r}')
    observer = resolve(observers[obs_type])(game, **given)
    observer.options = {"obs_type": obs_type} | {name: getattr(observer, name) for name in given}
    return observer
