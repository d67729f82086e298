"""The two-player games, their vector env, and the base class for a two-player game of your own."""

from typing import Any

from ..registry import find_spec, players_of
from .one_board import TwoPlayerGame, two_player_rules
from .vector import MatchVectorEnv

__all__ = ["MatchVectorEnv", "TwoPlayerGame", "make_vec", "two_player_rules"]


def make_vec(env_id: str, num_envs: int = 1, **options: Any) -> MatchVectorEnv:
    """Make a vector env of many matches, in which the caller plays both seats.

    Args:
        env_id: A two-player game's id or short name, such as `"swipegym/Duel-v0"` or `"duel"`.
        num_envs: How many matches to step in one call.
        **options: The game's options, and those of `gymnasium.make_vec`, such as `autoreset_mode`.

    Returns:
        The vector env.

    Raises:
        ValueError: If the game is for one player.
    """
    if players_of(env_id) == 1:
        raise ValueError(f'{env_id} is for one player: for its duel, use make_vec("duel", game={env_id!r})')
    return MatchVectorEnv(num_envs=num_envs, **find_spec(env_id).kwargs | options)
