"""The two-player games. Importing this package registers them with PettingZoo."""

from typing import Any

import pettingzoo

from ..registry import MATCHES, find_spec, players_of
from .vector import MatchVectorEnv

_SIMULTANEOUS = "swipegym/BubbleVersus-v0"

for _id, _spec in MATCHES.items():
    _entry_point = "shots_in_turn" if _id == _SIMULTANEOUS else "TurnEnv"
    pettingzoo.register("aec", _id, f"{__name__}.zoo:{_entry_point}", kwargs=_spec.kwargs)
pettingzoo.register(
    "parallel", _SIMULTANEOUS, f"{__name__}.zoo:SimultaneousEnv", kwargs=MATCHES[_SIMULTANEOUS].kwargs
)


def make_vec(env_id: str, num_envs: int = 1, **options: Any) -> MatchVectorEnv:
    """Many matches, stepped in one call. It takes the match's options and `gymnasium.make_vec`'s."""
    if players_of(env_id) == 1:
        raise ValueError(f'{env_id} is for one player: for its duel, use make_vec("duel", game={env_id!r})')
    return MatchVectorEnv(num_envs=num_envs, **find_spec(env_id).kwargs | options)
