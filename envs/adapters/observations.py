"""The observers, which encode a "cells" observation in each `obs_type`."""

from typing import Any

import numpy as np
from gymnasium import spaces

from .. import checks
from ..compiling import rule
from ..compiling.threads import ThreadTuner, spread
from ..game import Game
from ..registry import resolve
from ..state.describer import describer_of

PIXEL_OPTIONS = ("pixel_size", "grayscale", "themes")
TEXT_TYPES = ("text", "vision")
_TYPES_WITH = dict.fromkeys(PIXEL_OPTIONS, ("pixels",)) | {"conversation": TEXT_TYPES}
OBSERVATION_OPTIONS = ("obs_type", *_TYPES_WITH)


class Observer:
    """The observer of `obs_type="cells"`, which is the cells in row order and then the game's extras.

    To add an `obs_type`, subclass this class, and list the subclass in `Describer.observers`.

    Args:
        game: The game to observe.
    """

    needs_states = False
    """Whether `encode` reads more of a state than its cells and extras."""
    keeps_notes = False
    """Whether `encode_episodes` reads its `notes`."""
    is_text = False
    """Whether observations are prompts and actions are replies."""
    options: dict[str, Any]
    """The arguments of `make_observer` that make this observer again."""

    def __init__(self, game: Game) -> None:
        self.game = game

    def action_space(self) -> spaces.Space:
        """Return the space of one env's actions."""
        if self.game.continuous:
            return spaces.Box(-1.0, 1.0, (1,), np.float32)
        return spaces.Discrete(len(self.game.action_names))

    def space(self) -> spaces.Space:
        """Return the space of one env's observations."""
        return spaces.MultiDiscrete(self.game.value_counts, dtype=describer_of(self.game).obs_dtype.type)

    def encode(self, obs: np.ndarray, states: np.ndarray) -> np.ndarray:
        """Encode a batch of observations.

        Args:
            obs: A "cells" observation for each env.
            states: The state of each env.

        Returns:
            An observation of this type for each env.
        """
        return obs

    def encode_some(self, obs: np.ndarray, states: np.ndarray, envs: np.ndarray) -> np.ndarray:
        """Encode the observations of some of a batch's envs.

        Args:
            obs: A "cells" observation for every env in the batch.
            states: The state of every env in the batch.
            envs: The indices of the envs to encode.

        Returns:
            An observation of this type for each of those envs.
        """
        return self.encode(obs[envs], states[envs])

    def encode_episodes(self, obs: np.ndarray, states: Any, notes: np.ndarray) -> np.ndarray:
        """Encode the observations of episodes whose rows may change from one call to the next.

        Args:
            obs: A "cells" observation for each episode.
            states: The state of each episode. It may be None unless `needs_states` is true.
            notes: A number that the caller keeps for each episode, starting at 0. Only text uses it.

        Returns:
            An observation of this type for each episode.
        """
        return self.encode(obs, states)

    def decode(self, observations: np.ndarray) -> np.ndarray:
        """Convert a batch of observations back to "cells".

        Args:
            observations: Observations of this type.

        Returns:
            A "cells" observation for each.
        """
        return observations

    def restore_hidden(self, observations: np.ndarray, states: np.ndarray) -> None:
        """Give states what their observations show beyond the cells and extras, which is usually nothing.

        Args:
            observations: Observations of this type.
            states: The states that were made from their "cells". They are changed in place.
        """

    def as_cells(self, options: dict[str, Any]) -> dict[str, Any]:
        """Convert the "observation" in `reset`'s options to "cells", if this type can be converted exactly.

        Args:
            options: The options of `reset`.

        Returns:
            The converted options, or else the same options.
        """
        return options


class MarkingObserver(Observer):
    """The base class of the one-hot encodings. They lose nothing, so an episode can start from one."""

    shape: tuple[int, ...]
    _tuner: ThreadTuner | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_tuner": None}

    def _mark(self, loops: Any, arrays: tuple[Any, ...]) -> None:
        """Run a loop from `spread` over the envs of `arrays[0]`, on all cores if that is faster."""
        if (count := len(arrays[0])) > 1:
            loops = self._tuner = self._tuner or ThreadTuner(loops)
        loops.step(count, arrays)

    def as_cells(self, options: dict[str, Any]) -> dict[str, Any]:
        try:
            given = np.asarray(options.get("observation"))
        except (ValueError, TypeError):  # The rows differ in length, which the batch will report.
            return options
        if given.dtype.names or given.shape[-len(self.shape) :] != self.shape:
            return options
        obs = self.decode(given.reshape(-1, *self.shape))
        if (self.encode(obs, obs).reshape(given.shape) != given).any():
            raise ValueError("a one-hot observation must mark one value for each cell and each extra")
        return options | {"observation": obs.reshape(*given.shape[: -len(self.shape)], -1)}


