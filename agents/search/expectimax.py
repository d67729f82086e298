"""Expectimax over a game's own compiled rules.

In a match, every value is for the player who made the move, so it changes sign from level to level.
"""

from collections.abc import Callable
from concurrent.futures import CancelledError
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from ...envs.compiling import rule
from ...envs.compiling.engine import engine_for
from ...envs.compiling.intrinsics import same_bytes
from ...envs.state.records import Record, record_type
from .searcher import Searcher

# What the search remembers at each level. Numba cannot cache a recursive function.
_FRAME = record_type(
    [
        *((name, "i8") for name in ("action", "outcome")),
        *((name, "f8") for name in ("best", "value", "weight", "probs", "floor", "points")),
    ]
)
_CHOOSING = -1
# Python cannot interrupt compiled code, so a search returns after this many loops, and is resumed.
_TURNS_AT_A_TIME = 200_000
_CURSOR = record_type([(name, "i8") for name in ("root", "level", "depth", "turns_left")])
_NOT_BEGUN = -1


class SearchRules(Protocol):
    """What the search's `rules` holds: two of the game's `KernelRules`, and four of its own."""

    act: Callable[..., int]
    conclude: Callable[..., None]
    branch: Callable[..., tuple[float, int]]
    """(rules, state, tables, model, level, index): make an afterstate into its outcome number `index`.
    Returns that outcome's weight, or 0 when there are no more, and its points."""
    heuristic: Callable[..., float]
    """(rules, state, tables, model): the value of an afterstate at the search's edge."""
    verdict: Callable[..., int]
    """(state): a finished match's outcome, as 1, 0 or -1 for the player who made the last move."""
    next_sign: float


@rule
def _solo_verdict(state: Record) -> int:
    return 0 if state.won else -1


@rule
def _match_verdict(state: Record) -> int:
    return state.outcome if state.turn else -state.outcome


@rule
def _enter(
    rules: SearchRules,
    tables: Record,
    model: Any,
    margin: float,
    nodes: np.ndarray,
    frame: Record,
    probs: float,
) -> int:
    """Begin on the state `nodes[0]`. Returns 1 if only one action is within the margin, and else more."""
    frame.action, frame.outcome, frame.best, frame.probs, frame.floor = -1, _CHOOSING, -np.inf, probs, -np.inf
    frame.points = np.nan
    if margin == np.inf:
        return len(nodes[0].legal)
    best = second = -np.inf
    for action in range(len(nodes[0].legal)):
        if nodes[0].legal[action]:
            nodes[1] = nodes[0]
            value = rules.act(nodes[1], tables, action, None) + rules.heuristic(
                rules, nodes[1], tables, model
            )
            best, second = max(best, value), max(second, min(best, value))
    frame.floor = best - margin
    return 1 + (second >= frame.floor)


