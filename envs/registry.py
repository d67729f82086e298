"""Registers games with Gymnasium and PettingZoo, and finds and makes them by id or short name."""

import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
import pettingzoo
from gymnasium.envs.registration import EnvSpec, load_env_creator, parse_env_id

from . import checks
from .game import Game
from .state.game_options import Signature
from .system.blame import import_users_module

_NAMESPACE = "swipegym"
_SINGLE_ENV = f"{__package__}.adapters.single:GameEnv"
_VECTOR_ENV = f"{__package__}.adapters.vector:GameVectorEnv"
_PETTINGZOO_ENVS = f"{__package__}.versus.zoo"

_FLAT_OPTIONS = {"obs_type": "onehot", "illegal_move": "random"}

ANY_GAME = "*"
MATCHES: dict[str, EnvSpec] = {}
"""The registered two-player games, by id. Gymnasium cannot make them, so its registry does not hold them."""
_MATCH_FOR: dict[str, str] = {}
_FLAT_IDS: set[str] = set()


def register(
    env_id: str,
    rules: str | type[Game],
    max_episode_steps: int | None = None,
    *,
    players: int | None = None,
    simultaneous: bool = False,
    match_for: str | None = None,
) -> None:
    """Give a game an id, by which every env, function and command can then find it.

    A one-player game is registered with Gymnasium, and a two-player game with PettingZoo. A one-player
    game also gets a flat id, such as `"mine-flat/Threes-v0"`, whose envs have `obs_type="onehot"` and
    `illegal_move="random"`.

    Args:
        env_id: The new id, such as `"mine/Threes-v0"`.
        rules: The game's class, or its `"module:Class"` path, which is not imported until it is needed.
        max_episode_steps: A one-player game's time limit. A two-player game has `max_cycles` instead.
        players: 1 or 2. A class states this itself, and a path is taken to be for one player.
        simultaneous: Whether a two-player game gets PettingZoo's Parallel API too. Its rules must then hide
            the first seat's action until the second seat has acted.
        match_for: The id of the one-player game that becomes this game when it is given an opponent. With
            `"*"`, every game that has no match of its own does, and its id is passed as the option `game`.

    Raises:
        ValueError: If an argument does not suit the game's number of players.
    """
    known = (rules.players,) if isinstance(rules, type) and issubclass(rules, Game) else (1, 2)
    players = checks.one_of("players", known[0] if players is None else players, known)
    module, name = rules.__module__ if isinstance(rules, type) else "", getattr(rules, "__qualname__", "")
    if not module.startswith("__") and getattr(sys.modules.get(module), name, None) is rules:
        rules = f"{module}:{name}"  # A spec with a path can be saved as JSON, as Minari does.
    kwargs = {"rules": rules}
    if players == 1:
        if simultaneous or match_for:
            raise ValueError(f"simultaneous and match_for are for two-player games, and {env_id} is for one")
        _FLAT_IDS.add(flat_id(env_id))
        for each_id, options in ((env_id, {}), (flat_id(env_id), _FLAT_OPTIONS)):
            gym.register(
                each_id,
                entry_point=_SINGLE_ENV,
                vector_entry_point=_VECTOR_ENV,
                max_episode_steps=max_episode_steps,
                kwargs=kwargs | options,
            )
        return
    if max_episode_steps is not None:
        raise ValueError(f"{env_id} is for two players: set its class's max_cycles, not max_episode_steps")
    MATCHES[env_id] = EnvSpec(env_id, kwargs=kwargs)
    envs = {"aec": "shots_in_turn", "parallel": "SimultaneousEnv"} if simultaneous else {"aec": "TurnEnv"}
    for api, env in envs.items():
        pettingzoo.register(api, env_id, f"{_PETTINGZOO_ENVS}:{env}", kwargs=kwargs)  # pyright: ignore
    if match_for:
        _MATCH_FOR[match_for] = env_id


def flat_id(env_id: str) -> str:
    """Return the id that a one-player game has for learners that know nothing of masks."""
    namespace, _, name = env_id.rpartition("/")
    return f"{namespace}-flat/{name}".lstrip("-")


def registered_ids() -> list[str]:
    """Return the ids of the one-player games, without their flat ids."""
    return [
        spec.id
        for spec in gym.registry.values()
        if spec.entry_point == _SINGLE_ENV and spec.id not in _FLAT_IDS
    ]


def all_ids() -> list[str]:
    """Return the ids of the one-player games, and then those of the two-player games."""
    return [*registered_ids(), *MATCHES]


def with_opponent(env_id: str, options: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Find the two-player game that a one-player game becomes when it is given an opponent.

    Args:
        env_id: The one-player game's id.
        options: The one-player game's options.

    Returns:
        The two-player game's id and options.
    """
    if env_id in _MATCH_FOR:
        return _MATCH_FOR[env_id], options
    return _MATCH_FOR[ANY_GAME], {**options, "game": env_id}


def family_name(env_id: str) -> str:
    """Return the name that all versions of a game share, such as `my-game` for `mine/MyGame-v0`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z0-9])", "-", parse_env_id(env_id)[1]).lower()


