"""Plays whole games with an agent."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..envs import checks
from ..envs.batch import Batch
from ..envs.game import PLAYING, Game
from ..envs.parts import ending_infos
from ..envs.replay import Replay
from .agent import Agent

# Env i of a run takes the run's seed + i, and a run's seed is under 2**32.
EVALUATION_SEED = 10**10
MAX_EPISODES = 10**7
_GAMES_AT_ONCE = 1000


def play_out(
    agent: Agent, seed: int, count: int, max_steps: int | None, on_finished: Callable[[int], Any]
) -> np.ndarray:
    """The final states of the games with seeds from `seed`."""

    def new_batch(size: int) -> Batch:
        return Batch(agent.game, size, max_episode_steps=max_steps, when_over="wait")

    agent.seed(seed)
    batch, games = new_batch(count), np.arange(count)
    step = batch.reset(seed)
    finals = batch.get_state()
    while True:
        step = batch.step(agent.choose(step.seen, step.masks.astype(bool)))
        if (over := batch.states["ending"] != PLAYING).any():
            finals[games[over]] = batch.states[over]
            on_finished(int(over.sum()))
            if over.all():
                return finals
            games, running = games[~over], batch.states[~over]
            batch = new_batch(len(games))
            step = batch.set_state(running)


def evaluate(
    agent: Agent,
    episodes: int = 1000,
    seed: int = EVALUATION_SEED,
    max_steps: int | None = None,
    on_finished: Callable[[int], Any] = lambda count: None,
) -> dict[str, Any]:
    """Game i has seed `seed + i`, and each is played to its end, so short games are not favoured."""
    checks.whole_number("episodes", episodes, 1, MAX_EPISODES)
    checks.whole_number("seed", seed, 0)
    parts = [
        play_out(agent, seed + first, min(_GAMES_AT_ONCE, episodes - first), max_steps, on_finished)
        for first in range(0, episodes, _GAMES_AT_ONCE)
    ]
    return {
        "episodes": episodes,
        "seed": seed,
        **summarise(agent.game, np.concatenate(parts, dtype=parts[0].dtype)),
    }


def summarise(game: Game, finals: np.ndarray) -> dict[str, Any]:
    scores, count = finals["score"], len(finals)
    summary = {
        "mean_score": float(scores.mean()),
        "margin_95": float(1.96 * scores.std(ddof=1) / count**0.5) if count > 1 else None,
        "median_score": float(np.median(scores)),
        "max_score": int(scores.max()),
        "mean_steps": float(finals["steps"].mean()),
        "win_rate": float(finals["won"].mean()),
    }
    endings = ending_infos(game, finals)
    for name in endings[0]:
        values, counts = np.unique([ending[name] for ending in endings], return_counts=True)
        summary[f"{name}_shares"] = dict(zip(map(str, values), (counts / count).tolist(), strict=True))
    return summary


def play_one(agent: Agent, seed: int, max_steps: int | None) -> Replay:
    agent.seed(checks.whole_number("seed", seed, 0))
    batch = Batch(agent.game, when_over="refuse")
    step = batch.reset(seed)
    replay = Replay(agent.game, batch.get_state())
    while batch.states["ending"][0] == PLAYING and len(replay.actions) != max_steps:
        action = agent.choose(step.seen, step.masks.astype(bool)).item()
        step = batch.step([action])
        replay.add(action, batch.states)
    return replay
