"""Registers games with Gymnasium, and finds them by id or by short name."""

import re
from typing import TYPE_CHECKING, Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec, load_env_creator, parse_env_id

if TYPE_CHECKING:
    from .game import Game

_SINGLE_ENV = f"{__package__}.single:GameEnv"
_VECTOR_ENV = f"{__package__}.vector:GameVectorEnv"


def register(env_id: str, rules: "str | type[Game]", max_episode_steps: int | None = None) -> None:
    """Give a game, as a `Game` class or its "module:Class" path, an id in every interface."""
    gym.register(
        env_id,
        entry_point=_SINGLE_ENV,
        vector_entry_point=_VECTOR_ENV,
        max_episode_steps=max_episode_steps,
        kwargs={"rules": rules},
    )


def registered_ids() -> list[str]:
    return [env_id for env_id, spec in gym.registry.items() if spec.entry_point == _SINGLE_ENV]


def short_name(env_id: str) -> str:
    """`swipegym/BubbleShooter-v0` is `bubble-shooter`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "-", parse_env_id(env_id)[1]).lower()


def find_spec(name: str) -> EnvSpec:
    """The registration for a short name or an id. A "module:" prefix is imported first, as in Gymnasium."""
    module, _, wanted = name.rpartition(":")
    if module:
        __import__(module)
    ids = registered_ids()
    for env_id in ids:
        if wanted.lower() in (env_id.lower(), short_name(env_id)):
            return gym.spec(env_id)
    raise ValueError(f"unknown game {name!r}; the games are {', '.join(map(short_name, ids))}")


def game_class(rules: "str | type[Game]") -> "type[Game]":
    return load_env_creator(rules) if isinstance(rules, str) else rules  # pyright: ignore[reportReturnType]


def make_game(name: str, **options: Any) -> "Game":
    """A game's rules by short name or id, for use without Gymnasium."""
    return game_class(find_spec(name).kwargs["rules"]).create(options)
