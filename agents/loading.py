"""Finds an agent by its name or path."""

import os
from pathlib import Path
from types import ModuleType
from typing import Any

from ..envs import checks
from ..envs.game import Game
from ..envs.registry import find_spec, from_saved, make_game, short_name
from ..envs.system.extras import needs_extra
from .agent import Agent
from .matches import OwnBoardAgent, Pair, playable_as
from .ntuple.player import NTupleAgent
from .profiles import profile_of
from .scripted import GreedyAgent, RandomAgent
from .search.sampling import search_agent
from .training.runs import CONFIG_FILE, WEIGHTS_FILE
from .training.weights import MAX_WEIGHTS_BYTES, read_weights

SHIPPED = Path(__file__).parent / "shipped"
OURS = "swipegym:"
"""Before an agent's name, it says that no folder of that name is meant."""
_UNTRAINED = ("random", "greedy", "search")


def _networks() -> ModuleType:
    with needs_extra("train", "a trained network"):
        from .sb3 import network_agent
    return network_agent


def _board_ids(env_id: str, game: Any) -> list[str]:
    """The one-player games whose trained agents can play on its boards: its own, then any twin."""
    board = playable_as(game)[-1]
    return [env_id if board is game else game.base_id, *filter(None, [profile_of(board).twin_id])]


def _shipped(env_id: str, game: Game) -> dict[str, Path]:
    """The files are named GAME.AGENT.safetensors. A twin's agent takes the end of the twin's name."""
    found, ids = {}, _board_ids(env_id, game)
    for source in (each for each in ids if each.startswith("swipegym/")):
        suffix = short_name(source).removeprefix(short_name(ids[0]))
        paths = sorted(SHIPPED.glob(f"{short_name(source)}.*.safetensors"))
        found |= {path.stem.partition(".")[2] + suffix: path for path in paths}
    return found


def agent_names(env_id: str, **options: Any) -> list[str]:
    return [*_UNTRAINED, *_shipped(env_id, make_game(env_id, **options))]


def _name_of(agent: Any, names: list[str]) -> str:
    """One of `names`, or "" for anything else."""
    if not isinstance(agent, str) or agent.removeprefix(OURS) not in names:
        return ""
    if agent in names and any(Path(agent, file).is_file() for file in (WEIGHTS_FILE, CONFIG_FILE)):
        raise ValueError(
            f"{agent!r} is both an agent of ours and a run's folder here: write {OURS}{agent} or ./{agent}"
        )
    return agent.removeprefix(OURS)


def _from_memory(game: Any, agent: Any) -> Agent:
    if not isinstance(agent, Agent):
        if not (hasattr(agent, "predict") and hasattr(agent, "observation_space")):
            raise ValueError(
                f"an agent is a name, a path or a stable-baselines3 model, not {checks.show(agent)}"
            )
        return _networks().from_model(game, agent)

    def interface(game: Game) -> tuple[Any, ...]:
        return game.title, game.action_names, game.value_counts.tolist()

    for known in playable_as(game):
        if interface(known) == interface(agent.game):
            return agent if known is game else OwnBoardAgent(game, agent)
    raise ValueError(
        f"an agent of {agent.game.title} with {checks.show(agent.game.options)} cannot play {game.title}"
    )


def load(
    env_id: str, agent: Any, *, depth: int | None = None, seconds: float | None = None, **options: Any
) -> Agent:
    """An agent by name, from a run's folder or a weights file, or from a stable-baselines3 model or its .zip.

    Loading a .zip can run any code, so name only one that you trust.

    `depth`, in moves, and `seconds`, for each move, limit an agent that searches. `options` are the game's. A
    trained agent takes those of its run, unless they are given.
    """
    env_id = find_spec(env_id).id
    game: Any = make_game(env_id, **options)
    shipped = _shipped(env_id, game)
    name = _name_of(agent, [*_UNTRAINED, *shipped])

    def refuse_budget() -> None:
        if depth is not None or seconds is not None:
            raise ValueError(f"{name or agent} does not search, so it takes no depth or seconds")

    if name == "search":
        return search_agent(game, depth, seconds)
    if name in _UNTRAINED:
        refuse_budget()
        return (RandomAgent if name == "random" else GreedyAgent)(game)
    if not isinstance(agent, str | os.PathLike):
        refuse_budget()
        return _from_memory(game, agent)
    path = shipped.get(name) or _weights_file(Path(agent))
    if not path.is_file():
        names = ", ".join([*_UNTRAINED, *shipped])
        raise ValueError(
            f"no agent {os.fspath(agent)!r}: give one of {names}, or a run's folder with {WEIGHTS_FILE}"
        )
    if path.stat().st_size > MAX_WEIGHTS_BYTES:
        raise ValueError(f"{path} is over the limit of {MAX_WEIGHTS_BYTES // 10**9} GB")
    if path.suffix.lower() == ".zip":
        refuse_budget()
        return _networks().from_zip(game, path)
    saved = read_weights(path, env_id, *(board_ids := _board_ids(env_id, game)))
    if env_id not in (saved.env_id, board_ids[0]):
        return OwnBoardAgent(
            game, load(board_ids[0], agent, depth=depth, seconds=seconds, **game.base.options)
        )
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


def load_pair(env_id: str, first: Any, second: Any, **options: Any) -> Pair:
    """Two agents for one match. `depth` and `seconds` limit the first. A run's options hold for both."""
    budget = {name: options.pop(name, None) for name in ("depth", "seconds")}
    if _is_stored(second) and not _is_stored(first):
        rival = load(env_id, second, **options)
        return Pair(load(env_id, first, **budget, **rival.game.options), rival)
    agent = load(env_id, first, **budget, **options)
    return Pair(agent, load(env_id, second, **agent.game.options))


def best_agent(game: Game) -> Agent:
    """The strongest that ships for a game and needs no torch. It gives the in-game hint."""
    if hint := profile_of(game).hint:
        return load(hint[0], OURS + hint[1], **game.options)
    return search_agent(game)
