"""All of a game's symmetries, worked out from the few that it declares."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..adapters.observations import MarkingObserver, Observer, make_observer, obs_types
from ..game import Game
from ..symmetry import Symmetry

MOST_SYMMETRIES = 5040
# Where each entry comes from, which action each stands for, and what each value of each entry becomes.
_Maps = tuple[np.ndarray, np.ndarray, np.ndarray]


def _permutation(name: str, given: ArrayLike | None, count: int) -> np.ndarray:
    order = np.arange(count) if given is None else np.ravel(given)
    if order.dtype.kind not in "iu" or sorted(order.tolist()) != [*range(count)]:
        raise ValueError(
            f"a symmetry's {name} must have each of 0 to {count - 1} once, not {checks.show(given)}"
        )
    return order.astype(np.int64)


def _maps(game: Any, symmetry: Symmetry) -> _Maps:
    board = game.base if game.players > 1 else game
    sources, names = np.arange(len(board.value_counts)), [*board.extras]
    sources[: board.cell_count] = _permutation("cells", symmetry.cells, board.cell_count)
    values = np.tile(np.arange(board.value_counts.max()), (len(sources), 1))
    extras = [
        board.cell_count + names.index(checks.one_of("a symmetry's extra", each, names))
        for each in symmetry.extras
    ]
    renamed = _permutation("values", symmetry.values, board.cell_values)
    values[[*range(board.cell_count), *extras], : board.cell_values] = renamed
    return sources, _permutation("actions", symmetry.actions, len(game.action_names)), values


def _then(first: _Maps, second: _Maps) -> _Maps:
    sources, actions, values = second
    return first[0][sources], first[1][actions], np.take_along_axis(values, first[2][sources], 1)


def _name(maps: _Maps) -> bytes:
    return b"".join(each.tobytes() for each in maps)


class Symmetries:
    """Every symmetry of a game, as `Simulator.symmetries` gives them. Number 0 changes nothing.

    `len(symmetries)` is their number. Each method takes one symmetry's number as `index`, or an array with a
    number for each row.

    Args:
        game: The game, with its options.

    Attributes:
        declared: The numbers of the symmetries that the game declares. The others are combinations of them.
    """

    def __init__(self, game: Game) -> None:
        self.game, declared = game, [_maps(game, each) for each in game.symmetries()]
        found = [_maps(game, Symmetry())]
        numbers = {_name(found[0]): 0}
        for maps in found:  # The list grows as it is read.
            for combined in (_then(maps, each) for each in declared):
                if numbers.setdefault(_name(combined), len(found)) == len(found):
                    found.append(combined)
            if len(found) > MOST_SYMMETRIES:
                raise ValueError(
                    f"{game.title}'s symmetries combine into over {MOST_SYMMETRIES:,}: declare fewer"
                )
        self.declared = [numbers[_name(each)] for each in declared]
        self._sources, self._actions, self._values = map(np.array, zip(*found, strict=True))
        self._images_of_actions = self._actions.argsort(1)
        sources = self._sources.argsort(1)
        values = np.take_along_axis(self._values.argsort(2), sources[..., None], 1)
        self._inverses = np.array(
            [numbers[_name(each)] for each in zip(sources, self._images_of_actions, values, strict=True)]
        )
        observers = [make_observer(game, name) for name in obs_types(game)]
        self._observers: dict[Any, Observer] = {
            each.space().shape: each
            for each in observers
            if each is observers[0] or isinstance(each, MarkingObserver)
        }

    def __len__(self) -> int:
        return len(self._sources)

    def _indices(self, index: ArrayLike, rows: int) -> np.ndarray:
        indices = checks.integer_array("index", index, (rows,) if np.ndim(index) else ())
        checks.within("index", indices, 0, len(self) - 1)
        return np.broadcast_to(indices, rows)

    def inverse(self, index: ArrayLike) -> np.ndarray:
        """Find the symmetries that undo others.

        Args:
            index: The symmetries' numbers.

        Returns:
            The number of each one's inverse, in the same shape.
        """
        return self._inverses[self._indices(index, np.size(index))].reshape(np.shape(index))

    def observations(self, obs: ArrayLike, index: ArrayLike) -> np.ndarray:
        """Turn observations into their images.

        Args:
            obs: A batch of `"cells"`, `"planes"` or `"onehot"` observations.
            index: The symmetries' numbers.

        Returns:
            New observations of the same type.
        """
        if not (observer := self._observers.get((obs := np.asarray(obs)).shape[1:])):
            shapes = " or ".join(map(str, self._observers))
            raise ValueError(f"symmetries take a batch of observations of shape {shapes}, not {obs.shape}")
        indices, cells = self._indices(index, len(obs)), observer.decode(obs)
        checks.within(
            "the observation", checks.integer_array("obs", cells, cells.shape), 0, self.game.value_counts - 1
        )
        width, images = self._sources.shape[1], cells.copy()
        for first in range(0, width * getattr(self.game, "board_count", 1), width):
            moved = np.take_along_axis(cells[:, first:], self._sources[indices], 1)
            images[:, first : first + width] = self._values[indices[:, None], np.arange(width), moved]
        return observer.encode(images, images)

    def actions(self, actions: ArrayLike, index: ArrayLike) -> np.ndarray:
        """Find the actions that make the same moves in the images.

        Args:
            actions: A batch of discrete actions.
            index: The symmetries' numbers.

        Returns:
            The action for each image.
        """
        actions = checks.integer_array("actions", actions, (np.size(actions),))
        checks.within("actions", actions, 0, self._actions.shape[1] - 1)
        return self._images_of_actions[self._indices(index, len(actions)), actions]

    def masks(self, masks: ArrayLike, index: ArrayLike) -> np.ndarray:
        """Reorder masks for the images. Policies, action values and logits are reordered in the same way.

        Args:
            masks: An array with a row for each position, and a column for each action.
            index: The symmetries' numbers.

        Returns:
            A new array of the same shape.
        """
        if (masks := np.asarray(masks)).shape[1:] != self._actions.shape[1:]:
            raise ValueError(
                f"masks must have shape (positions, {self._actions.shape[1]}), not {masks.shape}"
            )
        return np.take_along_axis(masks, self._actions[self._indices(index, len(masks))], 1)
