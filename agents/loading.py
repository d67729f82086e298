"""Finds an agent by its name or path."""

import os
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from ..envs import boards, checks
from ..envs.adapters.observations import OBSERVATION_OPTIONS, make_observer
from ..envs.game import Game
from ..envs.merging import MergeGame
from ..envs.registry import family_name, find_spec, from_saved, make_game, versions_of
from ..envs.state.reader import reader_of
from ..envs.system.blame import call_users_code, import_users_module
from ..envs.system.extras import needs_extra
from .actor import Pair
from .agent import Agent
from .custom import CustomAgent
from .exact.optimal import OptimalAgent
from .expert.player import ExpertAgent
from .matches import OwnBoardAgent, playable_as
from .ntuple.player import NTupleAgent
from .profiles import profile_of
from .scripted import GreedyAgent, RandomAgent
from .search.sampling import search_agent
from .training.runs import CONFIG_FILE, WEIGHTS_FILE, weights_in_place_of
from .training.weights import MAX_WEIGHTS_BYTES, read_weights
from .wrapping import Wrappers

SHIPPED = Path(__file__).parent / "shipped"
OURS = "swipegym:"
"""Before an agent's name, it says that no folder of that name is meant."""
UNTRAINED = ("random", "greedy", "search")
_OPTIMAL = "optimal"
SEARCHING = {"ntuple": NTupleAgent, "expert": ExpertAgent}
"""The trained agents that search, and need no torch."""


def _networks() -> ModuleType:
    with needs_extra("train", "a trained network"):
        from .sb3 import network_agent
    return network_agent


def _board_ids(env_id: str, game: Any) -> list[str]:
    """The one-player games whose trained agents can play on its boards: its own, then any twin."""
    board = playable_as(game)[-1]
    return [env_id if board is game else game.base_id, *filter(None, [profile_of(board).twin_id])]


def _shipped(env_id: str, game: Game) -> dict[str, Path]:
    """The files are named GAME.AGENT.safetensors. A twin's agent takes the end of the twin's name, and also
    stands in where the game has none of its own."""
    found, ids = {}, _board_ids(env_id, game)
    for source in (each for each in ids if each.startswith("swipegym/")):
        suffix = family_name(source).removeprefix(family_name(ids[0]))
        paths = sorted(SHIPPED.glob(f"{family_name(source)}.*.safetensors"))
        for path in paths:
            found[(name := path.stem.partition(".")[2]) + suffix] = path
            found.setdefault(name, path)
    return found


def agent_names(env_id: str, **options: Any) -> list[str]:
    return [*UNTRAINED, *_shipped(env_id, make_game(env_id, **options))]


def _name_of(agent: Any, names: list[str]) -> str:
    """One of `names`, or "" for anything else."""
    if not isinstance(agent, str) or agent.removeprefix(OURS) not in names:
        return ""
    if agent in names and any(Path(agent, file).is_file() for file in (WEIGHTS_FILE, CONFIG_FILE)):
        raise ValueError(
            f"{agent!r} is both an agent of ours and a run's folder here: write {OURS}{agent} or ./{agent}"
        )
    return agent.removeprefix(OURS)


def _imported(agent: Any) -> Any:
    """What "MODULE:NAME" names, or an instance of it if that is a class. Anything else is left as it is."""
    if not (isinstance(agent, str) and re.fullmatch(r"[\w.]+:[\w.]+", agent)) or agent.startswith(OURS):
        return agent
    if Path(agent).exists():
        raise ValueError(f"{agent!r} could be a module's agent or a path: write ./{agent} for the path")
    module, _, name = agent.partition(":")
    if module.endswith(".py"):
        raise ValueError(f"name the module, and not its file: {module.removesuffix('.py')}:{name}")
    found = import_users_module(module)
    try:
        found = attrgetter(name)(found)
    except AttributeError:
        raise ValueError(f"{getattr(found, '__file__', module)} has no {name!r}") from None
    return call_users_code(found) if isinstance(found, type) else found


def _from_memory(game: Any, agent: Any, observation: Mapping[str, Any], wrappers: Wrappers | None) -> Agent:
    if any(each.__module__.startswith("stable_baselines3.") for each in type(agent).__mro__):
        return _networks().from_model(game, agent, observation, wrappers)
    if not isinstance(agent, Agent):
        return CustomAgent(game, agent, observation)

    def interface(game: Game) -> tuple[Any, ...]:
        return game.title, game.board_shape, game.action_names, game.value_counts.tolist()

    for known in playable_as(game):
        if interface(known) == interface(agent.game):
            return agent if known is game else OwnBoardAgent(game, agent)
    raise ValueError(
        f"an agent of {agent.game.title} with {checks.show(agent.game.options)} cannot play {game.title}"
    )


