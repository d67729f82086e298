"""Makes an agent of whatever a user names: one of swipegym's, a run, a model, a function or an object."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from ..envs import boards, checks
from ..envs.adapters.observations import OBSERVATION_OPTIONS, make_observer
from ..envs.game import Game
from ..envs.registry import (
    family_name,
    find_spec,
    from_saved,
    make_game,
    players_of,
    registered_ids,
    versions_of,
)
from ..envs.state.reader import reader_of
from ..envs.system.blame import call_users_code, import_users_module
from .actor import Pair
from .agent import Agent
from .chat.model_agent import ModelAgent
from .chat.server import ChatModel
from .custom import CustomAgent
from .matches import OwnBoardAgent, playable_as
from .profiles import profile_of
from .registry import FROM_MODEL, FROM_ZIP, AgentSpec, resolve_factory
from .training.runs import CONFIG_FILE, WEIGHTS_FILE, runs_in, weights_in_place_of
from .training.weights import MAX_WEIGHTS_BYTES, Weights, read_weights
from .wrapping import Wrappers

SHIPPED = Path(__file__).parent / "shipped"
HINT_SECONDS = 0.4
OURS = "swipegym:"
"""Before an agent's name, this prefix says that no folder of that name is meant."""


class Predictor(Protocol):
    """An object with `predict`, such as a stable-baselines3 model."""

    @property
    def predict(self) -> Callable[..., Any]: ...


AgentSource = str | os.PathLike[str] | Callable[..., Any] | Predictor | ChatModel
"""Whatever `load` can make an agent of."""


class Request(NamedTuple):
    """What a user asked for besides the agent itself."""

    env_id: str
    options: dict[str, Any]
    """The game's own options."""
    observation: dict[str, Any]
    """`obs_type` and the options that go with it. An agent with its own type of observation keeps that."""
    depth: int | None = None
    seconds: float | None = None
    wrappers: Wrappers | None = None

    def limits_for(self, name: Any, searches: bool) -> tuple[Any, ...]:
        if not searches and (self.depth, self.seconds) != (None, None):
            raise ValueError(f"{name} does not search, so it takes no depth or seconds")
        return (self.depth, self.seconds) if searches else ()


