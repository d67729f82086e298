"""Prompts and replies with no env, for users who step "cells" and write their own loop."""

import pickle
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .adapters.observations import TEXT_TYPES
from .planning.simulator import Simulator


@lru_cache(maxsize=16)
def _simulator(env_id: str, options: bytes) -> Simulator:
    return Simulator(env_id, 0, **pickle.loads(options))


def _simulator_for(env_id: str, options: dict[str, Any]) -> Simulator:
    options = {"obs_type": "text"} | options
    checks.one_of("obs_type", options["obs_type"], TEXT_TYPES)
    return _simulator(env_id, pickle.dumps(options))  # As a key, since an option may be a list.


def prompts_of(simulator: Simulator, obs: np.ndarray, scores: Any = None) -> list[Any]:
    """Make a text simulator's observations of a batch of "cells"."""
    observer: Any = simulator.observer
    states = simulator.open_observations(obs, np.zeros(len(obs), np.uint64))
    if scores is not None:
        states["score"] = checks.integer_array("score", np.ravel(scores), (len(obs),))
    seats = observer.seats(np.asarray(obs))
    return [
        observer.observe(state, 0, seat, scores is not None)
        for state, seat in zip(states, seats, strict=True)
    ]


def prompt_for(env_id: str, obs: ArrayLike, score: ArrayLike | None = None, **options: Any) -> Any:
    """Turn an observation into a prompt that stands on its own.

    Args:
        env_id: The game's id or short name.
        obs: A `"cells"` observation, or a batch of them.
        score: The score to state in a one-player game, whose observations have none. By default, none is.
        **options: The game's options. With `obs_type="vision"`, a prompt is a dict that has an image too.

    Returns:
        The prompt, or a list of prompts for a batch.
    """
    prompts = prompts_of(_simulator_for(env_id, options), np.atleast_2d(obs), score)
    return prompts[0] if np.ndim(obs) == 1 else prompts


def read_move(env_id: str, reply: str, **options: Any) -> int:
    """Find the move in a model's reply, as a text env does.

    Args:
        env_id: The game's id or short name.
        reply: The model's whole reply, with any thinking.
        **options: The game's options.

    Returns:
        The action, which may not be legal, or -1 if the reply is unreadable.
    """
    observer: Any = _simulator_for(env_id, options).observer
    return observer.read(reply)
