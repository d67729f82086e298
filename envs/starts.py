"""The `options` of `reset`: a board or an observation to start from, for all envs or for each."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from . import checks
from .game import Game


class Start(NamedTuple):
    name: str
    values: np.ndarray
    """A row for each env that starts: its cells, or its whole observation."""
    extras: dict[str, np.ndarray]
    """Those that a bare board needs."""

    def lay(self, game: Game, states: np.ndarray) -> None:
        if self.name == "observation":
            return game.lay(states, self.values)
        for boards in game.boards(states):
            boards["cells"] = self.values
            for name, values in self.extras.items():
                boards["extras"][:, [*game.base.extras].index(name)] = values


def start_keys(game: Game) -> tuple[str, ...]:
    return ("board", "observation", *game.base.board_extras)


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
    board = game.base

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
    cells = rows("board", board.board_shape, board.cell_values).reshape(len(envs), board.cell_count)
    for name in board.board_extras:
        if name not in given:
            raise ValueError(
                f"a board of {board.title} needs its {name!r} in options too, from 0 to "
                f"{board.extras[name] - 1}; or pass the whole 'observation', which holds it"
            )
    return Start("board", cells, {name: rows(name, (), board.extras[name]) for name in board.board_extras})