def split_observation(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Separate the game's options from those of its observations."""
    observation = {name: options[name] for name in OBSERVATION_OPTIONS if name in options}
    if isinstance(themes := observation.get("themes"), Iterator):  # It may be read more than once.
        observation["themes"] = [*islice(themes, 10**5)]
    return {name: value for name, value in options.items() if name not in observation}, observation


def load(
    env_id: str,
    agent: AgentSource,
    *,
    depth: int | None = None,
    seconds: float | None = None,
    **options: Any,
) -> Agent:
    """Load an agent, whose `predict` then plays the game.

    Args:
        env_id: The game's id or short name, such as `"swipegym/2048-v0"` or `"2048"`.
        agent: The name of one of swipegym's agents; a run's folder or weights file; a stable-baselines3
            model or its `.zip`; a function `policy(obs, masks)`; an object with `predict`; a `ChatModel`;
            or the `"MODULE:NAME"` of one of those. Loading a `.zip` can run any code, so name only one you
            trust.
        depth: How many moves a searching agent looks ahead, where 1 is no search.
        seconds: How long a searching agent may take for a move, in place of a fixed depth.
        **options: The game's options, and `obs_type` with the options that go with it. A trained agent
            takes those of its run, unless they are given.

    Returns:
        The agent.

    Raises:
        ValueError: If there is no such agent, or it cannot play the game with these options.
    """
    request = Request(find_spec(env_id).id, *split_observation(options), depth, seconds, wrappers=[])
    require_observation(request.observation, loaded := load_agent(agent, request))
    return loaded


def load_agent(source: AgentSource, request: Request) -> Agent:
    """As `load`, but an agent with its own type of observation is not refused for having it."""
    game, source = make_game(request.env_id, **request.options), _imported(source)
    if not isinstance(source, str | os.PathLike):
        request.limits_for(name_of(source), searches=False)
        return _from_object(game, source, request)
    untrained, shipped = _untrained(game), _shipped(request.env_id, game)
    if spec := untrained.get(name := _our_name(source, [*untrained, *shipped])):
        return resolve_factory(spec.factory)(game, *request.limits_for(name, spec.searches))
    path = shipped.get(name) or _stored_file(source, [*untrained, *shipped, "MODULE:NAME"])
    if path.suffix.lower() == ".zip":
        request.limits_for(path, searches=False)
        return resolve_factory(FROM_ZIP)(game, path, request.observation, request.wrappers)
    return _from_weights(game, _read_for(game, path, request.env_id), path, name or path, request)


def trained_weights(source: str | os.PathLike[str], request: Request) -> Weights:
    """Read the weights of a run, a weights file or a shipped agent, as weights of the requested game."""
    if not isinstance(source, str | os.PathLike):
        raise ValueError(
            f"init must name a run, a weights file or a shipped agent, not {checks.show(source)}"
        )
    shipped = _shipped(request.env_id, game := make_game(request.env_id, **request.options))
    path = shipped.get(name := _our_name(source, [*shipped])) or _stored_file(source, [*shipped])
    saved = _read_for(game, path, request.env_id)
    require_observation(request.observation, agent := _from_weights(game, saved, path, name or path, request))
    if players_of(saved.env_id) != game.players:
        raise ValueError(f"{path} was trained on {saved.env_id}, and a match has another network")
    return saved._replace(env_id=request.env_id, options=agent.game.options)


def _stored_file(source: str | os.PathLike[str], other_names: list[str]) -> Path:
    if (runs := runs_in(Path(source))) != [Path(source)]:
        raise ValueError(f"{source} holds a run for each of several seeds: name one, such as {runs[0]}")
    if not (path := _weights_file(Path(source))).is_file():
        choices = f"one of {', '.join(other_names)}, or " * bool(other_names)
        raise ValueError(f"no agent {os.fspath(source)!r}: give {choices}a run's folder")
    if path.stat().st_size > MAX_WEIGHTS_BYTES:
        raise ValueError(f"{path} is over the limit of {MAX_WEIGHTS_BYTES // 10**9} GB")
    return path


def load_pair(first: AgentSource, second: AgentSource, request: Request) -> Pair:
    """Load both agents of a match. The search limits are the first's, and a run's options hold for both."""
    unlimited = request._replace(depth=None, seconds=None)
    if _is_stored(second) and not _is_stored(first):
        opponent = load_agent(second, unlimited)
        agent = load_agent(first, request._replace(options=opponent.game.options))
    else:
        agent = load_agent(first, request)
        opponent = load_agent(second, unlimited._replace(options=agent.game.options))
    return Pair(agent, opponent)


def hint_agent(game: Game, seconds: float | None = HINT_SECONDS) -> Agent:
    """Load the strongest agent that can give a move in a moment. No shipped network knows a user's game.

    With no `seconds`, the agent searches to its usual depth.
    """
    profile, path = profile_of(game), f"{type(game).__module__}:{type(game).__qualname__}"
    ids = [each for each in registered_ids() if find_spec(each).kwargs["rules"] == path]
    if profile.hint != "search" and path.startswith("swipegym.") and ids:
        return load(ids[0], OURS + profile.hint, seconds=seconds, **game.options)
    return resolve_factory(profile.agents["search"].factory)(game, None, seconds)


def agent_names(env_id: str) -> list[str]:
    """List the agents that can be loaded by name."""
    return [*_untrained(game := make_game(env_id)), *_shipped(env_id, game)]


def name_of(source: AgentSource) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source).removeprefix(OURS)
    if isinstance(source, ChatModel):
        return source.name
    return getattr(source, "__name__", type(source).__name__)


def require_observation(observation: Mapping[str, Any], *agents: Agent) -> None:
    """Refuse observation options that no agent takes, so that no result claims what was not given."""
    for observer in (agent.observer for agent in agents):
        if observer.options["obs_type"] == observation.get("obs_type", observer.options["obs_type"]):
            asked = (
                make_observer(observer.game, **{**observer.options, **observation}) if observation else None
            )
            if all(
                getattr(observer, key) == getattr(asked, key) for key in observation.keys() - {"obs_type"}
            ):
                return
    own = checks.show(agents[0].observer.options)
    raise ValueError(f"this agent's observations are {own}, so it cannot be given {checks.show(observation)}")


def _untrained(game: Game) -> dict[str, AgentSpec]:
    return {name: spec for name, spec in profile_of(game).agents.items() if not spec.trainer}


def _board_ids(env_id: str, game: Any) -> list[str]:
    """List the one-player games whose trained agents can play on a game's boards: its own, then any twin."""
    board = playable_as(game)[-1]
    return [env_id if board is game else game.base_id, *filter(None, [profile_of(board).twin_id])]


def _shipped(env_id: str, game: Game) -> dict[str, Path]:
    """Find the shipped weights, whose files are named GAME.AGENT.safetensors.

    A twin's agent has the end of the twin's name, as `ppo-grid` does. It also stands in under the plain name
    where the game has no such agent of its own.
    """
    found, ids = {}, _board_ids(env_id, game)
    for source in (each for each in ids if each.startswith("swipegym/")):
        suffix = family_name(source).removeprefix(family_name(ids[0]))
        for path in sorted(SHIPPED.glob(f"{family_name(source)}.*.safetensors")):
            found[(name := path.stem.partition(".")[2]) + suffix] = path
            found.setdefault(name, path)
    return found