def versions_of(env_id: str) -> list[str]:
    """Return the ids of all versions of a game, with the latest first."""
    others = [each for each in all_ids() if parse_env_id(each)[:2] == parse_env_id(env_id)[:2]]
    return sorted({env_id, *others}, key=lambda each: -(parse_env_id(each)[2] or 0))


def short_name(env_id: str) -> str:
    """Return a game's name on the command line. It ends in the version, unless that is the latest."""
    return family_name(env_id) + ("" if versions_of(env_id)[0] == env_id else f"-v{parse_env_id(env_id)[2]}")


def import_games(module: str) -> None:
    """Import a user's module, installed or in the current folder, so that it registers its games."""
    if not all(part.isidentifier() for part in module.split(".")):
        raise ValueError(f"{module!r} is not a module's name, as games is for games.py")
    import_users_module(module)


def _module_of(spec: EnvSpec) -> str:
    rules = spec.kwargs["rules"]
    return rules.partition(":")[0] if isinstance(rules, str) else rules.__module__


def _within(module: str, package: str) -> bool:
    return f"{module}.".startswith(f"{package}.")


def find_spec(name: str) -> EnvSpec:
    """Find a game's registration.

    Args:
        name: An id, or a short name, which means the game's latest version. After a `"module:"` prefix,
            that module is imported first, as in Gymnasium, and a short name means one of its own games.

    Returns:
        The registration, whose `kwargs["rules"]` names the game's class.

    Raises:
        ValueError: If no game has that name, or more than one has.
    """
    if not isinstance(name, str):
        raise ValueError(f"a game is named by a string, such as '2048', not {checks.show(name)}")
    module, _, wanted = name.rpartition(":")
    if module:
        import_games(module)
    specs = {env_id: gym.registry[env_id] for env_id in registered_ids()} | MATCHES
    if wanted in specs:
        return specs[wanted]
    if plain := next((each for each in specs if flat_id(each) == wanted and each not in MATCHES), None):
        raise ValueError(
            f"{wanted} is an id for making envs, and agents here play only legal moves: give {plain}, with "
            'obs_type="onehot" for an agent that needs it'
        )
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


def find_env_spec(name: str) -> EnvSpec:
    """Find a registration as `find_spec` does, or else that of a flat id."""
    spec = gym.registry.get(name) if isinstance(name, str) else None
    return spec if spec and name in _FLAT_IDS else find_spec(name)


def resolve(target: Any) -> Any:
    """Import what a `"module:name"` path names. Anything but a string is returned as it is."""
    return load_env_creator(target) if isinstance(target, str) else target


def players_of(name: str) -> int:
    """Return a game's number of players, given its id or short name, without making the game."""
    return resolve(find_spec(name).kwargs["rules"]).players


def plug_in(game: Game, name: str) -> Any:
    """Return a game's `reader`, `describer` or `profile`, which is made the first time it is needed."""
    made = vars(game).setdefault("_plug_ins", {})
    if name not in made:
        made[name] = resolve(getattr(game, name))(game)
    return made[name]


def _game_class(rules: Any) -> type[Game]:
    """Resolve and check `rules`. It is a keyword of every env, so a user can mistake it for an option."""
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
    """Make a game from its class, and check its options and its attributes.

    Args:
        rules: The game's class, or its `"module:Class"` path.
        options: The game's options.
        also_known: The caller's own options, which the error for an unknown option lists too.

    Returns:
        The game. For a `TwoPlayerGame`, that is the match which is played on its board.
    """
    game_class = _game_class(rules)
    match_options = getattr(game_class, "match_options", ())
    own = {name: value for name, value in options.items() if name not in match_options}
    Signature(game_class.__init__).check(game_class, own, (*match_options, *also_known))
    game: Any = game_class(**own)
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
    return game.as_match(**{name: options[name] for name in options.keys() - own}) if match_options else game


def from_saved(env_id: Any, options: Any) -> Game:
    """Make the game that a replay or a weights file names. The file may be a stranger's.

    Args:
        env_id: The id in the file. It must be registered already, so that no file chooses what is imported.
        options: The options in the file.

    Returns:
        The game.
    """
    known = all_ids()
    if env_id not in known:
        advice = "if it is your own, import its module first, or pass --import MODULE"
        raise ValueError(f"its game must be one of {', '.join(known)}, not {checks.show(env_id)}; {advice}")
    game_class = resolve(find_spec(env_id).kwargs["rules"])
    resolve(game_class.reader).check_saved(options)
    return create_game(game_class, options)


def make_game(name: str, /, **options: Any) -> Game:
    """Make a game without an env around it.

    Args:
        name: The game's id or short name.
        **options: The game's options.

    Returns:
        The game.
    """
    return create_game(find_spec(name).kwargs["rules"], options)
