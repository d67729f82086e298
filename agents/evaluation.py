"""Plays whole games with an agent."""

import itertools
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import numpy as np
from scipy.special import stdtrit

from ..envs import checks
from ..envs.batch import Batch, Step
from ..envs.chance import scramble, streams_for
from ..envs.game import PLAYING, Game
from ..envs.parts import ending_infos
from ..envs.replay import Replay
from .agent import Agent
from .seating import Pair
from .seeds import MAX_EPISODES, evaluation_seeds

_GAMES_AT_ONCE, _INEXACT_GAMES_AT_ONCE = 1000, 250
_Z_95 = 1.96

OnFinished = Callable[[int], Any]
Play = Callable[[Agent, range, int | None, OnFinished], np.ndarray]
"""From an agent, the games' seeds and a time limit, their final states."""


def _choose(agent: Agent, step: Step, seeds: np.ndarray, move: int, memory: np.ndarray) -> np.ndarray:
    """The agent's luck comes from each game's seed, but has nothing to do with its stream."""
    luck = scramble(streams_for(~seeds) + np.uint64(move))
    return agent.act(step.seen, step.masks.astype(bool), luck, memory)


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
        result = _compare(agent.game, *(play(pair, seeds, max_steps, on_finished) for pair in pairs))
        seeds = [*seeds, *seeds]
    else:
        seeds = evaluation_seeds(seed, episodes)
        result = summarise(agent.game, play(agent, seeds, max_steps, on_finished))
    terms = {"options": agent.game.options, "max_episode_steps": max_steps, "version": version("swipegym")}
    return {**terms, "episodes": len(seeds), "seed": seed, **result, "seeds": list(seeds)}


def margin_95(scores: np.ndarray) -> float | None:
    """Half the width of Student's interval for their mean."""
    count = len(scores)
    return float(stdtrit(count - 1, 0.975) * np.std(scores, ddof=1) / count**0.5) if count > 1 else None


def wilson_interval(share: float, count: int) -> list[float]:
    spread = _Z_95**2 / count
    centre, reach = share + spread / 2, (spread * (share * (1 - share) + spread / 4)) ** 0.5
    return [max((centre - reach) / (1 + spread), 0.0), min((centre + reach) / (1 + spread), 1.0)]


def _compare(match: Any, first: np.ndarray, second: np.ndarray) -> dict[str, Any]:
    results, by_seat = match.results(first, second), (first, second)
    win_rate = float((results > 0).mean())
    return {
        "win_rate": win_rate,
        # The two games of a seed are not independent, so they count as one.
        "win_rate_95": wilson_interval(win_rate, len(first)),
        "draw_rate": float((results == 0).mean()),
        "loss_rate": float((results < 0).mean()),
        "mean_score": float(np.mean([by_seat[seat]["scores"][:, seat] for seat in match.scoring_seats])),
        "rival_mean_score": float(
            np.mean([by_seat[1 - seat]["scores"][:, seat] for seat in match.scoring_seats])
        ),
        "mean_steps": float(np.mean([first["steps"], second["steps"]])),
        **_ending_shares(match, np.concatenate(by_seat, dtype=first.dtype)),
        "seats": [seat for seat in range(2) for _ in first],
        "outcomes": results.ravel().tolist(),
        "scores": [*first["scores"][:, 0].tolist(), *second["scores"][:, 1].tolist()],
        "rival_scores": [*first["scores"][:, 1].tolist(), *second["scores"][:, 0].tolist()],
    }


def summarise(game: Game, finals: np.ndarray) -> dict[str, Any]:
    scores = finals["score"]
    return {
        "mean_score": float(scores.mean()),
        "margin_95": margin_95(scores),
        "median_score": float(np.median(scores)),
        "max_score": int(scores.max()),
        "mean_steps": float(finals["steps"].mean()),
        "win_rate": float(finals["won"].mean()),
        **_ending_shares(game, finals),
        "scores": scores.tolist(),
    }


def _ending_shares(game: Game, finals: np.ndarray) -> dict[str, Any]:
    endings, summary = ending_infos(game, finals), {}
    for name in endings[0]:
        values, counts = np.unique([ending[name] for ending in endings], return_counts=True)
        summary[f"{name}_shares"] = dict(zip(map(str, values), (counts / len(finals)).tolist(), strict=True))
    return summary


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
