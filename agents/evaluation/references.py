"""How a game's scores are normalised: on a logarithmic scale, from `random`'s at 0 to `expert`'s at 1."""

import json
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...envs.registry import find_spec, from_saved, make_game
from ..loading import OURS, SHIPPED
from .protocol import evaluate

PROTOCOL = 2
"""The version of the protocol. It rises whenever a result would be normalised or compared otherwise."""
_GAMES = 100


def normalised(mean_scores: ArrayLike, reference: tuple[float, float]) -> np.ndarray:
    """Scale the logarithms of mean scores so that the reference's two are 0 and 1.

    The inverse hyperbolic sine is a logarithm for any score of a built-in game's size, and takes 0 too.
    """
    low, high = np.arcsinh(reference)
    return (np.arcsinh(mean_scores) - low) / (high - low)


def reference_scores(env_id: str, options: dict[str, Any], max_steps: int | None) -> tuple[float, float]:
    """Return the protocol's constants for a built-in game with its default options.

    No shipped expert knows any other game, so there the scores of `random` and `search` are measured.
    """
    fixed = json.loads((SHIPPED / "reference_scores.json").read_text())
    options = from_saved(env_id, options).options
    is_usual = options == make_game(env_id).options and max_steps == find_spec(env_id).max_episode_steps
    if is_usual and env_id in fixed:
        low, high = fixed[env_id]
    else:
        low, high = (
            evaluate(env_id, OURS + agent, _GAMES, max_episode_steps=max_steps, **options)["mean_score"]
            for agent in ("random", "search")
        )
    return float(low), float(high)
