"""The two-player games."""

from typing import Any

from ..registry import find_spec, players_of
from .vector import MatchVectorEnv


def make_vec(env_id: str, num_envs: int = 1, **options: Any) -> MatchVectorEnv:
    """Many matches, stepped in one call. It takes the match's options and `gymnasium.make_vec`'s."""
    if players_of(env_id) == 1:
        raise ValueError(f'{env_id} is for one player: for its duel, use make_vec("duel", game={env_id!r})')
    return MatchVectorEnv(num_envs=num_envs, **find_spec(env_id).kwargs | options)