class OneHotObserver(MarkingObserver):
    """The observer of `obs_type="onehot"`, which joins the one-hot vectors of each cell and each extra."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._ends = np.cumsum(game.value_counts)
        self.shape = (int(self._ends[-1]),)

    def space(self) -> spaces.Space:
        return spaces.Box(0, 1, self.shape, np.float32)

    def encode(self, obs: np.ndarray, states: np.ndarray) -> np.ndarray:
        rows = np.empty((len(obs), *self.shape), np.float32)
        self._mark(_MARK_PLACES, (np.ascontiguousarray(obs, np.int16), self._ends, rows))
        return rows

    def decode(self, observations: np.ndarray) -> np.ndarray:
        cells, *extras = np.split(observations, self._ends[self.game.cell_count - 1 : -1], axis=1)
        by_cell = cells.reshape(len(cells), self.game.cell_count, -1).argmax(axis=2)
        return np.column_stack([by_cell, *(extra.argmax(axis=1) for extra in extras)]).astype(np.int16)


class PlaneObserver(MarkingObserver):
    """The observer of `obs_type="planes"`, which has a plane for each value of a cell and of each extra."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._first_planes = np.cumsum([game.cell_values, *game.extras.values()])
        self.shape = (int(self._first_planes[-1]), *game.board_shape)

    def space(self) -> spaces.Space:
        return spaces.MultiBinary(self.shape)

    def encode(self, obs: np.ndarray, states: np.ndarray) -> np.ndarray:
        planes = np.empty((len(obs), *self.shape), np.int8)
        cells = np.ascontiguousarray(obs, np.int16)
        self._mark(_MARK_PLANES, (cells, self._first_planes, self.game.cell_count, planes.ravel()))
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


@rule
def _mark_planes(first: int, stop: int, arrays: tuple[Any, ...]) -> None:
    """Fill the planes. Each env's are cleared just before they are marked, to stay in the CPU cache."""
    obs, first_planes, cell_count, planes = arrays
    size = first_planes[-1] * cell_count
    for env in range(first, stop):
        own = planes[env * size :]
        _fill(own, size, 0)
        for cell in range(cell_count):
            own[np.uint64(obs[env, cell] * cell_count + cell)] = 1
        for extra in range(obs.shape[1] - cell_count):
            _fill(own[(first_planes[extra] + obs[env, cell_count + extra]) * cell_count :], cell_count, 1)


@rule
def _mark_places(first: int, stop: int, arrays: tuple[Any, ...]) -> None:
    obs, ends, rows = arrays
    for env in range(first, stop):
        row, start = rows[env], 0
        _fill(row, len(row), 0)
        for entry in range(len(ends)):
            row[np.uint64(start + obs[env, entry])] = 1
            start = ends[entry]


_MARK_PLANES, _MARK_PLACES = spread(_mark_planes), spread(_mark_places)


def obs_types(game: Game) -> list[str]:
    """List a game's observation types that can be converted back to "cells", so not pixels or text."""
    return [*describer_of(game).observers]


def make_observer(game: Game, obs_type: str = "cells", **options: Any) -> Observer:
    """Check an `obs_type` and the options that go with it, and make the game's observer for them."""
    describer = describer_of(game)
    observers = {**describer.observers, **describer.renderers}
    given = {name: value for name, value in options.items() if value is not None}
    checks.one_of("obs_type", obs_type, observers)
    for name in sorted(given):
        if obs_type not in (types := _TYPES_WITH[name]):
            raise ValueError(f'{name} goes with obs_type="{types[0]}", not {obs_type!r}')
    observer = resolve(observers[obs_type])(game, **given)
    observer.options = {"obs_type": obs_type} | {name: getattr(observer, name) for name in given}
    return observer
