"""The ways of valuing a position at the edge of a search that suit many games.

A heuristic is a rule, `(rules, afterstate, tables, model)`, that returns points. `model` is a `SearchModel`.
"""

from typing import Any, NamedTuple

import numpy as np

from ...envs.compiling import rule
from ...envs.state.records import Record
from ...envs.state.stream import scramble

_ROLLOUT_MOVES = 40


class SearchModel(NamedTuple):
    samples: np.ndarray
    weight: float
    spare: np.ndarray
    """A scratch state."""


@rule
def nothing(rules: Any, state: Record, tables: Record, model: SearchModel) -> float:
    return 0.0


@rule
def empty_cells(rules: Any, state: Record, tables: Record, model: SearchModel) -> float:
    empty = 0
    for cell in range(len(state.cells)):
        empty += state.cells[cell] == 0
    return empty * model.weight


@rule
def _random_action(state: Record, key: np.uint64) -> int:
    legal = 0
    for action in range(len(state.legal)):
        legal += state.legal[action]
    skipped = np.int64((key >> np.uint64(32)) * np.uint64(legal) >> np.uint64(32))
    for action in range(len(state.legal)):
        skipped -= state.legal[action]
        if skipped < 0:
            return action
    return 0


@rule
def rollouts(rules: Any, state: Record, tables: Record, model: SearchModel) -> float:
    """Value an afterstate by the mean points of `weight` random rollouts, which needs no knowledge of the
    game.

    Sibling actions meet the same draws, so that chance does not decide between them.
    """
    total = 0
    for rollout in range(int(model.weight)):
        model.spare[0] = state
        game = model.spare[0]
        game.stream = key = scramble(state.stream + np.uint64(rollout + 1))
        for move in range(_ROLLOUT_MOVES + 1):
            if move:
                key = scramble(key + np.uint64(move))
                game.steps += 1
                game.score += rules.act(game, tables, _random_action(game, key), None)
            game.score += rules.chance(game, tables, None)
            rules.conclude(rules, game, tables)
            if game.ending:
                break
        total += game.score - state.score
    return total / model.weight
