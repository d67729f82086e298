"""Finds an agent by its name or path."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..envs.registry import find_spec, make_game, short_name

if TYPE_CHECKING:
    from ..envs.game import Game
    from .agent import Agent

WEIGHTS_FILE = "weights.safetensors"
SHIPPED = Path(__file__).parent / "shipped"
_UNTRAINED = ("random", "greedy", "search")


@contextmanager
def needs_train_extra(feature: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        advice = 'install the "train" extra: pip install ".[train]" in the checkout'
        raise ModuleNotFoundError(f"{feature} needs {error.name}; {advice}", name=error.name) from error


def _shipped(env_id: str) -> dict[str, Path]:
    paths = sorted(SHIPPED.glob("*.safetensors")) if env_id.startswith("swipegym/") else []
    return {path.stem.split(".")[1]: path for path in paths if path.stem.split(".")[0] == short_name(env_id)}


def agent_names(env_id: str) -> list[str]:
    return [*_UNTRAINED, *_shipped(env_id)]


def load(
    env_id: str,
    agent: str | os.PathLike[str],
    *,
    depth: int | None = None,
    seconds: float | None = None,
    **options: Any,
) -> "Agent":
    """An agent by name, or from a run's folder or its weights file.

    `depth`, in moves, and `seconds`, for each move, limit an agent that searches. `options` are the game's. A
    trained agent takes those of its run, unless they are given.
    """
    from .ntuple.player import NTupleAgent
    from .scripted import GreedyAgent, RandomAgent
    from .search import SearchAgent
    from .weights import read_weights

    env_id, name = find_spec(env_id).id, agent if isinstance(agent, str) else ""

    def refuse_budget() -> None:
        if depth is not None or seconds is not None:
            raise ValueError(f"{os.fspath(agent)} does not search, so it takes no depth or seconds")

    if name == "search":
        return SearchAgent(make_game(env_id, **options), depth, seconds)
    if name in _UNTRAINED:
        refuse_budget()
        return (RandomAgent if name == "random" else GreedyAgent)(make_game(env_id, **options))
    path = _shipped(env_id).get(name) or (Path(agent) / WEIGHTS_FILE if Path(agent).is_dir() else Path(agent))
    if not path.is_file():
        names = ", ".join(agent_names(env_id))
        raise ValueError(
            f"no agent {os.fspath(agent)!r}: give one of {names}, or a run's folder with {WEIGHTS_FILE}"
        )
    saved = read_weights(path, env_id)
    try:
        game = make_game(env_id, **saved.options | options)
        if saved.agent == "ntuple":
            return NTupleAgent(game, saved, depth, seconds)
        refuse_budget()
        with needs_train_extra("a trained network"):
            from .network_agent import load_network

        return load_network(game, saved, path)
    except (KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged: {error!r}") from error


def best_agent(game: "Game") -> "Agent":
    """The strongest that ships for a game and needs no torch. It gives the in-game hint."""
    from .search import SearchAgent

    if game.title == "2048" and game.board_shape == (4, 4):
        return load("swipegym/2048-v0", "ntuple", **game.options)
    return SearchAgent(game)
