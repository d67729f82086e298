"""Registers games with Gymnasium, and finds them, and the two-player matches, by id or by short name."""

import re
from typing import TYPE_CHECKING, Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec, load_env_creator, parse_env_id

from . import checks

if TYPE_CHECKING:
    from .game import Game

_SINGLE_ENV = f"{__package__}.single:GameEnv"
_VECTOR_ENV = f"{__package__}.vector:GameVectorEnv"

# Gymnasium cannot make these. `swipegym.envs.versus` registers them with PettingZoo.
MATCHES = {
    env_id: EnvSpec(env_id, kwargs={"rules": f"{__package__}.versus.{rules}"})
    for env_id, rules in (
        ("swipegym/Duel-v0", "duel:Duel"),
        ("swipegym/Adversarial2048-v0", "adversarial:Adversarial"),
        ("swipegym/BubbleVersus-v0", "bubbles:BubbleVersus"),
    )
}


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
    """The one-player games."""
    return [env_id for env_id, spec in gym.registry.items() if spec.entry_point == _SINGLE_ENV]


def short_name(env_id: str) -> str:
    """`swipegym/BubbleShooter-v0` is `bubble-shooter`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z0-9])", "-", parse_env_id(env_id)[1]).lower()


def import_games(module: str) -> None:
    if not all(part.isidentifier() for part in module.split(".")):
        raise ValueError(f"{module!r} is not a module's name, as games is for games.py")
    __import__(module)


def find_spec(name: str) -> EnvSpec:
    """The registration for a short name or an id. A "module:" prefix is imported first, as in Gymnasium."""
    if not isinstance(name, str):
        raise ValueError(f"a game is named by a string, such as '2048', not {checks.show(name)}")
    module, _, wanted = name.rpartition(":")
    if module:
        import_games(module)
    ids = [*registered_ids(), *MATCHES]
    for env_id in ids:
        if wanted.lower() in (env_id.lower(), short_name(env_id)):
            return MATCHES.get(env_id) or gym.spec(env_id)
    raise ValueError(f"unknown game {name!r}; the games are {', '.join(map(short_name, ids))}")


def game_class(rules: "str | type[Game]") -> "type[Game]":
    return load_env_creator(rules) if isinstance(rules, str) else rules  # pyright: ignore[reportReturnType]


def from_saved(env_id: Any, options: Any) -> "Game":
    """From a file, maybe a stranger's. Only an exact id will do, or it could choose what is imported."""
    known = [*registered_ids(), *MATCHES]
    if env_id not in known:
        advice = "if it is your own, import its module first, or pass --import MODULE"
        raise ValueError(f"its game must be one of {', '.join(known)}, not {checks.show(env_id)}; {advice}")
    return game_class(find_spec(env_id).kwargs["rules"]).from_saved(options)


def make_game(name: str, /, **options: Any) -> "Game":
    """A game's rules by short name or id, for use without Gymnasium."""
    return game_class(find_spec(name).kwargs["rules"]).create(options)
