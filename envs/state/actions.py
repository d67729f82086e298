"""Describes and samples a game's actions, and checks those that users pass to `step`."""

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..game import Game

_MOST_NAMES_SHOWN = 8


def allowed_actions(game: Game) -> str:
    """Describe a game's actions in a phrase, such as "one number from -1 to 1"."""
    names = game.action_names
    if game.continuous:
        return "one number from -1 to 1"
    if len(names) <= _MOST_NAMES_SHOWN:
        return "one of " + ", ".join(f"{number} ({name})" for number, name in enumerate(names))
    return f"a whole number from 0 ({names[0]}) to {len(names) - 1} ({names[-1]})"


def random_legal_actions(masks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Choose a legal action uniformly, for one mask or for each of a batch."""
    return (rng.random(masks.shape) * masks).argmax(axis=-1)


def action_error(game: Game, action: object, where: str = "") -> ValueError:
    """Make the error for an action that is outside the action space."""
    return ValueError(f"the action{where} must be {allowed_actions(game)}, not {checks.show(action)}")


def check_action(game: Game, action: ArrayLike) -> float:
    """Check one env's action, and return it as a Python number."""
    array = np.asarray(action)
    if game.continuous:
        fits = array.shape in ((), (1,)) and array.dtype.kind in "iuf" and array == array
    else:
        fits = array.shape == () and array.dtype.kind in "iu" and 0 <= array < len(game.action_names)
    if not fits:
        raise action_error(game, array.item() if isinstance(action, np.generic) else action)
    return array.item()


def action_array(game: Game, actions: ArrayLike, num_envs: int) -> np.ndarray:
    """Convert a batch of actions to the kernels' dtype. The kernels check the range of discrete actions."""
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
