"""`evaluate`: any agent on the benchmark's games. docs/evaluation.md states the protocol."""

import os
from contextlib import nullcontext
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...envs import checks
from ...envs.registry import find_spec, make_game, players_of, with_rival
from ...envs.system.progress import progress_bar
from ..actor import Pair, by_seat
from ..agent import Agent
from ..custom import CustomAgent
from ..exact.optimal import OptimalAgent, Regrets
from ..exact.table import Table
from ..loading import OURS, load_offering, load_pair, require_observation, split_observation
from ..training.runs import CONFIG_FILE, Run
from ..wrapping import EpisodeEnv, Wrappers, layers_of, wrap
from .cluster import cluster
from .games import Games, Schedule, play_here, play_out, play_wrapped
from .seeds import MAX_EPISODES, evaluation_seeds
from .summaries import illegal_shares, summarise, summarise_match


class Players(NamedTuple):
    env_id: str
    agent: Agent | Pair
    max_steps: int | None


def time_limit(env_id: str, options: dict[str, Any]) -> int | None:
    """It takes "max_episode_steps" out of `options`."""
    if players_of(env_id) > 1 and "max_episode_steps" in options:
        raise ValueError("a match that is cut short has no result: set its cap with max_cycles instead")
    limit = options.pop("max_episode_steps", find_spec(env_id).max_episode_steps)
    return None if limit in (None, -1) else checks.whole_number("max_episode_steps", limit, 1)


def load_players(
    name: str,
    policy: Any,
    versus: Any,
    options: dict[str, Any],
    depth: int | None,
    seconds: float | None,
    wrappers: Wrappers | None = None,
) -> Players:
    """A rival makes a one-player game its two-player one. In a match with none named, it is `random`."""
    env_id, (options, observation) = find_spec(name).id, split_observation(options)
    if versus is not None and players_of(env_id) == 1:
        env_id, options = with_rival(env_id, options)
    limit = time_limit(env_id, options)
    make_game(env_id, **options)  # So that no option is taken for an argument of `load`.
    if players_of(env_id) == 1:
        agent = load_offering(env_id, policy, depth, seconds, options, observation, wrappers)
        require_observation(observation, agent)
        return Players(env_id, agent, limit)
    if wrappers:
        raise ValueError(
            "wrappers are for one-player games: in a match, apply them in a function of your own"
        )
    keywords = {"depth": depth, "seconds": seconds, "wrappers": wrappers, **options, **observation}
    return Players(
        env_id, load_pair(env_id, policy, f"{OURS}random" if versus is None else versus, **keywords), None
    )


def _wrapper_names(agent: Agent, wrappers: Wrappers) -> list[str]:
    """Name the wrappers from the innermost out, and refuse those that one of our own agents cannot take."""
    env, observer = wrap(EpisodeEnv(agent.observer, 0), wrappers), agent.observer
    takes_any_spaces = isinstance(agent, CustomAgent) or hasattr(agent, "model")
    same_spaces = (env.observation_space, env.action_space) == (observer.space(), observer.action_space())
    if not (takes_any_spaces or same_spaces):
        raise ValueError("these wrappers change the env's spaces, and this agent takes only the game's own")
    return [type(layer).__name__ for layer in layers_of(env)][::-1]


