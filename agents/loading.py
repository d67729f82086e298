"""Finds an agent by its name or path."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..envs.registry import find_spec, game_class, make_game, short_name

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


def _networks() -> Any:
    with needs_train_extra("a trained network"):
        return import_module(".sb3.network_agent", __package__)


def _twin_ids(env_id: str) -> list[str]:
    """Weights from the grid also play on physics."""
    return ["swipegym/BlackToWhiteGrid-v0"] if env_id == "swipegym/BlackToWhite-v0" else []


def _shipped(env_id: str) -> dict[str, Path]:
    """The files are named GAME.AGENT.safetensors."""
    found = {}
    for source, suffix in ((env_id, ""), *((twin, "-grid") for twin in _twin_ids(env_id))):
        paths = SHIPPED.glob(f"{short_name(source)}.*.safetensors") if source.startswith("swipegym/") else ()
        found |= {path.stem.partition(".")[2] + suffix: path for path in sorted(paths)}
    return found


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
    """An agent by name, or from a run's folder, a weights file or a stable-baselines3 .zip that you trust.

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
    if path.suffix.lower() == ".zip":
        refuse_budget()
        return _networks().from_zip(make_game(env_id, **options), path)
    saved = read_weights(path, env_id, *_twin_ids(env_id))
    try:
        trained_on = game_class(find_spec(env_id).kwargs["rules"]).from_saved(saved.options)
        game = make_game(env_id, **trained_on.options | options)
        if saved.agent == "ntuple":
            return NTupleAgent(game, saved, depth, seconds)
        refuse_budget()
        return _networks().from_weights(game, saved, path)
    except (KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged: {error!r}") from error


def best_agent(game: "Game") -> "Agent":
    """The strongest that ships for a game and needs no torch. It gives the in-game hint."""
    from .search import SearchAgent

    if game.title == "2048" and game.board_shape == (4, 4):
        return load("swipegym/2048-v0", "ntuple", **game.options)
    return SearchAgent(game)
