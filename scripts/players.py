"""Turns a command's GAME, --agent and --versus into a game's id and whoever plays it."""

from typing import TYPE_CHECKING, Any

from ..envs.registry import MATCHES, find_spec
from .arguments import parse_pairs

if TYPE_CHECKING:
    from ..agents.agent import Agent


def resolve_game(game: str, versus: str | None, pairs: list[str] | None) -> tuple[str, dict[str, Any]]:
    env_id, options = find_spec(game).id, parse_pairs(pairs)
    if "game" in options:
        options["game"] = str(options["game"])  # As JSON, 2048 is a number.
    if versus is None or env_id in MATCHES:
        return env_id, options
    if env_id == "swipegym/BubbleShooter-v0":
        return "swipegym/BubbleVersus-v0", options
    return "swipegym/Duel-v0", {**options, "game": env_id}


def load_players(
    game: str, agent: str, versus: str | None, pairs: list[str] | None, depth: int | None, think: float | None
) -> "tuple[str, Agent]":
    """In a match with no rival named, that is `random`."""
    from ..agents.loading import load, load_pair

    env_id, options = resolve_game(game, versus, pairs)
    for name in options.keys() & {"depth", "seconds", "env_id", "agent"}:
        raise ValueError(f"{name} is not a game option; --depth and --think limit a search")
    if env_id in MATCHES:
        return env_id, load_pair(env_id, agent, versus or "random", depth=depth, seconds=think, **options)
    return env_id, load(env_id, agent, depth=depth, seconds=think, **options)
