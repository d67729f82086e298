"""`make_puzzles`: positions in which a judge finds one move clearly best."""

import json
import math
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ...envs import checks
from ...envs.game import Game
from ...envs.planning.simulator import Simulator
from ...envs.prompts import prompts_of
from ...envs.registry import find_spec
from ...envs.system.files import check_new_file
from ...envs.system.progress import progress_bar
from ..agent import Agent
from ..exact.table import Table
from ..loading import OURS, AgentSource, Request, load_agent, name_of
from ..profiles import profile_of
from .files import MAX_PUZZLES, VERSION, Puzzle, write_puzzles
from .positions import SPLITS, positions

_BATCHES_A_ROUND = 4
_CLEAR_QUANTILE = 0.6
# Equal values can differ by the order in which their sums were rounded.
_TIE = 1e-6
# How far an answer's share may exceed an even one: at first, and once other answers have run short.
_EVEN, _LEAST_EVEN, _PATIENCE = 1.1, 2.0, 8


def _strongest(request: Request, game: Game) -> tuple[Agent, str]:
    """A one-player expert knows nothing of an opponent, and a board may have no expert."""
    if game.players == 1:
        try:
            name = "optimal" if Table.cached(game) else "expert"
            return load_agent(OURS + name, request), name
        except ValueError:
            pass
    return load_agent(OURS + "search", request), "search"


def _leads(values: np.ndarray) -> np.ndarray:
    """Return how far each row's best value is above its second."""
    second, best = np.sort(values, axis=1)[:, -2:].T
    return np.where(best - second > _TIE * np.abs(best), best - second, 0)