def _our_name(source: str | os.PathLike[str], names: list[str]) -> str:
    """Return which of `names` the source is, or "" if it is none of them."""
    if not isinstance(source, str) or source.removeprefix(OURS) not in names:
        return ""
    if source in names and any(Path(source, file).is_file() for file in (WEIGHTS_FILE, CONFIG_FILE)):
        raise ValueError(
            f"{source!r} is both an agent of ours and a run's folder here: write {OURS}{source} or ./{source}"
        )
    return source.removeprefix(OURS)


def _imported(source: Any) -> Any:
    """Import what "MODULE:NAME" names, and make an instance if that is a class. Leave all else as it is."""
    if not (isinstance(source, str) and re.fullmatch(r"[\w.]+:[\w.]+", source)) or source.startswith(OURS):
        return source
    if Path(source).exists():
        raise ValueError(f"{source!r} could be a module's agent or a path: write ./{source} for the path")
    module_name, _, name = source.partition(":")
    if module_name.endswith(".py"):
        raise ValueError(f"name the module, and not its file: {module_name.removesuffix('.py')}:{name}")
    module = import_users_module(module_name)
    try:
        found = attrgetter(name)(module)
    except AttributeError:
        raise ValueError(f"{getattr(module, '__file__', module_name)} has no {name!r}") from None
    return call_users_code(found) if isinstance(found, type) else found


def _from_object(game: Any, source: Any, request: Request) -> Agent:
    if any(each.__module__.startswith("stable_baselines3.") for each in type(source).__mro__):
        return resolve_factory(FROM_MODEL)(game, source, request.observation, request.wrappers)
    if isinstance(source, ChatModel):
        return ModelAgent(game, source, request.observation)
    if not isinstance(source, Agent):
        return CustomAgent(game, source, request.observation)

    def interface(game: Game) -> tuple[Any, ...]:
        return game.title, game.board_shape, game.action_names, game.value_counts.tolist()

    for known in playable_as(game):
        if interface(known) == interface(source.game):
            return source if known is game else OwnBoardAgent(game, source)
    raise ValueError(
        f"an agent of {source.game.title} with {checks.show(source.game.options)} cannot play {game.title}"
    )


def _read_for(game: Game, path: Path, env_id: str) -> Weights:
    """Weights also play other versions of their game, and their own board in that game's match."""
    board_ids = _board_ids(env_id, game)
    return read_weights(path, env_id, *board_ids, *versions_of(board_ids[0]))


def _from_weights(game: Any, saved: Weights, path: Path, name: str | Path, request: Request) -> Agent:
    board_ids = _board_ids(request.env_id, game)
    on_own_board = request.env_id not in (saved.env_id, board_ids[0])
    env_id, options = (board_ids[0], game.base.options) if on_own_board else (request.env_id, request.options)
    try:
        played = _with_options(env_id, learnt := from_saved(env_id, saved.options), options)
        if saved.settings.get("network") in {*profile_of(learnt).networks} - {*profile_of(played).networks}:
            shapes = [boards.spelt(each.board_shape) for each in (learnt, played)]
            raise ValueError("its network is only for {}, and does not fit {}".format(*shapes))
        trained = {key: spec for key, spec in profile_of(played).agents.items() if spec.trainer}
        spec = trained[checks.one_of("its agent", saved.agent, trained)]
        agent = resolve_factory(spec.factory)(played, saved, *request.limits_for(name, spec.searches))
    except ValueError as error:
        raise ValueError(f"{path} cannot play: {error}") from error
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"{path} is damaged: {error!r}") from error
    agent.show_themes(request.observation.get("themes"))
    return OwnBoardAgent(game, agent) if on_own_board else agent


def _with_options(env_id: str, trained: Game, options: dict[str, Any]) -> Game:
    """Make the game that an agent learnt, with the given options in place of its own."""
    exclusive = reader_of(playable_as(trained)[-1]).exclusive_options
    replaced = exclusive if options.keys() & exclusive else ()
    game = make_game(env_id, **{k: v for k, v in trained.options.items() if k not in replaced} | options)
    # The weights would fit a board of as many cells, and mean nothing there.
    if game.board_shape != trained.board_shape and game.value_counts.shape == trained.value_counts.shape:
        raise ValueError(
            f"it learnt {boards.spelt(trained.board_shape)}, not {boards.spelt(game.board_shape)}"
        )
    return game


def _weights_file(path: Path) -> Path:
    return path / WEIGHTS_FILE if path.is_dir() else weights_in_place_of(path)


def _is_stored(source: AgentSource) -> bool:
    return isinstance(source, str | os.PathLike) and _weights_file(Path(source)).is_file()
