"""The two scores between which a game's scores are normalised: about those of `random` and `search`."""

import json
from typing import Any

from ...envs.registry import find_spec, from_saved, make_game
from ..loading import OURS, SHIPPED
from .protocol import evaluate

_GAMES = 100


def reference_scores(env_id: str, options: dict[str, Any], max_steps: int | None) -> tuple[float, float]:
    """Return the protocol's constants for a built-in game with its default options, or else measure them."""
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
