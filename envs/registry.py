"""Registers games with Gymnasium, and finds them, and the two-player matches, by id or by short name."""

import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec, load_env_creator, parse_env_id

from . import checks
from .game import Game
from .state.game_options import Signature
from .system.blame import import_users_module

_NAMESPACE = "swipegym"
_SINGLE_ENV = f"{__package__}.adapters.single:GameEnv"
_VECTOR_ENV = f"{__package__}.adapters.vector:GameVectorEnv"

# Gymnasium cannot make these, so they are registered with PettingZoo.
MATCHES = {
    env_id: EnvSpec(env_id, kwargs={"rules": f"{__package__}.versus.{rules}"})
    for env_id, rules in (
        ("swipegym/Duel-v0", "duel:Duel"),
        ("swipegym/Adversarial2048-v0", "adversarial:Adversarial"),
        ("swipegym/BubbleVersus-v0", "bubbles:BubbleVersus"),
    )
}
# What a game becomes with an opponent: a duel, unless it has a match of its own.
_DUEL, _OWN_MATCHES = "swipegym/Duel-v0", {"swipegym/BubbleShooter-v0": "swipegym/BubbleVersus-v0"}


def register(env_id: str, rules: str | type[Game], max_episode_steps: int | None = None) -> None:
    """Give a game, as a `Game` class or its "module:Class" path, an id in every interface."""
    module, name = rules.__module__ if isinstance(rules, type) else "", getattr(rules, "__qualname__", "")
    if not module.startswith("__") and getattr(sys.modules.get(module), name, None) is rules:
        rules = f"{module}:{name}"  # A spec with a path can be saved as JSON, as Minari does.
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


def all_ids() -> list[str]:
    return [*registered_ids(), *MATCHES]


def with_opponent(env_id: str, options: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The id and options of a one-player game's match."""
    return (_OWN_MATCHES[env_id], options) if env_id in _OWN_MATCHES else (_DUEL, {**options, "game": env_id})


def family_name(env_id: str) -> str:
    """`swipegym/BubbleShooter-v0` is `bubble-shooter`, in every version."""
    return re.sub(r"(?<=[a-z])(?=[A-Z0-9])", "-", parse_env_id(env_id)[1]).lower()


def versions_of(env_id: str) -> list[str]:
    """The ids of the same game, itself included, with the latest first."""
    others = [each for each in registered_ids() if parse_env_id(each)[:2] == parse_env_id(env_id)[:2]]
    return sorted({env_id, *others}, key=lambda each: -(parse_env_id(each)[2] or 0))


def short_name(env_id: str) -> str:
    """Its family's name, with its version unless that is the latest: `black-to-white-v0`."""
    return family_name(env_id) + ("" if versions_of(env_id)[0] == env_id else f"-v{parse_env_id(env_id)[2]}")


def import_games(module: str) -> None:
    if not all(part.isidentifier() for part in module.split(".")):
        raise ValueError(f"{module!r} is not a module's name, as games is for games.py")
    import_users_module(module)


def _module_of(spec: EnvSpec) -> str:
    rules = spec.kwargs["rules"]
    return rules.partition(":")[0] if isinstance(rules, str) else rules.__module__


def _within(module: str, package: str) -> bool:
    return f"{module}.".startswith(f"{package}.")


def find_spec(name: str) -> EnvSpec:
    """The registration for an id, or the latest version of the one game that has a short name.

    A "module:" prefix is imported first, as in Gymnasium, and a short name must then be of its own games.
    """
    if not isinstance(name, str):
        raise ValueError(f"a game is named by a string, such as '2048', not {checks.show(name)}")
    module, _, wanted = name.rpartition(":")
    if module:
        import_games(module)
    specs = {env_id: gym.registry[env_id] for env_id in registered_ids()} | MATCHES
    if wanted in specs:
        return specs[wanted]
    if module and not _within(module, _NAMESPACE):
        specs = {env_id: spec for env_id, spec in specs.items() if spec.namespace != _NAMESPACE}
    names = {
        each: (each.lower(), family_name(each), f"{family_name(each)}-v{spec.version}")
        for each, spec in specs.items()
    }
    found = [specs[env_id] for env_id in specs if wanted.lower() in names[env_id]]
    found = [spec for spec in found if module and _within(_module_of(spec), module)] or found
    if not found:
        own = [spec.id for spec in specs.values() if not module or _within(_module_of(spec), module)]
        known = ", ".join(dict.fromkeys(map(short_name, own))) or "none"
        whose = f"those of {getattr(sys.modules[module], '__file__', module)}" if module else "the games"
        raise ValueError(f"unknown game {name!r}; {whose} are {known}")
    if len({(spec.namespace, spec.name) for spec in found}) > 1:
        raise ValueError(f"{name!r} could be {' or '.join(spec.id for spec in found)}: give its id")
    return max(found, key=lambda spec: spec.version or 0)


def resolve(target: Any) -> Any:
    """A class that is given as itself, or by its "module:Class" path."""
    return load_env_creator(target) if isinstance(target, str) else target


def players_of(name: str) -> int:
    """Its `players`, without making the game."""
    return resolve(find_spec(name).kwargs["rules"]).players


def plug_in(game: Game, name: str) -> Any:
    """The game's one `reader`, `describer` or `profile`."""
    made = vars(game).setdefault("_plug_ins", {})
    if name not in made:
        made[name] = resolve(getattr(game, name))(game)
    return made[name]


def _game_class(rules: Any) -> type[Game]:
    """`rules` is a keyword of every env, so users can mistake it for an option, and pass anything."""
    problem = (
        f'`rules` names the class of a game, as a Game subclass or "module:Class", not {checks.show(rules)}'
    )
    try:
        found = resolve(rules) if isinstance(rules, str) and re.fullmatch(r"\w[^:]*:\w+", rules) else rules
    except (ModuleNotFoundError, AttributeError) as error:
        raise ValueError(f"{problem}: {error}") from error
    if not (isinstance(found, type) and issubclass(found, Game)):
        raise ValueError(f"{problem}. The id sets it, and it is not one of the game's options")
    return found


def create_game(rules: str | type[Game], options: Mapping[str, Any], also_known: Sequence[str] = ()) -> Game:
    game_class = _game_class(rules)
    Signature(game_class.__init__).check(game_class, options, also_known)
    game = game_class(**options)
    for name in ("title", "rules", "board_shape", "cell_values", "action_names"):
        if not hasattr(game, name):
            raise ValueError(f"{game_class.__name__} must set `{name}`")
    for name, count in {"cell_values": game.cell_values, **game.extras}.items():
        checks.whole_number(f"{game_class.__name__}'s {name}", count, 1, 256)  # Each is kept in a byte.
    for name, kind, *shape in game.hidden_fields:
        if game.compiled and shape and np.dtype(kind) == bool:
            raise ValueError(
                f'numba has no array of booleans in a record: make the hidden field {name!r} "u1"'
            )
    return game


def from_saved(env_id: Any, options: Any) -> Game:
    """From a file, maybe a stranger's. Only an exact id will do, or it could choose what is imported."""
    known = all_ids()
    if env_id not in known:
        advice = "if it is your own, import its module first, or pass --import MODULE"
        raise ValueError(f"its game must be one of {', '.join(known)}, not {checks.show(env_id)}; {advice}")
    game_class = resolve(find_spec(env_id).kwargs["rules"])
    resolve(game_class.reader).check_saved(options)
    return create_game(game_class, options)


def make_game(name: str, /, **options: Any) -> Game:
    """A game's rules by short name or id, for use without Gymnasium."""
    return create_game(find_spec(name).kwargs["rules"], options)