@rule
def _search(
    rules: SearchRules,
    tables: Record,
    model: Any,
    limits: Any,
    nodes: np.ndarray,
    frames: np.ndarray,
    values: np.ndarray,
    cursor: Record,
) -> bool:
    """Search one root, and return whether it is finished. `nodes[level]` is a state and two afterstates."""
    _, min_prob, margin, loss, _ = limits
    level, depth = cursor.level, cursor.depth
    for turns_left in range(cursor.turns_left, 0, -1):
        frame, state, after = frames[level], nodes[level, 0], nodes[level, 1]
        if frame.outcome == _CHOOSING:
            if frame.action >= 0 and state.legal[frame.action]:
                frame.best = max(frame.best, frame.value)
                if level == 0:
                    values[frame.action] = frame.value
            frame.action += 1
            if frame.action == len(state.legal):
                if level == 0:
                    cursor.turns_left = turns_left
                    return True
                level -= 1
                frames[level].value += frames[level].weight * frame.best * rules.next_sign
            elif state.legal[frame.action]:
                nodes[level, 1] = state
                points = rules.act(after, tables, frame.action, None)
                after.score += points
                after.steps += 1
                # Neighbouring actions often do the same, as two aims that land in one cell do.
                if points == frame.points and same_bytes(after, nodes[level, 2]):
                    continue
                nodes[level, 2], frame.points = after, points
                at_edge = level + 1 == depth or frame.probs < min_prob
                frame.value = (
                    points + rules.heuristic(rules, after, tables, model)
                    if at_edge or margin < np.inf
                    else np.inf
                )
                if not at_edge and frame.value >= frame.floor:
                    frame.value, frame.outcome = points, 0
                elif not at_edge:
                    frame.value = -np.inf
            continue

        nodes[level + 1, 0] = after
        outcome = nodes[level + 1, 0]
        weight, points = rules.branch(rules, outcome, tables, model, level, frame.outcome)
        frame.outcome = frame.outcome + 1 if weight else _CHOOSING
        if weight:
            frame.value += weight * points
            outcome.score += points
            rules.conclude(rules, outcome, tables)
            if outcome.ending:
                frame.value += weight * loss * rules.verdict(outcome)
            else:
                frame.weight = weight
                level += 1
                probs = frame.probs * weight
                at_edge = level + 1 == depth or probs < min_prob
                _enter(
                    rules, tables, model, np.inf if at_edge else margin, nodes[level], frames[level], probs
                )
    cursor.level = level
    return False


@rule
def _search_each(
    rules: SearchRules,
    roots: np.ndarray,
    tables: np.ndarray,
    model: Any,
    limits: Any,
    nodes: np.ndarray,
    frames: np.ndarray,
    values: np.ndarray,
    cursors: np.ndarray,
) -> bool:
    """Search the roots, and return whether all are finished. If not, `cursors[0]` says where to resume."""
    cursor, depth, margin = cursors[0], limits[0], limits[2]
    cursor.turns_left = limits[4]
    while cursor.root < len(roots):
        if cursor.level == _NOT_BEGUN:
            nodes[0, 0] = roots[cursor.root]
            choices = _enter(
                rules, tables[0], model, margin if depth > 1 else np.inf, nodes[0], frames[0], 1.0
            )
            cursor.level, cursor.depth = 0, 1 if choices == 1 else depth
        if not _search(rules, tables[0], model, limits, nodes, frames, values[cursor.root], cursor):
            return False
        cursor.root, cursor.level = cursor.root + 1, _NOT_BEGUN
    return True


class Expectimax(Searcher):
    min_prob = 0.0
    """A line that is less likely than this is valued by the heuristic, not searched."""
    margin = np.inf
    """An action whose heuristic value is this far below the best one's is not considered."""
    loss = 0.0
    """What losing costs, and what winning a match is worth."""
    zero_sum = False
    discount: float = 1

    def own_rules(self) -> tuple[Any, Any]:
        """Return the rules `branch` and `heuristic`."""
        raise NotImplementedError

    @cached_property
    def _kernel(self) -> Callable[..., bool]:
        (branch, heuristic), verdict = self.own_rules(), _match_verdict if self.zero_sum else _solo_verdict
        return engine_for(self.profile.twin).bind(
            _search_each,
            branch=branch,
            heuristic=heuristic,
            verdict=verdict,
            next_sign=-self.discount if self.zero_sum else self.discount,
        )

    def model(self) -> Any:
        """Make what `branch` and `heuristic` read. Each thread gets its own."""
        raise NotImplementedError

    def _values(self, roots: np.ndarray, depth: int) -> np.ndarray:
        values = np.full(roots["legal"].shape, -np.inf)
        nodes, frames = np.zeros((depth + 1, 3), roots.dtype), np.zeros(depth + 1, _FRAME)
        turns = max(_TURNS_AT_A_TIME // self.cost, 2)
        limits = (depth, float(self.min_prob), float(self.margin), float(self.loss), turns)
        model, cursors = self.model(), np.array([(0, _NOT_BEGUN, 0, 0)], _CURSOR)
        while not self._kernel(
            roots, self.profile.twin.tables, model, limits, nodes, frames, values, cursors
        ):
            if self._abandoned:
                raise CancelledError
        return values