def _clear_positions(judge: Agent, batches: Iterator[np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield rounds of observations and their values. The first round sets the lead that is clear."""
    least_lead = None
    while True:
        obs = np.concatenate([*islice(batches, _BATCHES_A_ROUND)])
        values = judge.action_values(obs) if len(obs) else np.zeros((0, len(judge.game.action_names)))
        if least_lead is None and (leads := _leads(values)).any():
            least_lead = np.quantile(leads[leads > 0], _CLEAR_QUANTILE)
        obs, values = (each[_leads(values) >= (least_lead or np.inf)] for each in (obs, values))
        if len(obs):  # A judge that samples chance can be lucky, so it must say the same with other samples.
            again = judge.action_values(obs)
            agrees = (again.argmax(axis=1) == values.argmax(axis=1)) & (
                _leads(again) >= (least_lead or 0) / 2
            )
            obs, values = obs[agrees], (values[agrees] + again[agrees]) / 2
        yield obs, values


def _balanced(
    simulator: Simulator,
    rounds: Iterator[tuple[np.ndarray, np.ndarray]],
    count: int,
    rng: np.random.Generator,
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield `count` observations with their values, each turned at random, and with answers that are even."""
    symmetries, actions = simulator.symmetries, len(simulator.game.action_names)
    totals, most, empty_rounds = np.zeros(actions, int), _EVEN, 0
    for obs, values in rounds:
        before = totals.sum()
        if len(obs):
            turns = rng.integers(len(symmetries), size=len(obs))
            obs, values = symmetries.observations(obs, turns), symmetries.masks(values, turns)
        for row, answer in enumerate(values.argmax(axis=1).tolist()):
            if totals[answer] < math.ceil(most * count / actions):
                totals[answer] += 1
                yield obs[row], values[row]
                if totals.sum() == count:
                    return
        empty_rounds = 0 if totals.sum() > before else empty_rounds + 1
        if empty_rounds >= _PATIENCE and most < _LEAST_EVEN:
            most, empty_rounds = min(most * 1.2, _LEAST_EVEN), 0
        elif empty_rounds >= 10 * _PATIENCE:
            raise ValueError(
                f"only {totals.sum():,} clear puzzles with even answers were found: ask for fewer"
            )


def _difficulties(request: Request, game: Game, obs: np.ndarray, answers: np.ndarray, seed: int) -> list[str]:
    plan, rows = profile_of(game).search_plan(), np.arange(len(obs))
    search = load_agent(OURS + "search", request._replace(depth=min(plan.depth if plan else 2, 2)))
    search.seed(seed)
    points, searched = load_agent(OURS + "greedy", request).action_values(obs), search.action_values(obs)
    own_points = points[rows, answers][:, None]
    scores_most = (own_points >= points).all(axis=1) & ((own_points > points) & (points > -np.inf)).any(
        axis=1
    )
    is_found = (searched.argmax(axis=1) == answers) & (_leads(searched) > 0)
    return np.where(scores_most, "easy", np.where(is_found, "medium", "hard")).tolist()


def make_puzzles(
    env_id: str,
    count: int = 1000,
    split: str = "train",
    seed: int = 0,
    *,
    out: str | os.PathLike[str] | None = None,
    force: bool = False,
    judge: AgentSource | None = None,
    **options: Any,
) -> list[Puzzle]:
    """Make single-move tasks for language models, in each of which one move is clearly best.

    Args:
        env_id: The id or short name of a game with discrete actions.
        count: How many puzzles to make, up to 1,000,000.
        split: `"train"` or `"test"`. The two share no position, even up to symmetry, whatever their seeds.
        seed: Which set of puzzles to make.
        out: A JSON Lines file to write them to.
        force: Whether to replace that file if it exists.
        judge: An agent with action values. The default is `optimal` on a board that has been solved, or else
            `expert`. It is `search` in a match, and where there is no expert.
        **options: The game's options.

    Returns:
        The puzzles, in random order.
    """
    count, split = checks.whole_number("count", count, 1, MAX_PUZZLES), checks.one_of("split", split, SPLITS)
    rng = np.random.default_rng([checks.whole_number("seed", seed, 0), SPLITS.index(split)])
    if out is not None:
        check_new_file(Path(out), force)
    writer = Simulator(env_id := find_spec(env_id).id, obs_type="text", **options)
    game, request = writer.game, Request(env_id, writer.game.options, {}, wrappers=[])
    judging, name = (
        _strongest(request, game) if judge is None else (load_agent(judge, request), name_of(judge))
    )
    judging.require_values(f"{name} cannot judge")
    player = (
        load_agent(OURS + name, request._replace(depth=1))
        if judge is None and judging.search_limits()
        else judging
    )
    for agent in (judging, player):
        agent.seed(int(rng.integers(2**62)))
    simulator, chosen = Simulator(game, int(rng.integers(2**62))), []
    rounds = _clear_positions(judging, positions(simulator, player, split, rng))
    with progress_bar() as bar:
        task = bar.add_task("judging", total=count, note="")
        for puzzle in _balanced(simulator, rounds, count, rng):
            chosen.append(puzzle)
            bar.advance(task)
    order = rng.permutation(count)
    obs, values = (np.array(each)[order] for each in zip(*chosen, strict=True))
    shared = {"game": env_id, "options": json.dumps(game.options), "split": split, "version": VERSION}
    answers, observer = values.argmax(axis=1), writer.observer
    columns = (
        prompts_of(writer, obs),
        answers,
        values.tolist(),
        obs.tolist(),
        _difficulties(request, game, obs, answers, seed),
    )
    rows: Any = [
        {
            "prompt": prompt,
            "completion": observer.reply_for(answer),  # pyright: ignore[reportAttributeAccessIssue]
            "answer": game.action_names[answer],
            "values": {
                move: each if each > -np.inf else None
                for move, each in zip(game.action_names, own, strict=True)
            },
            "observation": cells,
            "judge": name,
            "values_are": judging.values_are,
            "difficulty": difficulty,
            **shared,
        }
        for prompt, answer, own, cells, difficulty in zip(*columns, strict=True)
    ]
    if out is not None:
        write_puzzles(Path(out), rows)
    return rows
