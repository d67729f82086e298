"""Turns a command's GAME, --agent and --versus into a game's id and whoever plays it."""

from typing import TYPE_CHECKING, Any

from ..envs import checks
from ..envs.registry import find_spec, make_game, players_of, with_rival
from .arguments import find_users_module, parse_pairs

if TYPE_CHECKING:
    from ..agents.agent import Agent


def resolve_game(game: str, versus: str | None, options: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The id and its options, which the game has accepted."""
    env_id = find_spec(game).id
    if "game" in options:
        options = {**options, "game": find_users_module(str(options["game"]))}  # As JSON, 2048 is a number.
    if versus is not None and players_of(env_id) == 1:
        env_id, options = with_rival(env_id, options)
    make_game(env_id, **options)
    return env_id, options


def load_players(
    game: str, agent: str, versus: str | None, pairs: list[str] | None, depth: int | None, think: float | None
) -> "tuple[str, Agent, int | None]":
    """The id, whoever plays and the time limit. In a match with no rival named, that is `random`."""
    from ..agents.loading import OURS, load, load_pair

    options = parse_pairs(pairs)
    timing = {name: options.pop(name) for name in options.keys() & {"max_episode_steps"}}
    env_id, options = resolve_game(game, versus, options)
    if players_of(env_id) == 1:
        limit = timing.get("max_episode_steps", find_spec(env_id).max_episode_steps)
        limit = None if limit in (None, -1) else checks.whole_number("max_episode_steps", limit, 1)
        return env_id, load(env_id, agent, depth=depth, seconds=think, **options), limit
    if timing:
        raise ValueError("a match that is cut short has no result: set its cap with max_cycles instead")
    return (
        env_id,
        load_pair(env_id, agent, versus or f"{OURS}random", depth=depth, seconds=think, **options),
        None,
    )
