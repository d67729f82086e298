"""`evaluate`: any agent on the benchmark's episodes. docs/evaluation.md states the protocol."""

import hashlib
import os
from contextlib import nullcontext
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from ...envs import checks
from ...envs.batch import Batch
from ...envs.game import Game
from ...envs.registry import players_of
from ...envs.system.progress import progress_bar
from ..actor import Pair, by_seat
from ..agent import Agent
from ..chat.server import ChatModel
from ..chat.transcripts import Transcript, transcribing
from ..custom import CustomAgent
from ..exact.optimal import OptimalAgent, Regrets
from ..exact.table import Table
from ..loading import AgentSource, Request, load_agent, name_of
from ..players import load_players
from ..results import BriefDict, Result, describe_result
from ..seeds import MAX_EPISODES, MODEL_EPISODES, MODEL_MOVES, evaluation_seeds
from ..training.runs import CONFIG_FILE, Run
from ..wrapping import EpisodeEnv, Wrappers, layers_of, wrap
from .cluster import cluster
from .episodes import Episodes, Schedule, Starts, play_here, play_out, play_wrapped
from .judging import Agreement
from .summaries import illegal_shares, summarise, summarise_match


def evaluate(
    env_id: str,
    agent: AgentSource,
    episodes: int | None = None,
    seed: int = 0,
    *,
    versus: AgentSource | None = None,
    judge: AgentSource | None = None,
    starts: ArrayLike | None = None,
    depth: int | None = None,
    seconds: float | None = None,
    wrappers: Wrappers | None = None,
    batch_size: int | None = None,
    ray: str | None = None,
    transcripts: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Result:
    """Play whole episodes with an agent, and report its scores or its win rate.

    The defaults are the leaderboard's protocol.

    Args:
        env_id: The game's id or short name, such as `"swipegym/2048-v0"` or `"2048"`.
        agent: Whatever `load` takes. The simplest is a function `policy(obs, masks)` from a batch of
            observations and their boolean masks to an action for each.
        episodes: How many episodes to play. The default is 1,000, or 20 for a `ChatModel`. In a match, each
            seed is played from both seats.
        seed: Which set of episodes to play. No two sets share an episode.
        versus: The opponent. It turns a one-player game into its two-player game. In a match, the default is
            `"random"`.
        judge: A stronger agent, with action values. The result then says how often the moves agree with its
            choice. One player only.
        starts: A batch of `"cells"` observations. Episode `i` begins from row `i`, and after the last row the
            episodes go round again. One player only.
        depth: How many moves a searching agent looks ahead, where 1 is no search.
        seconds: How long a searching agent may take for a move, in place of a fixed depth.
        wrappers: The Gymnasium wrappers that the agent was trained behind, with the innermost first. Each
            is a class, or a function that wraps an env.
        batch_size: The most episodes that the agent is given at once. The default is 1,000, or 250 for a
            stable-baselines3 model.
        ray: The address of a Ray cluster to play on, or `"auto"`.
        transcripts: A JSON Lines file to save prompts and replies in. A `ChatModel` resumes from it, and by
            default has one in `runs/transcripts`.
        **options: The game's options, `max_episode_steps` (-1 for no limit), and `obs_type` with the options
            that go with it. A run plays with the options that it was trained with, unless they are given. A
            `ChatModel`'s default limit is 200 moves.

    Returns:
        The result, which is what `swipegym evaluate --json` prints.
    """
    is_served = any(isinstance(each, ChatModel) for each in (agent, versus))
    if (is_served or transcripts is not None) and (ray is not None or wrappers):
        raise ValueError("a served model, or transcripts, cannot be used with ray or wrappers")
    if is_served and versus is None and players_of(env_id) == 1:
        options = {"max_episode_steps": MODEL_MOVES} | options
    episodes = (MODEL_EPISODES if is_served else 1000) if episodes is None else episodes
    env_id, agents, max_steps, seats = load_players(env_id, agent, versus, options, depth, seconds, wrappers)
    if isinstance(agents, Pair) and not (judge is None and starts is None):
        raise ValueError("judge and starts are for one-player games")
    agreement = None
    if judge is not None:
        judging = load_agent(judge, Request(env_id, agents.game.options, {}, None, None, wrappers=[]))
        agreement = Agreement(judging, name_of(judge), checks.whole_number("seed", seed, 0))
    names = {"game": env_id, "agent": seats[0], **by_seat(agents)[0].search_limits()}
    if isinstance(agents, Pair):
        names["rival"] = seats[1]
    most = _most_turns(agents, checks.whole_number("episodes", episodes, 1, MAX_EPISODES), max_steps)
    terms = names | {"options": agents.game.options, "seed": checks.whole_number("seed", seed, 0)}
    with (
        transcribing(transcripts, by_seat(agents), terms, most) as transcript,
        nullcontext(play_here) if ray is None else cluster(ray) as schedule,
    ):
        scores = score_agent(
            agents, episodes, seed, max_steps, schedule, batch_size, wrappers, agreement, starts, transcript
        )
    scores |= transcript.summary() if transcript else {}
    return cast(Result, BriefDict(names | _training_of(agent) | scores, describe_result))


def _most_turns(agents: Agent | Pair, episodes: int, max_steps: int | None) -> int | None:
    if isinstance(agents, Pair):
        return (episodes + episodes % 2) * agents.game.options["max_cycles"]
    return max_steps and episodes * max_steps


def score_agent(
    agents: Agent | Pair,
    episodes: int = 1000,
    seed: int = 0,
    max_steps: int | None = None,
    schedule: Schedule = play_here,
    batch_size: int | None = None,
    wrappers: Wrappers | None = None,
    agreement: Agreement | None = None,
    starts: ArrayLike | None = None,
    transcript: Transcript | None = None,
) -> dict[str, Any]:
    """Play each episode to its end, so that short episodes are not favoured, and summarise them.

    A `Pair` plays each seed twice, with the seats swapped, and the result is its first agent's.
    """
    checks.whole_number("episodes", episodes, 1, MAX_EPISODES)
    seatings = (agents, Pair(agents.second, agents.first)) if isinstance(agents, Pair) else (agents,)
    seeds, moves, agent = evaluation_seeds(seed, -(-episodes // len(seatings))), 0, by_seat(agents)[0]
    batch_size = min(each.batch_size for each in by_seat(agents)) if batch_size is None else batch_size
    checks.whole_number("batch_size", batch_size, 1, Agent.largest_batch)
    batch_size = min(batch_size, *(each.largest_batch for each in by_seat(agents)))
    wrapped = {"wrappers": _wrapper_names(agent, wrappers)} if wrappers else {}

    positions = None if starts is None else Starts(_checked_starts(agent.game, starts), seeds[0])

    def show(ended: int, moved: int) -> None:
        nonlocal moves
        moves += moved
        if not bar.disable:
            bar.update(task, advance=ended, note=f"{moves:,} moves")

    def graded(part: Episodes) -> Episodes:
        for grader in filter(None, (regrets, agreement)):
            grader.add(part.moves)
        return part._replace(moves=np.empty(0))

    table = agent.table if isinstance(agent, OptimalAgent) else Table.cached(agent.game)
    regrets = table and Regrets(table)
    play = partial(play_wrapped, wrappers) if wrappers else partial(play_out, transcript=transcript)
    play = partial(play, max_steps=max_steps, keep_moves=bool(regrets or agreement), starts=positions)
    with progress_bar() as bar:
        task = bar.add_task("evaluating", total=len(seeds) * len(seatings), note="")
        played = [
            Episodes.joined(map(graded, schedule(play, each, seeds, batch_size, show))) for each in seatings
        ]
    if isinstance(agents, Pair):
        result = summarise_match(agent.game, *(each.finals for each in played))
    else:
        result = summarise(agent.game, played[0].finals) | illegal_shares(played[0], agent.observer.is_text)
        result |= regrets.summary(played[0].finals, not positions) if regrets else {}
        result |= agreement.summary() if agreement else {}
    return {
        "options": agent.game.options,
        "observation": agent.observer.options,
        **wrapped,
        **({"starts": _name_of_starts(positions.obs)} if positions else {}),
        "max_episode_steps": max_steps,
        "version": version("swipegym"),
        "episodes": len(seeds) * len(seatings),
        "seed": seed,
        **result,
        "seeds": [*seeds] * len(seatings),
    }


def _checked_starts(game: Game, starts: ArrayLike) -> np.ndarray:
    obs = checks.integer_array("starts", starts, (*np.shape(starts)[:1], len(game.value_counts)))
    checks.whole_number("the number of starts", len(obs), 1, MAX_EPISODES)
    Batch(game, len(obs)).reset(0, {"observation": obs})  # This refuses any that cannot be played.
    return obs.astype(np.int16)


def _name_of_starts(obs: np.ndarray) -> str:
    return f"{len(obs)}:{hashlib.sha256(obs.astype('<i2').tobytes()).hexdigest()[:8]}"


def _wrapper_names(agent: Agent, wrappers: Wrappers) -> list[str]:
    """Name the wrappers from the innermost out, and refuse those that one of our own agents cannot take."""
    env, observer = wrap(EpisodeEnv(agent.observer, 0), wrappers), agent.observer
    takes_any_spaces = isinstance(agent, CustomAgent) or hasattr(agent, "model")
    same_spaces = (env.observation_space, env.action_space) == (observer.space(), observer.action_space())
    if not (takes_any_spaces or same_spaces):
        raise ValueError("these wrappers change the env's spaces, and this agent takes only the game's own")
    return [type(layer).__name__ for layer in layers_of(env)][::-1]


def _training_of(source: AgentSource) -> dict[str, Any]:
    if not isinstance(source, str | os.PathLike) or not Path(source, CONFIG_FILE).is_file():
        return {}
    try:
        return {"training": Run.open(Path(source)).summary()}
    except ValueError:  # A run's weights can play without the rest of its folder.
        return {}
