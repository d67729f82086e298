"""The `options` of `reset`: a board or an observation to start from, for all envs or for each."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .. import checks
from ..game import Game
from .describer import describer_of
from .reader import Reader, reader_of


class Start(NamedTuple):
    name: str
    values: np.ndarray
    """A row for each env that starts: its cells, or its whole observation."""
    extras: dict[str, np.ndarray]
    """Those that a bare board needs."""

    def lay(self, reader: Reader, states: np.ndarray) -> None:
        if self.name == "observation":
            reader.lay(states, self.values)
        else:
            reader.lay_board(states, self.values, self.extras)

    def check(self, game: Game, states: np.ndarray) -> None:
        """Of the states that were made from it."""
        for row in np.flatnonzero(~states["legal"].any(axis=1))[:1].tolist():
            shown, ending = checks.show(self.values[row].tolist()), int(states["ending"][row])
            fault = f"is over: {describer_of(game).ending_name(ending)}" if ending else "has no legal action"
            raise ValueError(f"{self.name} must be playable, but {shown} {fault}")
        reader_of(game).checker.check(states, self.name)
        reader_of(game).check_start(states)


def start_keys(game: Game) -> tuple[str, ...]:
    return ("board", "observation", *reader_of(game).board_extras)


def check_options(options: Any, *known: str) -> Mapping[str, Any]:
    if options is not None and not isinstance(options, Mapping):
        raise ValueError(f"options must be a dict with the keys {known}, not {checks.show(options)}")
    for name in options or ():
        checks.one_of("a key of options", name, known)
    return options or {}


def read_start(game: Game, options: Any, num_envs: int, envs: np.ndarray) -> Start | None:
    """For `envs`, of a batch of `num_envs`."""
    given = {
        name: value for name, value in check_options(options, *start_keys(game)).items() if value is not None
    }

    def rows(name: str, shape: tuple[int, ...], counts: Any) -> np.ndarray:
        array = checks.integer_array(name, given[name], shape, (num_envs, *shape))
        checks.within(name, array, 0, counts - 1)
        return np.broadcast_to(array, (num_envs, *shape))[envs]

    if not given:
        return None
    if "observation" in given:
        if others := given.keys() - {"observation"}:
            raise ValueError(f"an observation is a whole start, so it takes no {min(others)!r}")
        return Start("observation", rows("observation", game.value_counts.shape, game.value_counts), {})
    if "board" not in given:
        raise ValueError(f"{min(given)!r} goes with a 'board'")
    cells, needed = rows("board", game.board_shape, game.cell_values), reader_of(game).board_extras
    for name, count in needed.items():
        if name not in given:
            raise ValueError(
                f"a board of {game.title} needs its {name!r} in options too, from 0 to {count - 1}; "
                "or pass the whole 'observation', which holds it"
            )
    extras = {name: rows(name, (), count) for name, count in needed.items()}
    return Start("board", cells.reshape(len(envs), math.prod(game.board_shape)), extras)