def score_agent(
    agent: Agent | Pair,
    episodes: int = 1000,
    seed: int = 0,
    max_steps: int | None = None,
    schedule: Schedule = play_here,
    batch_size: int | None = None,
    wrappers: Wrappers | None = None,
) -> dict[str, Any]:
    """Each game is played to its end, so short games are not favoured.

    A `Pair` plays each seed twice, with the seats swapped, and the result is its first agent's.
    """
    checks.whole_number("episodes", episodes, 1, MAX_EPISODES)
    seatings = (agent, Pair(agent.second, agent.first)) if isinstance(agent, Pair) else (agent,)
    seeds, moves, first = evaluation_seeds(seed, -(-episodes // len(seatings))), 0, by_seat(agent)[0]
    batch_size = min(each.batch_size for each in by_seat(agent)) if batch_size is None else batch_size
    checks.whole_number("batch_size", batch_size, 1, 2**20)
    wrapped = {"wrappers": _wrapper_names(first, wrappers)} if wrappers else {}

    def show(ended: int, moved: int) -> None:
        nonlocal moves
        moves += moved
        if not bar.disable:
            bar.update(task, advance=ended, note=f"{moves:,} moves")

    def graded(part: Games) -> Games:
        if regrets:
            regrets.add(part.moves)
        return part._replace(moves=np.empty(0))

    table = agent.table if isinstance(agent, OptimalAgent) else Table.cached(agent.game)
    regrets = table and Regrets(table)
    play = partial(play_wrapped, wrappers) if wrappers else play_out
    play = partial(play, max_steps=max_steps, keep_moves=bool(regrets))
    with progress_bar() as bar:
        task = bar.add_task("evaluating", total=len(seeds) * len(seatings), note="")
        played = [
            Games.joined(map(graded, schedule(play, each, seeds, batch_size, show))) for each in seatings
        ]
    if isinstance(agent, Pair):
        result = summarise_match(agent.game, *(each.finals for each in played))
    else:
        result = summarise(agent.game, played[0].finals) | illegal_shares(played[0], agent.observer.is_text)
        result |= regrets.summary(played[0].finals) if regrets else {}
    return {
        "options": agent.game.options,
        "observation": first.observer.options,
        **wrapped,
        "max_episode_steps": max_steps,
        "version": version("swipegym"),
        "episodes": len(seeds) * len(seatings),
        "seed": seed,
        **result,
        "seeds": [*seeds] * len(seatings),
    }


def name_of(policy: Any) -> str:
    if isinstance(policy, str | os.PathLike):
        return os.fspath(policy).removeprefix(OURS)
    return getattr(policy, "__name__", type(policy).__name__)


def _training_of(policy: Any) -> dict[str, Any]:
    if not isinstance(policy, str | os.PathLike) or not Path(policy, CONFIG_FILE).is_file():
        return {}
    try:
        return {"training": Run.open(Path(policy)).summary()}
    except ValueError:  # Its weights can play without the rest.
        return {}


def evaluate_players(
    players: Players,
    policy: Any,
    versus: Any,
    episodes: int,
    seed: int,
    ray: str | None = None,
    batch_size: int | None = None,
    wrappers: Wrappers | None = None,
) -> dict[str, Any]:
    """`policy` and `versus` are those that `players` were loaded from."""
    with nullcontext(play_here) if ray is None else cluster(ray) as schedule:
        result = score_agent(players.agent, episodes, seed, players.max_steps, schedule, batch_size, wrappers)
    names = {"game": players.env_id, "agent": name_of(policy), **by_seat(players.agent)[0].search_limits()}
    if isinstance(players.agent, Pair):
        names["rival"] = "random" if versus is None else name_of(versus)
    return names | _training_of(policy) | result


def evaluate(
    env_id: str,
    policy: Any,
    episodes: int = 1000,
    seed: int = 0,
    *,
    versus: Any = None,
    depth: int | None = None,
    seconds: float | None = None,
    ray: str | None = None,
    batch_size: int | None = None,
    wrappers: Wrappers | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Score an agent, and return what `swipegym evaluate --json` prints.

    `policy`, and a match's `versus`, are whatever `load` takes. The simplest is a function that is given a
    batch of at most `batch_size` observations and their boolean masks, and returns an action for each.

    `options` are the game's, `max_episode_steps`, and `obs_type` with what goes with it. `depth` and
    `seconds` limit our agents that search, and `ray` is the address of a cluster to play on.
    """
    players = load_players(env_id, policy, versus, options, depth, seconds, wrappers)
    return evaluate_players(players, policy, versus, episodes, seed, ray, batch_size, wrappers)
