"""Random play and exact comparisons, for checking a game."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces

from ..game import Game
from ..state.actions import random_legal_actions
from ..state.reader import reader_of


def expect(holds: Any, what: str) -> None:
    """Raise `AssertionError` with the message `what` unless `holds` is true, even under `python -O`."""
    if not holds:
        raise AssertionError(what)


def assert_same(first: Any, second: Any, path: str = "value") -> None:
    """Assert that two nested values are equal in type, shape, dtype and every entry."""
    expect(type(first) is type(second), f"{path}: {type(first)} is not {type(second)}")
    if isinstance(first, dict):
        expect(first.keys() == second.keys(), f"{path}: {[*first]} are not {[*second]}")
        for key in first:
            assert_same(first[key], second[key], f"{path}[{key!r}]")
    elif isinstance(first, list | tuple) or getattr(first, "dtype", None) == object:  # noqa: E721
        for index, (ours, theirs) in enumerate(zip(first, second, strict=True)):
            assert_same(ours, theirs, f"{path}[{index}]")
    else:
        if isinstance(first, np.ndarray):
            assert_same((first.dtype, first.shape), (second.dtype, second.shape), f"{path}'s dtype and shape")
        if not np.all(first == second):
            raise AssertionError(f"{path}: {first} is not {second}")


def random_actions(
    space: spaces.Space, masks: Any, rng: np.random.Generator, illegal_share: float = 0.0
) -> np.ndarray:
    """Sample an action for one mask, or for each of a batch. A fraction `illegal_share` ignores the mask."""
    masks = np.asarray(masks)
    if isinstance(space, spaces.Box):
        return rng.uniform(-1, 1, masks.shape).astype(np.float32)
    allowed = masks.astype(bool) | (rng.random((*masks.shape[:-1], 1)) < illegal_share)
    return random_legal_actions(allowed, rng)


def board_start(game: Game, obs: np.ndarray) -> dict[str, Any]:
    """Return the options of `reset` that start from the board of a "cells" observation."""
    board, extras = np.split(obs, [game.cell_count])
    by_name = dict(zip(game.extras, extras, strict=True))
    needed = {name: by_name[name] for name in reader_of(game).board_extras}
    return {"board": board.reshape(game.board_shape).tolist(), **needed}


def play(env: Any, steps: int, seed: int = 0, info: Any = None) -> Iterator[tuple[Any, Any]]:
    """Play random legal moves in a single env, resetting as needed. Yield each action with its result.

    The env is reset first, unless its latest `info` is given.
    """
    rng = np.random.default_rng(seed)
    if info is None:
        _, info = env.reset(seed=seed)
    for _ in range(steps):
        action = random_actions(env.action_space, info["action_mask"], rng)
        result = env.step(action)
        yield action, result
        info = env.reset()[1] if result[2] or result[3] else result[4]


def results(env: Any, steps: int, info: Any = None) -> list[Any]:
    return [result for _, result in play(env, steps, info=info)]
