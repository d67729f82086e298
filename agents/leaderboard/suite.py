"""`evaluate_suite`: a user's agents on every game of the suite, beside the leaderboard's."""

import glob
import os
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast

from ...envs import checks
from ...envs.adapters.observations import OBSERVATION_OPTIONS
from ...envs.registry import find_spec, make_game, short_name
from ...envs.state.game_options import all_options
from ..comparison.curves import read_curves
from ..comparison.entries import Entry, Result, Task, checked_result, read_result
from ..comparison.report import PlottedDict, plot_path
from ..comparison.statistics import is_scripted
from ..evaluation.protocol import evaluate
from ..loading import name_of
from ..results import SuiteResult
from ..seeds import MAX_EPISODES
from ..training.runs import CONFIG_FILE, Progress, Run, runs_in
from .report import describe_suite, game_of, plot_suite, suite_statistics
from .stored import Store
from .tables import BUDGETS, EPISODES, PHYSICS, REFERENCES, SLOW_EPISODES, SUITE, TABLES, TRAINING_SEEDS

_OPTIONS = (*OBSERVATION_OPTIONS, "batch_size", "wrappers", "depth", "seconds", "ray")
# A learner stops at the end of the update in which its budget runs out.
_OVERSHOOT = 1.05


def evaluate_suite(
    agents: Any,
    table: str | None = None,
    *,
    episodes: int = EPISODES,
    physics: bool = False,
    curves: Mapping[str, Any] | None = None,
    score_key: str | None = None,
    out: str | os.PathLike[str] | None = None,
    force: bool = False,
    **options: Any,
) -> SuiteResult:
    """Evaluate agents on 2048, Words, the Black To White grid and Bubble Shooter, by the protocol.

    Args:
        agents: One agent, or a dict from labels to agents. An agent is whatever `load` takes; a path with
            `{game}` in it, and perhaps `{seed}`; or a dict from each game's name to its agent. A list has
            one for each training seed. A result from `evaluate`, or its file, can stand for an agent.
        table: The leaderboard's table to compare with: `"1M"`, `"10M"` or `"pixels"`. By default, only
            `random`, `rule` and `expert` stand beside your agents.
        episodes: How many episodes each run plays of each game. On physics, it plays at most 100.
        physics: Whether to add Black To White on physics, which the interquartile mean leaves out.
        curves: A dict from labels to learning curves, as `compare` takes them. They are given for each game
            as the agents are. A run's folder has its own curve.
        score_key: The column or TensorBoard tag that has the curves' scores, where that is not clear.
        out: A `.png`, `.pdf` or `.svg` file to write the figure to.
        force: Whether to replace `out` if it exists.
        **options: For `evaluate`: `obs_type` with the options that go with it, `batch_size`, `wrappers`,
            `depth`, `seconds` and `ray`.

    Returns:
        Each agent's mean on each game, and its interquartile mean. It prints as one table.
    """
    path, games = plot_path(out, force), [*SUITE, *[PHYSICS] * physics]
    checks.whole_number("episodes", episodes, 1, MAX_EPISODES)
    for name in options:
        checks.one_of("each option of the suite", name, _OPTIONS)
    rows = TABLES["1M" if table is None else checks.one_of("table", table, BUDGETS)]
    rows = [row for row in rows if row.game in games and (table or row.label in REFERENCES)]
    labelled = _labelled(agents)
    if taken := labelled.keys() & {row.label for row in rows}:
        raise ValueError(f"the table has its own {min(taken)!r}: give your agent another label")
    # Every file is found and read before any episode is played.
    sources = {
        (label, game): [_read_if_result(each, game) for each in _for_game(agent, game)]
        for label, agent in labelled.items()
        for game in games
    }
    drawn = {
        (checks.one_of("each label of curves", label, labelled), game): [*_curves(own, game, score_key)]
        for label, own in (curves or {}).items()
        for game in games
    }
    entries = []
    for (label, game), runs in sources.items():
        count = min(episodes, SLOW_EPISODES) if game == PHYSICS else episodes
        results = [run if isinstance(run, Mapping) else _evaluated(game, run, count, options) for run in runs]
        histories = [Run.open(Path(run)).history for run in runs if _is_run(run)]
        entries.append(Entry(label, Task.of(results[0]), results, drawn.get((label, game), histories)))
    own = {
        "table": table,
        "departures": {
            label: ways for label in labelled if (ways := _departures(_entries_of(label, entries), table))
        },
        "results": {
            label: {game_of(entry.task): entry.results for entry in _entries_of(label, entries)}
            for label in labelled
        },
    }
    entries += Store().entries(rows)
    result = PlottedDict(suite_statistics(entries) | own, describe_suite, partial(plot_suite, entries))
    return cast(SuiteResult, result.plotted_in(path))