def split_observation(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The game's options, and those of its observations."""
    observation = {name: options[name] for name in OBSERVATION_OPTIONS if name in options}
    if isinstance(themes := observation.get("themes"), Iterator):  # It may be read more than once.
        observation["themes"] = [*islice(themes, 10**5)]
    return {name: value for name, value in options.items() if name not in observation}, observation


def require_observation(observation: Mapping[str, Any], *agents: Agent) -> None:
    """So that no result claims that an agent was given what it was not."""
    if not observation:
        return
    for observer in (agent.observer for agent in agents):
        if observer.options["obs_type"] == observation.get("obs_type", observer.options["obs_type"]):
            asked = make_observer(observer.game, **{**observer.options, **observation})
            if all(
                getattr(observer, name) == getattr(asked, name) for name in observation.keys() - {"obs_type"}
            ):
                return
    own = checks.show(agents[0].observer.options)
    raise ValueError(f"this agent's observations are {own}, so it cannot be given {checks.show(observation)}")


def load(
    env_id: str, agent: Any, *, depth: int | None = None, seconds: float | None = None, **options: Any
) -> Agent:
    """An agent by name, from a run's folder or a weights file, or from a stable-baselines3 model or its .zip.
    It may also be your own function or object with `predict`, or the "MODULE:NAME" of one.

    Loading a .zip can run any code, so name only one that you trust.

    `depth`, in moves, and `seconds`, for each move, limit an agent that searches. `options` are the game's,
    and `obs_type` with what goes with it. A trained agent takes those of its run, unless they are given.
    """
    options, observation = split_observation(options)
    loaded = load_offering(env_id, agent, depth, seconds, options, observation, wrappers=[])
    require_observation(observation, loaded)
    return loaded


def load_offering(
    env_id: str,
    agent: Any,
    depth: int | None,
    seconds: float | None,
    options: dict[str, Any],
    observation: Mapping[str, Any],
    wrappers: Wrappers | None = None,
) -> Agent:
    """`load`, but an agent with its own type of observation keeps that."""
    env_id = find_spec(env_id).id
    game: Any = make_game(env_id, **options)
    shipped, agent = _shipped(env_id, game), _imported(agent)
    name = _name_of(agent, [*UNTRAINED, _OPTIMAL, *shipped])

    def refuse_budget() -> None:
        if depth is not None or seconds is not None:
            raise ValueError(f"{name or agent} does not search, so it takes no depth or seconds")

    if name == "search":
        return search_agent(game, depth, seconds)
    if name == _OPTIMAL:
        refuse_budget()
        return OptimalAgent(game)
    if name in UNTRAINED:
        refuse_budget()
        return (RandomAgent if name == "random" else GreedyAgent)(game)
    if not isinstance(agent, str | os.PathLike):
        refuse_budget()
        return _from_memory(game, agent, observation, wrappers)
    path = shipped.get(name) or _weights_file(Path(agent))
    if not path.is_file():
        names = ", ".join([*UNTRAINED, *shipped, *[_OPTIMAL] * isinstance(game, MergeGame)])
        raise ValueError(
            f"no agent {os.fspath(agent)!r}: give one of {names}, MODULE:NAME, or a run's folder"
        )
    if path.stat().st_size > MAX_WEIGHTS_BYTES:
        raise ValueError(f"{path} is over the limit of {MAX_WEIGHTS_BYTES // 10**9} GB")
    if path.suffix.lower() == ".zip":
        refuse_budget()
        return _networks().from_zip(game, path, observation, wrappers)
    board_ids = _board_ids(env_id, game)  # Weights play other versions of their game too.
    saved = read_weights(path, env_id, *board_ids, *versions_of(board_ids[0]))
    if env_id not in (saved.env_id, board_ids[0]):
        alone = load_offering(board_ids[0], agent, depth, seconds, game.base.options, observation)
        return OwnBoardAgent(game, alone)
    if saved.agent not in SEARCHING:
        refuse_budget()
    try:
        game = _with_options(env_id, from_saved(env_id, saved.options), options)
        if saved.agent in SEARCHING:
            return SEARCHING[saved.agent](game, saved, depth, seconds)
        return _networks().from_weights(game, saved, observation)
    except ValueError as error:
        raise ValueError(f"{path} cannot play: {error}") from error
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"{path} is damaged: {error!r}") from error


def _with_options(env_id: str, trained: Game, options: dict[str, Any]) -> Game:
    """The game that an agent learnt, with those options that are given in place of its own."""
    rivals = reader_of(playable_as(trained)[-1]).rival_options
    replaced = rivals if options.keys() & rivals else ()
    game = make_game(env_id, **{k: v for k, v in trained.options.items() if k not in replaced} | options)
    # Its weights would fit a board of as many cells, and mean nothing there.
    if game.board_shape != trained.board_shape and game.value_counts.shape == trained.value_counts.shape:
        raise ValueError(
            f"it learnt {boards.spelt(trained.board_shape)}, not {boards.spelt(game.board_shape)}"
        )
    return game


def _weights_file(path: Path) -> Path:
    return path / WEIGHTS_FILE if path.is_dir() else weights_in_place_of(path)


def _is_stored(agent: Any) -> bool:
    return isinstance(agent, str | os.PathLike) and _weights_file(Path(agent)).is_file()


def load_pair(env_id: str, first: Any, second: Any, **options: Any) -> Pair:
    """Two agents for one match. `depth` and `seconds` limit the first. A run's options hold for both."""
    depth, seconds, wrappers = (options.pop(name, None) for name in ("depth", "seconds", "wrappers"))
    options, observation = split_observation(options)
    if _is_stored(second) and not _is_stored(first):
        rival = load_offering(env_id, second, None, None, options, observation, wrappers)
        agent = load_offering(env_id, first, depth, seconds, rival.game.options, observation, wrappers)
    else:
        agent = load_offering(env_id, first, depth, seconds, options, observation, wrappers)
        rival = load_offering(env_id, second, None, None, agent.game.options, observation, wrappers)
    require_observation(observation, agent, rival)
    return Pair(agent, rival)


def best_agent(game: Game) -> Agent:
    """The strongest that needs no torch and has nothing to solve first. It gives the in-game hint."""
    if hint := profile_of(game).hint:
        return load(hint[0], OURS + hint[1], **game.options)
    return search_agent(game)
