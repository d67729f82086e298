"""Plays whole games with an agent."""

import itertools
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import numpy as np

from ...envs import checks
from ...envs.batch import Batch, Step
from ...envs.game import PLAYING
from ...envs.replays.replay import Replay
from ...envs.state.stream import scramble, streams_for
from ..agent import Agent
from ..matches import Pair
from .seeds import MAX_EPISODES, evaluation_seeds
from .summaries import summarise, summarise_match

_GAMES_AT_ONCE, _INEXACT_GAMES_AT_ONCE = 1000, 250

OnFinished = Callable[[int], Any]
Play = Callable[[Agent, range, int | None, OnFinished], np.ndarray]
"""From an agent, the games' seeds and a time limit, their final states."""


def _choose(agent: Agent, step: Step, seeds: np.ndarray, move: int, memory: np.ndarray) -> np.ndarray:
    """The agent's keys come from each game's seed, but have nothing to do with its stream."""
    keys = scramble(streams_for(~seeds) + np.uint64(move))
    return agent.act(step.seen, step.masks.astype(bool), keys, memory)


def play_out(agent: Agent, seeds: range, max_steps: int | None, on_finished: OnFinished) -> np.ndarray:
    """In one batch."""
    batch = Batch(agent.game, len(seeds), max_episode_steps=max_steps, when_over="wait")
    step, games = batch.reset(seeds[0]), np.arange(len(seeds))
    finals, numbers = batch.states.copy(), games.astype(np.uint64) + np.uint64(seeds[0] % 2**64)
    memory = agent.new_memory(len(seeds))
    for move in itertools.count():
        step = batch.step(_choose(agent, step, numbers[games], move, memory))
        if (over := batch.states["ending"] != PLAYING).any():
            finals[games[over]] = batch.states[over]
            on_finished(int(over.sum()))
            if over.all():
                break
            games, batch, memory = games[~over], batch.part(~over), memory[~over]
            step = batch.look()
    return finals


def in_parts(agent: Agent, seeds: range, most: int = _GAMES_AT_ONCE) -> list[range]:
    """An agent whose sums depend on its batch gets the same parts wherever it plays."""
    size = min(most, _GAMES_AT_ONCE) if agent.exact else _INEXACT_GAMES_AT_ONCE
    return [seeds[first : first + size] for first in range(0, len(seeds), size)]


def play_here(agent: Agent, seeds: range, max_steps: int | None, on_finished: OnFinished) -> np.ndarray:
    parts = [play_out(agent, part, max_steps, on_finished) for part in in_parts(agent, seeds)]
    return np.concatenate(parts, dtype=agent.game.state_type)


def evaluate(
    agent: Agent,
    episodes: int = 1000,
    seed: int = 0,
    max_steps: int | None = None,
    on_finished: OnFinished = lambda count: None,
    play: Play = play_here,
) -> dict[str, Any]:
    """Each game is played to its end, so short games are not favoured.

    A `Pair` plays each seed twice, with the seats swapped, and the result is its first agent's.
    """
    checks.whole_number("episodes", episodes, 1, MAX_EPISODES)
    if isinstance(agent, Pair):
        seeds = evaluation_seeds(seed, (episodes + 1) // 2)
        pairs = (agent, Pair(*agent.agents[::-1]))
        result = summarise_match(agent.game, *(play(pair, seeds, max_steps, on_finished) for pair in pairs))
        seeds = [*seeds, *seeds]
    else:
        seeds = evaluation_seeds(seed, episodes)
        result = summarise(agent.game, play(agent, seeds, max_steps, on_finished))
    terms = {"options": agent.game.options, "max_episode_steps": max_steps, "version": version("swipegym")}
    return {**terms, "episodes": len(seeds), "seed": seed, **result, "seeds": list(seeds)}


def play_one(agent: Agent, seed: int, max_steps: int | None) -> Replay:
    seeds = np.array([checks.whole_number("seed", seed, 0) % 2**64], np.uint64)
    batch = Batch(agent.game, when_over="refuse")
    step = batch.reset(seed)
    replay, memory = Replay(agent.game, batch.states), agent.new_memory(1)
    while batch.states["ending"][0] == PLAYING and len(replay.actions) != max_steps:
        action = _choose(agent, step, seeds, len(replay.actions), memory).item()
        step = batch.step([action])
        replay.add(action, batch.states)
    return replay