def _entries_of(label: str, entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.label == label]


def _labelled(agents: Any) -> dict[str, Any]:
    if not isinstance(agents, Mapping) or agents.keys() >= {*SUITE}:
        return {"agent" if isinstance(agents, Mapping | list | tuple) else name_of(agents): agents}
    if not agents:
        raise ValueError("there is no agent to evaluate")
    return {str(label): agent for label, agent in agents.items()}


def _for_game(given: Any, game: str) -> list[Any]:
    """Find what a user gave for one game, with an item for each training seed."""
    if isinstance(given, list | tuple) and given:
        return [each for part in given for each in _for_game(part, game)]
    if isinstance(given, Mapping) and "scores" not in given:
        by_game = {short_name(find_spec(name).id): own for name, own in given.items()}
        if game not in by_game:
            raise ValueError(f"nothing is given for {game}, only for {', '.join(by_game) or 'no game'}")
        return _for_game(by_game[game], game)
    if not isinstance(given, str | os.PathLike):
        return [given]
    if (text := os.fspath(given).replace("{game}", game)) == os.fspath(given) and "{seed}" not in text:
        return runs if (runs := runs_in(Path(text))) != [Path(text)] else [given]
    paths = sorted(glob.glob(glob.escape(text).replace("{seed}", "[0-9]*")))  # noqa: PTH207
    if not paths:
        raise ValueError(f"there is no {text}")
    return [run for path in paths for run in runs_in(Path(path))]


def _curves(given: Any, game: str, score_key: str | None) -> Iterator[list[Progress]]:
    """One file may have every game's curves, if it names their games."""
    is_shared = isinstance(given, str | os.PathLike) and "{game}" not in os.fspath(given)
    for path in _for_game(given, game):
        for curve in read_curves(Path(path), score_key):
            if is_shared and not curve.game:
                raise ValueError(f"which game is {path} of? Put {{game}} in the path, or a column named game")
            if not curve.game or find_spec(curve.game).id == find_spec(game).id:
                yield curve.points
            elif not is_shared:
                raise ValueError(f"{path} has a curve of {curve.game}, not of {game}")


def _is_run(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source, CONFIG_FILE).is_file()


def _read_if_result(source: Any, game: str) -> Any:
    if isinstance(source, Mapping):
        result = checked_result(source, f"the dict for {game}")
    elif isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".json":
        result = read_result(Path(source))
    else:
        return source
    if Task.of(result) != Task.usual(game) or result["seed"] != 0:
        raise ValueError(
            f"the result of {result['agent']} is not of {game} with its default options and time limit, on "
            "the episodes of seed 0"
        )
    return result


def _evaluated(game: str, agent: Any, episodes: int, options: Mapping[str, Any]) -> Result:
    """A run may have trained with other options, such as a later first level, so name the game's own."""
    return evaluate(game, agent, episodes, **all_options(make_game(game)), **options)


def _departures(entries: Sequence[Entry], table: str | None) -> list[str]:
    results, ways = [result for entry in entries for result in entry.results], []
    runs = min(len(entry.results) for entry in entries)
    if runs < len(TRAINING_SEEDS) and not all(map(is_scripted, entries)):
        ways.append(f"it has {runs} of the {len(TRAINING_SEEDS)} training seeds that a learner needs")
    if (episodes := min(len(result["scores"]) for result in results)) < SLOW_EPISODES:
        ways.append(f"it played {episodes} of at least {SLOW_EPISODES} episodes")
    trainings = [result["training"] for result in results if "training" in result]
    if (
        table
        and (steps := max((each["steps"] for each in trainings), default=0)) > _OVERSHOOT * BUDGETS[table]
    ):
        ways.append(f"it trained for {steps:,} steps, and the budget is {BUDGETS[table]:,}")
    if table and any("init" in each["settings"] for each in trainings):
        ways.append("it began from trained weights")
    if table == "pixels" and any(each.get("observation", {}).get("obs_type") != "pixels" for each in results):
        ways.append("it was not given pixels")
    return ways
