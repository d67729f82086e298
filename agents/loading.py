"""Finds an agent by its name or path."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gymnasium.envs.registration import load_env_creator

from ..envs.game import Game
from ..envs.registry import find_spec, make_game
from .agent import Agent

_BUILT_IN = {"random": "scripted:RandomAgent", "greedy": "scripted:GreedyAgent"}
WEIGHTS_FILE = "weights.safetensors"


@contextmanager
def needs_train_extra(feature: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        advice = 'install the "train" extra: pip install ".[train]" in the checkout'
        raise ModuleNotFoundError(f"{feature} needs {error.name}; {advice}", name=error.name) from error


def agent_names(env_id: str) -> list[str]:
    return list(_BUILT_IN)


def load(env_id: str, agent: str | os.PathLike[str], **options: Any) -> Agent:
    """An agent by name, or from a run's folder or its weights file.

    `options` are the game's. A trained agent takes those of its run, unless they are given.
    """
    env_id = find_spec(env_id).id
    if isinstance(agent, str) and agent in _BUILT_IN:
        return load_env_creator(f"{__package__}.{_BUILT_IN[agent]}")(make_game(env_id, **options))  # pyright: ignore
    path = Path(agent) / WEIGHTS_FILE if Path(agent).is_dir() else Path(agent)
    if not path.is_file():
        names = ", ".join(agent_names(env_id))
        raise ValueError(
            f"no agent {os.fspath(agent)!r}: give one of {names}, or a run's folder with {WEIGHTS_FILE}"
        )
    with needs_train_extra("a trained network"):
        from .network_agent import load_network

    return load_network(path, env_id, options)


def best_agent(game: Game) -> Agent:
    """The strongest that ships for a game and needs no torch. It gives the in-game hint."""
    return load_env_creator(f"{__package__}.{_BUILT_IN['greedy']}")(game)  # pyright: ignore
