"""Reads starting positions: the boards or observations in `reset`'s options, and pools for `set_starts`."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .. import checks
from ..game import PLAYING, Game
from .describer import describer_of
from .reader import Reader, reader_of

MAX_STARTS = 2**20


class Start(NamedTuple):
    """Starting positions that a user gave. `name` is what an error message calls them."""

    name: str
    values: np.ndarray
    """A flat board or a whole observation for each env that starts."""
    extras: dict[str, np.ndarray] | None
    """The extras that come with the boards, or None if `values` holds observations."""

    def lay(self, reader: Reader, states: np.ndarray) -> None:
        if self.extras is None:
            reader.lay(states, self.values)
        else:
            reader.lay_board(states, self.values, self.extras)

    def check(self, game: Game, states: np.ndarray) -> None:
        """Check the states that were built from these positions."""
        require_playable(game, states, self.name, self.values)
        reader_of(game).checker.check(states, self.name)
        reader_of(game).check_start(states)


def require_playable(game: Game, states: np.ndarray, name: str, given: np.ndarray | None = None) -> None:
    for row in np.flatnonzero(~states["legal"].any(axis=1) | (states["ending"] != PLAYING))[:1].tolist():
        position = (states["cells"] if given is None else given)[row].tolist()
        ending = int(states["ending"][row])
        fault = f"is over: {describer_of(game).causes[ending]}" if ending else "has no legal action"
        where = f", in row {row}," if len(states) > 1 else ""
        raise ValueError(f"{name} must be playable, but {checks.show(position)}{where} {fault}")


def start_keys(game: Game) -> tuple[str, ...]:
    return ("board", "observation", *reader_of(game).board_extras)


def check_options(options: Any, *known: str) -> Mapping[str, Any]:
    if options is not None and not isinstance(options, Mapping):
        raise ValueError(f"options must be a dict with the keys {known}, not {checks.show(options)}")
    for name in options or ():
        checks.one_of("a key of options", name, known)
    return options or {}


def read_start(game: Game, options: Any, num_envs: int, envs: np.ndarray) -> Start | None:
    """Read from `reset`'s options the starting positions of `envs`, in a batch of `num_envs` envs."""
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
            raise ValueError(
                f"an 'observation' is a complete position, so options cannot also have {min(others)!r}"
            )
        return Start("observation", rows("observation", game.value_counts.shape, game.value_counts), None)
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


def read_each(game: Game, options: list[Any], envs: np.ndarray) -> list[tuple[np.ndarray, Start | None]]:
    """Read a dict of options for each env. Return each group of envs with the same keys, and its start."""
    groups: dict[tuple[str, ...], list[int]] = {}
    for env in envs.tolist():
        given = check_options(options[env], *start_keys(game))
        groups.setdefault(tuple(name for name in given if given[name] is not None), []).append(env)
    starts = []
    for names, group in groups.items():
        stacked = {name: [options[env][name] for env in group] for name in names}
        starts.append((np.array(group), read_start(game, stacked, len(group), np.arange(len(group)))))
    return starts


def read_pool(game: Game, starts: Any) -> np.ndarray:
    """Check a pool of states or "cells" observations. A single start becomes a pool of one."""
    if game.players > 1:
        raise ValueError(f"set_starts is for one-player games: start {game.title} with reset or set_state")
    shape = game.value_counts.shape
    expected = f"starts must be 1 to {MAX_STARTS:,} states from get_state(), or observations of shape {shape}"
    try:
        pool = np.asarray(starts)
    except (ValueError, TypeError):
        raise ValueError(f"{expected}, but their shapes differ: {checks.show(starts)}") from None
    row = () if pool.dtype.names else shape
    pool = pool[None] if pool.shape == row else pool
    if pool.shape[1:] != row or pool.dtype.kind not in "iuV" or not 1 <= len(pool) <= MAX_STARTS:
        raise ValueError(f"{expected}, not {pool.dtype.name} of shape {pool.shape}")
    if row:
        checks.within("starts", pool, 0, game.value_counts - 1)
    return pool


def running_totals(weights: Any, count: int) -> np.ndarray:
    """Return the cumulative weights of the starts, scaled to end at `2**63`."""
    weights = np.ones(count) if weights is None else np.asarray(weights)
    if weights.shape != (count,) or weights.dtype.kind not in "biuf":
        raise ValueError(
            f"weights must be {count:,} numbers, one for each start, not {checks.show(weights.tolist())}"
        )
    checks.within("weights", weights := weights.astype(float), 0, np.finfo(float).max)
    if not weights.any():
        raise ValueError("weights must not all be 0")
    totals = np.cumsum(weights / weights.max())
    return (totals / totals[-1] * 2.0**63).astype(np.uint64)
