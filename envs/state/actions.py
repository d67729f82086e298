"""Checks users' actions."""

from typing import Any

import numpy as np

from .. import checks
from ..game import Game

_MOST_NAMES_SHOWN = 8


def action_error(game: Game, action: Any, where: str = "") -> ValueError:
    names = game.action_names
    if game.continuous:
        allowed = "one number from -1 to 1"
    elif len(names) <= _MOST_NAMES_SHOWN:
        allowed = "one of " + ", ".join(f"{number} ({name})" for number, name in enumerate(names))
    else:
        allowed = f"a whole number from 0 ({names[0]}) to {len(names) - 1} ({names[-1]})"
    return ValueError(f"the action{where} must be {allowed}, not {checks.show(action)}")


def check_action(game: Game, action: Any) -> float:
    """One env's action as a number."""
    array = np.asarray(action)
    if game.continuous:
        fits = array.shape in ((), (1,)) and array.dtype.kind in "iuf" and array == array
    else:
        fits = array.shape == () and array.dtype.kind in "iu" and 0 <= array < len(game.action_names)
    if not fits:
        raise action_error(game, array.item() if isinstance(action, np.generic) else action)
    return array.item()


def action_array(game: Game, actions: Any, num_envs: int) -> np.ndarray:
    """As the kernels take them. Those check that discrete ones are in range."""
    if not game.continuous:
        return np.array(checks.integer_array("actions", actions, (num_envs,)), np.int64, order="C")
    array = np.asarray(actions)
    if array.dtype.kind not in "iuf" or array.shape not in ((num_envs,), (num_envs, 1)):
        raise ValueError(
            f"actions must be numbers of shape ({num_envs}, 1), not {checks.show(array.tolist())}"
        )
    aims = array.astype(np.float64).reshape(-1).clip(-1.0, 1.0)
    checks.within("actions", aims, -1, 1)
    return aims
