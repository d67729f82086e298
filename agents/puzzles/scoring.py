"""`evaluate_puzzles`: any agent's moves on a puzzle file."""

import hashlib
import os
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import numpy as np

from ...envs import checks
from ...envs.game import NO_MOVE
from ...envs.planning.simulator import Simulator
from ...envs.prompts import prompts_of
from ...envs.system.progress import progress_bar
from ..actor import act_of
from ..agent import Agent, Turn, observe, read_answer
from ..chat.transcripts import Transcript, transcribing
from ..evaluation.summaries import wilson_interval
from ..loading import AgentSource, Request, load_agent, name_of, require_observation
from ..results import BriefDict, listed, token_facts
from .files import PuzzleSet, read_puzzles
from .rewards import scaled_value

_DIFFICULTIES = ("easy", "medium", "hard")
_AT_ONCE = 256


def _observations(agent: Agent, puzzles: PuzzleSet, rows: np.ndarray, keys: np.ndarray) -> Any:
    obs_type, cells = agent.observer.options["obs_type"], puzzles.obs[rows]
    if obs_type == "text":  # The file's own prompts, which a user may have reworded.
        return [puzzles.rows[row]["prompt"] for row in rows]
    if obs_type == "vision":
        return prompts_of(Simulator(puzzles.game, obs_type=obs_type), cells)
    simulator = Simulator(puzzles.game)
    states = simulator.open_observations(cells, keys)
    return observe(agent, cells.astype(simulator.observer.space().dtype), states, np.zeros(len(rows)))


def _moves(agent: Agent, puzzles: PuzzleSet, transcript: Transcript | None) -> np.ndarray:
    count, moves, size = len(puzzles.rows), [], min(agent.batch_size, _AT_ONCE)
    with progress_bar() as bar:
        task = bar.add_task("evaluating", total=count, note="")
        for rows in np.split(np.arange(count), range(size, count, size)):
            keys, recurrent = (
                agent.new_keys(len(rows)),
                np.zeros((len(rows), agent.recurrent_size), np.float32),
            )
            turn = Turn(_observations(agent, puzzles, rows, keys), puzzles.masks[rows], keys, rows, recurrent)
            answer = (
                transcript.ask(range(count), agent, turn, 0, 0 * rows) if transcript else act_of(agent)(turn)
            )
            moves.append(read_answer(agent, answer, len(rows)))
            bar.advance(task, len(rows))
    return np.concatenate(moves)


def _describe(result: Mapping[str, Any]) -> str:
    facts = {
        "best moves": "{:.1%} ({:.1%} to {:.1%}, 95%)".format(result["best_share"], *result["best_share_95"]),
        "by chance": f"{result['chance_share']:.1%}, with a random legal move",
        "by difficulty": ", ".join(f"{name}: {share:.1%}" for name, share in result["best_shares"].items()),
        "legal": f"{result['legal_share']:.1%} of the replies",
        "readable": f"{result['readable_share']:.1%} of the replies",
        "value reward": f"{result['mean_value_reward']:.3f}, from -1 to 1",
    }
    heading = (
        f"{result['agent']} on {result['count']:,} puzzles of {result['game']}, judged by {result['judge']}"
    )
    return listed(heading, facts | token_facts(result))


def evaluate_puzzles(
    puzzles: str | os.PathLike[str],
    agent: AgentSource,
    seed: int = 0,
    *,
    obs_type: str | None = None,
    depth: int | None = None,
    seconds: float | None = None,
    transcripts: str | os.PathLike[str] | None = None,
) -> dict[str, Any]:
    """Ask an agent for one move in each puzzle of a file, and report how often it is the best.

    Args:
        puzzles: A file from `make_puzzles`.
        agent: Whatever `evaluate` takes, such as a `ChatModel`.
        seed: The seed of the agent's own random choices.
        obs_type: What a function of your own is given. With `"text"`, it is the file's prompts.
        depth: How many moves a searching agent looks ahead.
        seconds: How long a searching agent may take for a move, in place of a fixed depth.
        transcripts: As for `evaluate`.

    Returns:
        A dict that prints as a summary. It has `best_share` with its interval `best_share_95`, `chance_share`
        for a random legal move, `best_shares` by difficulty, `legal_share`, `readable_share`,
        `mean_value_reward`, and each puzzle's move in `moves`.
    """
    read = read_puzzles(puzzles)
    rows, observation = read.rows, {"obs_type": obs_type} if obs_type else {}
    loaded = load_agent(agent, Request(rows[0]["game"], read.game.options, observation, depth, seconds, []))
    require_observation(observation, loaded)
    loaded.seed(checks.whole_number("seed", seed, 0))
    digest = hashlib.sha256(read.obs.astype("<i8").tobytes()).hexdigest()[:8]
    terms = {
        "game": rows[0]["game"],
        "agent": name_of(agent),
        "options": read.game.options,
        "puzzles": digest,
    }
    with transcribing(transcripts, [loaded], terms, len(rows)) as transcript:
        actions = _moves(loaded, read, transcript)
    moves = [None if action == NO_MOVE else read.game.action_names[action] for action in actions.tolist()]
    is_best = np.array([move == row["answer"] for move, row in zip(moves, rows, strict=True)])
    difficulties = np.array([row["difficulty"] for row in rows])
    result = {
        **terms,
        **loaded.search_limits(),
        "observation": loaded.observer.options,
        "version": version("swipegym"),
        "judge": rows[0]["judge"],
        "count": len(rows),
        "best_share": float(is_best.mean()),
        "best_share_95": wilson_interval(float(is_best.mean()), len(rows)),
        "chance_share": float((1 / read.masks.sum(axis=1)).mean()),
        "best_shares": {
            name: float(is_best[difficulties == name].mean())
            for name in _DIFFICULTIES
            if name in difficulties
        },
        "legal_share": float((read.masks[np.arange(len(rows)), actions] & (actions != NO_MOVE)).mean()),
        "readable_share": float((actions != NO_MOVE).mean()),
        "mean_value_reward": float(
            np.mean([scaled_value(move, row["values"]) for move, row in zip(moves, rows, strict=True)])
        ),
        "moves": moves,
    }
    return BriefDict(result | (transcript.summary() if transcript else {}), _describe)
