"""Finds an agent by its name or path."""

import os
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..envs import checks
from ..envs.registry import MATCHES, find_spec, from_saved, game_class, make_game, short_name
from .extras import needs_extra

if TYPE_CHECKING:
    from ..envs.game import Game
    from .agent import Agent
    from .seating import Pair

WEIGHTS_FILE, CONFIG_FILE = "weights.safetensors", "config.json"
MAX_WEIGHTS_BYTES = 4 * 10**9
SHIPPED = Path(__file__).parent / "shipped"
OURS = "swipegym:"
"""Before an agent's name, it says that no folder of that name is meant."""
_UNTRAINED = ("random", "greedy", "search")


def _networks() -> Any:
    with needs_extra("train", "a trained network"):
        return import_module(".sb3.network_agent", __package__)


def _twin_ids(env_id: str) -> list[str]:
    """Weights from the grid also play on physics."""
    twin_id = game_class(find_spec(env_id).kwargs["rules"]).twin_id
    return [twin_id] if twin_id else []


def _shipped(env_id: str) -> dict[str, Path]:
    """The files are named GAME.AGENT.safetensors."""
    found = {}
    for source, suffix in ((env_id, ""), *((twin, "-grid") for twin in _twin_ids(env_id))):
        paths = SHIPPED.glob(f"{short_name(source)}.*.safetensors") if source.startswith("swipegym/") else ()
        found |= {path.stem.partition(".")[2] + suffix: path for path in sorted(paths)}
    return found


def agent_names(env_id: str, **options: Any) -> list[str]:
    return [*_UNTRAINED, *_shipped(_base_id(env_id, options) or env_id)]


def _base_id(env_id: str, options: dict[str, Any]) -> str | None:
    """The one-player game that a match is played on."""
    return make_game(env_id, **options).base_id if env_id in MATCHES else None  # pyright: ignore


def _name_of(agent: Any, names: list[str]) -> str:
    """One of `names`, or "" for a path."""
    if not isinstance(agent, str) or agent.removeprefix(OURS) not in names:
        return ""
    if agent in names and any(Path(agent, file).is_file() for file in (WEIGHTS_FILE, CONFIG_FILE)):
        raise ValueError(
            f"{agent!r} is both an agent of ours and a run's folder here: write {OURS}{agent} or ./{agent}"
        )
    return agent.removeprefix(OURS)


def _seated(game: "Game", agent: Any) -> "Agent":
    """An agent or a model that is already in memory."""
    from .agent import Agent
    from .seating import Guest

    if not isinstance(agent, Agent):
        if not (hasattr(agent, "predict") and hasattr(agent, "observation_space")):
            raise ValueError(
                f"an agent is a name, a path or a stable-baselines3 model, not {checks.show(agent)}"
            )
        return _networks().from_model(game, agent)
    for known in (game, game.base):
        alike = (known.action_names, known.value_counts.tolist(), known.base.title)
        if alike == (agent.game.action_names, agent.game.value_counts.tolist(), agent.game.base.title):
            return agent if known is game else Guest(game, agent)  # pyright: ignore[reportArgumentType]
    raise ValueError(
        f"an agent of {agent.game.title} with {checks.show(agent.game.options)} cannot play {game.title}"
    )


def load(
    env_id: str,
    agent: Any,
    *,
    depth: int | None = None,
    seconds: float | None = None,
    **options: Any,
) -> "Agent":
    """An agent by name, from a run's folder or a weights file, or from a stable-baselines3 model or its .zip.

    Loading a .zip can run any code, so name only one that you trust.

    `depth`, in moves, and `seconds`, for each move, limit an agent that searches. `options` are the game's. A
    trained agent takes those of its run, unless they are given.
    """
    from .ntuple.player import NTupleAgent
    from .scripted import GreedyAgent, RandomAgent
    from .search import search_agent
    from .seating import Guest
    from .weights import read_weights

    env_id = find_spec(env_id).id
    base_id = _base_id(env_id, options)
    name = _name_of(agent, [*_UNTRAINED, *_shipped(base_id or env_id)])

    def refuse_budget() -> None:
        if depth is not None or seconds is not None:
            raise ValueError(f"{name or agent} does not search, so it takes no depth or seconds")

    if not isinstance(agent, str | os.PathLike):
        refuse_budget()
        return _seated(make_game(env_id, **options), agent)
    if name == "search":
        return search_agent(make_game(env_id, **options), depth, seconds)
    if name in _UNTRAINED:
        refuse_budget()
        return (RandomAgent if name == "random" else GreedyAgent)(make_game(env_id, **options))
    path = _shipped(base_id or env_id).get(name) or _weights_file(Path(agent))
    if not path.is_file():
        names = ", ".join(agent_names(env_id, **options))
        raise ValueError(
            f"no agent {os.fspath(agent)!r}: give one of {names}, or a run's folder with {WEIGHTS_FILE}"
        )
    if path.stat().st_size > MAX_WEIGHTS_BYTES:
        raise ValueError(f"{path} is over the limit of {MAX_WEIGHTS_BYTES // 10**9} GB")
    if path.suffix.lower() == ".zip":
        refuse_budget()
        return _networks().from_zip(make_game(env_id, **options), path)
    saved = read_weights(path, env_id, *_twin_ids(base_id or env_id), *filter(None, [base_id]))
    if base_id and saved.env_id != env_id:
        match: Any = make_game(env_id, **options)
        return Guest(match, load(base_id, agent, depth=depth, seconds=seconds, **match.base.options))
    if saved.agent != "ntuple":
        refuse_budget()
    try:
        game = make_game(env_id, **from_saved(env_id, saved.options).options | options)
        if saved.agent == "ntuple":
            return NTupleAgent(game, saved, depth, seconds)
        return _networks().from_weights(game, saved)
    except ValueError as error:
        raise ValueError(f"{path} cannot play: {error}") from error
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"{path} is damaged: {error!r}") from error


def _weights_file(path: Path) -> Path:
    return path / WEIGHTS_FILE if path.is_dir() else path


def _is_stored(agent: Any) -> bool:
    return isinstance(agent, str | os.PathLike) and _weights_file(Path(agent)).is_file()


def load_pair(env_id: str, first: Any, second: Any, **options: Any) -> "Pair":
    """Two agents for one match. `depth` and `seconds` limit the first. A run's options hold for both."""
    from .seating import Pair

    budget = {name: options.pop(name, None) for name in ("depth", "seconds")}
    if _is_stored(second) and not _is_stored(first):
        rival = load(env_id, second, **options)
        return Pair(load(env_id, first, **budget, **rival.game.options), rival)
    agent = load(env_id, first, **budget, **options)
    return Pair(agent, load(env_id, second, **agent.game.options))


def best_agent(game: "Game") -> "Agent":
    """The strongest that ships for a game and needs no torch. It gives the in-game hint."""
    from ..envs.twenty48 import Twenty48
    from .search import search_agent

    if type(game) is Twenty48 and game.board_shape == (4, 4):
        return load("swipegym/2048-v0", f"{OURS}ntuple", **game.options)
    return search_agent(game)
