"""Finds an agent by its name or path."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..envs.registry import MATCHES, find_spec, from_saved, game_class, make_game, short_name

if TYPE_CHECKING:
    from ..envs.game import Game
    from .agent import Agent
    from .seating import Pair

WEIGHTS_FILE = "weights.safetensors"
MAX_WEIGHTS_BYTES = 4 * 10**9
SHIPPED = Path(__file__).parent / "shipped"
_UNTRAINED = ("random", "greedy", "search")


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        advice = f'install the "{extra}" extra: pip install ".[{extra}]" in the checkout'
        raise ModuleNotFoundError(f"{feature} needs {error.name}; {advice}", name=error.name) from error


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


def load(
    env_id: str,
    agent: str | os.PathLike[str],
    *,
    depth: int | None = None,
    seconds: float | None = None,
    **options: Any,
) -> "Agent":
    """An agent by name, or from a run's folder, a weights file or a stable-baselines3 .zip that you trust.

    `depth`, in moves, and `seconds`, for each move, limit an agent that searches. `options` are the game's. A
    trained agent takes those of its run, unless they are given.
    """
    from .ntuple.player import NTupleAgent
    from .scripted import GreedyAgent, RandomAgent
    from .search import search_agent
    from .seating import Guest
    from .weights import read_weights

    env_id, name = find_spec(env_id).id, agent if isinstance(agent, str) else ""
    base_id = _base_id(env_id, options)

    def refuse_budget() -> None:
        if depth is not None or seconds is not None:
            raise ValueError(f"{os.fspath(agent)} does not search, so it takes no depth or seconds")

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


def load_pair(
    env_id: str, first: str | os.PathLike[str], second: str | os.PathLike[str], **options: Any
) -> "Pair":
    """Two agents for one match. `depth` and `seconds` limit the first. A run's options hold for both."""
    from .seating import Pair

    budget = {name: options.pop(name, None) for name in ("depth", "seconds")}
    if Path(second).exists() and not Path(first).exists():
        rival = load(env_id, second, **options)
        return Pair(load(env_id, first, **budget, **rival.game.options), rival)
    agent = load(env_id, first, **budget, **options)
    return Pair(agent, load(env_id, second, **agent.game.options))


def best_agent(game: "Game") -> "Agent":
    """The strongest that ships for a game and needs no torch. It gives the in-game hint."""
    from ..envs.twenty48 import Twenty48
    from .search import search_agent

    if type(game) is Twenty48 and game.board_shape == (4, 4):
        return load("swipegym/2048-v0", "ntuple", **game.options)
    return search_agent(game)
