"""The values of `obs_type`: each turns what a player sees into an observation."""

from typing import Any

import numpy as np
from gymnasium import spaces

from .. import checks
from ..compiling import from_python, rule
from ..game import Game
from ..registry import resolve
from ..state.describer import describer_of


class Observer:
    """`obs_type="cells"`: the cells in row order, then the game's extras."""

    def __init__(self, game: Game) -> None:
        self.game = game

    def space(self) -> spaces.Space:
        return spaces.MultiDiscrete(self.game.value_counts, dtype=describer_of(self.game).seen_type.type)

    def encode(self, seen: np.ndarray, states: np.ndarray) -> np.ndarray:
        return seen

    def decode(self, observations: np.ndarray) -> np.ndarray:
        """A batch of observations as `obs_type="cells"` would give them."""
        return observations

    def as_cells(self, options: dict[str, Any]) -> dict[str, Any]:
        """The options of `reset`, with an "observation" of this type as cells, where that loses nothing."""
        return options


class PlaneObserver(Observer):
    """`obs_type="planes"`: a plane for each value of a cell, then a filled plane for each extra's value."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._first_planes = np.cumsum([game.cell_values, *game.extras.values()])
        self._shape = (int(self._first_planes[-1]), *game.board_shape)

    def space(self) -> spaces.Space:
        return spaces.MultiBinary(self._shape)

    def encode(self, seen: np.ndarray, states: np.ndarray) -> np.ndarray:
        planes = np.empty((len(seen), *self._shape), np.int8)
        _mark_planes(
            np.ascontiguousarray(seen, np.int16), self._first_planes, self.game.cell_count, planes.ravel()
        )
        return planes

    def decode(self, observations: np.ndarray) -> np.ndarray:
        planes = observations.reshape(len(observations), self._shape[0], -1)
        cells, *extras = np.split(planes, self._first_planes[:-1], axis=1)
        columns = [cells.argmax(axis=1), *(extra[:, :, :1].argmax(axis=1) for extra in extras)]
        return np.concatenate(columns, axis=1).astype(np.int16)

    def as_cells(self, options: dict[str, Any]) -> dict[str, Any]:
        planes = np.asarray(options.get("observation"))
        if planes.shape[-3:] != self._shape:
            return options
        seen = self.decode(planes.reshape(-1, *self._shape))
        if (self.encode(seen, seen).reshape(planes.shape) != planes).any():
            raise ValueError("an observation's planes must mark one value for each cell and each extra")
        return options | {"observation": seen.reshape(*planes.shape[:-3], -1)}


@rule
def _fill(row: np.ndarray, count: int, value: int) -> None:
    for place in range(np.uint64(count)):
        row[place] = value


@from_python
@rule
def _mark_planes(seen: np.ndarray, first_planes: np.ndarray, cell_count: int, planes: np.ndarray) -> None:
    """Each env's planes are cleared just before they are marked, while they are in the cache."""
    size = first_planes[-1] * cell_count
    for env in range(len(seen)):
        own = planes[env * size :]
        _fill(own, size, 0)
        for cell in range(cell_count):
            own[np.uint64(seen[env, cell] * cell_count + cell)] = 1
        for extra in range(seen.shape[1] - cell_count):
            _fill(own[(first_planes[extra] + seen[env, cell_count + extra]) * cell_count :], cell_count, 1)


def obs_types(game: Game) -> list[str]:
    return [*describer_of(game).observers]


def make_observer(game: Game, obs_type: str) -> Observer:
    observers = describer_of(game).observers
    return resolve(observers[checks.one_of("obs_type", obs_type, observers)])(game)
