"""Turns a game's name, an agent and perhaps an opponent into the game's id and whoever plays it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..envs import checks
from ..envs.registry import find_spec, players_of, with_opponent
from .actor import Pair, by_seat
from .agent import Agent
from .loading import (
    OURS,
    AgentSource,
    Request,
    load_agent,
    load_pair,
    name_of,
    require_observation,
    split_observation,
)
from .wrapping import Wrappers


class Players(NamedTuple):
    env_id: str
    agents: Agent | Pair
    max_steps: int | None
    names: tuple[str, ...]
    """The name of the agent in each seat."""


def pop_time_limit(env_id: str, options: dict[str, Any]) -> int | None:
    """Take "max_episode_steps" out of the options. The default is the id's own limit."""
    if players_of(env_id) > 1 and "max_episode_steps" in options:
        raise ValueError("a match that is cut short has no result: set its cap with max_cycles instead")
    limit = options.pop("max_episode_steps", find_spec(env_id).max_episode_steps)
    return None if limit in (None, -1) else checks.whole_number("max_episode_steps", limit, 1)


def load_players(
    name: str,
    agent: AgentSource,
    versus: AgentSource | None = None,
    options: Mapping[str, Any] | None = None,
    depth: int | None = None,
    seconds: float | None = None,
    wrappers: Wrappers | None = None,
) -> Players:
    """An opponent turns a one-player game into its match. In a match with none named, it is `random`."""
    env_id, (options, observation) = find_spec(name).id, split_observation(options or {})
    if versus is not None and players_of(env_id) == 1:
        env_id, options = with_opponent(env_id, options)
    max_steps = pop_time_limit(env_id, options)
    request = Request(env_id, options, observation, depth, seconds, wrappers)
    sources = (agent, f"{OURS}random" if versus is None else versus)[: players_of(env_id)]
    if players_of(env_id) == 1:
        agents = load_agent(agent, request)
    elif wrappers:
        raise ValueError(
            "wrappers are for one-player games: in a match, apply them in a function of your own"
        )
    else:
        agents = load_pair(agent, sources[-1], request)
    require_observation(observation, *by_seat(agents))
    return Players(env_id, agents, max_steps, tuple(map(name_of, sources)))
