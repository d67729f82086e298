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
from ...envs.compiling.intrinsics import hash_bytes
from ...envs.state.records import Record, record_type
from .searcher import Searcher

# What the search remembers at each level. Numba cannot cache a recursive function.
_FRAME = record_type(
    [
        *((name, "i8") for name in ("action", "outcome")),
        *((name, "f8") for name in ("best", "value", "weight", "probs", "floor")),
    ]
)
_CHOOSING = -1
_FEW_ACTIONS = 16
# Python cannot interrupt compiled code, so a search returns after this many loops, and is resumed.
_TURNS_AT_A_TIME = 200_000
_CURSOR = record_type([(name, "i8") for name in ("root", "level", "depth", "turns_left")])
_NOT_BEGUN = -1


class SearchRules(Protocol):
    """What the search's `rules` holds: two of the game's `KernelRules`, and five of its own."""

    act: Callable[..., int]
    conclude: Callable[..., None]
    play: Callable[..., float]
    """(rules, state, tables, action): make a state into an action's afterstate, and return the reward."""
    branch: Callable[..., tuple[float, int]]
    """(rules, state, tables, model, level, index): make an afterstate into its outcome number `index`.
    Returns that outcome's weight, or 0 when there are no more, and its points."""
    heuristic: Callable[..., float]
    """(rules, state, tables, model): the value of an afterstate at the search's edge."""
    verdict: Callable[..., int]
    """(state): a finished match's outcome, as 1, 0 or -1 for the player who made the last move."""
    next_sign: float


@rule
def _play(rules: SearchRules, state: Record, tables: Record, action: int) -> int:
    points = rules.act(state, tables, action, None)
    state.score += points
    return points


@rule
def _solo_verdict(state: Record) -> int:
    return 0 if state.won else -1


@rule
def _match_verdict(state: Record) -> int:
    return state.outcome if state.turn else -state.outcome


@rule
def first_like(state: Record, points: float, action: int, keys: np.ndarray) -> int:
    """Return the first action that led to this afterstate, as many aims land in one cell.

    `keys` has a place for each action, and 0 for each illegal one. It is not worth using with few actions.
    """
    if len(state.legal) <= _FEW_ACTIONS:
        return action
    keys[action] = key = (hash_bytes(state) + np.int64(points)) * 2 + 1
    if action and keys[action - 1] == key:
        return action - 1
    first = 0
    while keys[first] != key:
        first += 1
    return first


@rule
def _enter(
    rules: SearchRules,
    tables: Record,
    model: Any,
    margin: float,
    nodes: np.ndarray,
    frame: Record,
    keys: np.ndarray,
    probs: float,
) -> int:
    """Begin on the state `nodes[0]`. Returns 1 if only one action is within the margin, and else more."""
    frame.action, frame.outcome, frame.best, frame.probs, frame.floor = -1, _CHOOSING, -np.inf, probs, -np.inf
    if margin == np.inf:
        return len(nodes[0].legal)
    best = second = -np.inf
    for action in range(len(nodes[0].legal)):
        keys[action] = 0
        if nodes[0].legal[action]:
            nodes[1] = nodes[0]
            points = rules.play(rules, nodes[1], tables, action)
            if first_like(nodes[1], points, action, keys) == action:
                value = points + rules.heuristic(rules, nodes[1], tables, model)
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
    tried: Any,
    values: np.ndarray,
    cursor: Record,
) -> bool:
    """Search one root, and return whether it is finished.

    For each level, `nodes` has a state and an afterstate, and `tried` has each action's key and value.
    """
    keys, worths = tried
    _, min_prob, margin, loss, _ = limits
    level, depth = cursor.level, cursor.depth
    for turns_left in range(cursor.turns_left, 0, -1):
        frame, state, after = frames[level], nodes[level, 0], nodes[level, 1]
        if frame.outcome == _CHOOSING:
            if frame.action >= 0 and state.legal[frame.action]:
                frame.best = max(frame.best, frame.value)
                worths[level, frame.action] = frame.value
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
                points = rules.play(rules, after, tables, frame.action)
                after.steps += 1
                first = first_like(after, points, frame.action, keys[level])
                if first < frame.action:
                    frame.value = worths[level, first]
                    continue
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
            else:
                keys[level, frame.action] = 0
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
                    rules,
                    tables,
                    model,
                    np.inf if at_edge else margin,
                    nodes[level],
                    frames[level],
                    keys[level],
                    probs,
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
    tried: Any,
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
                rules,
                tables[0],
                model,
                margin if depth > 1 else np.inf,
                nodes[0],
                frames[0],
                tried[0][0],
                1.0,
            )
            cursor.level, cursor.depth = 0, 1 if choices == 1 else depth
        if not _search(rules, tables[0], model, limits, nodes, frames, tried, values[cursor.root], cursor):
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

    def own_rules(self) -> dict[str, Any]:
        """Return the rules `branch` and `heuristic` by name, with any others that those two call."""
        raise NotImplementedError

    @cached_property
    def _kernel(self) -> Callable[..., bool]:
        return engine_for(self.planned).bind(
            _search_each,
            verdict=_match_verdict if self.zero_sum else _solo_verdict,
            next_sign=-self.discount if self.zero_sum else self.discount,
            **{"play": _play} | self.own_rules(),
        )

    def model(self) -> Any:
        """Make what `branch` and `heuristic` read. Each thread gets its own."""
        raise NotImplementedError

    def _values(self, roots: np.ndarray, depth: int, every: bool = False) -> np.ndarray:
        values = np.full(roots["legal"].shape, -np.inf)
        nodes, frames = np.zeros((depth + 1, 2), roots.dtype), np.zeros(depth + 1, _FRAME)
        shape = (depth + 1, len(self.planned.action_names))
        tried = np.zeros(shape, np.int64), np.zeros(shape)
        turns = max(_TURNS_AT_A_TIME // self.cost, 2)
        limits = (depth, float(self.min_prob), float(self.margin), float(self.loss), turns)
        model, cursors = self.model(), np.array([(0, _NOT_BEGUN, 0, 0)], _CURSOR)
        while not self._kernel(
            roots, self.planned.tables, model, limits, nodes, frames, tried, values, cursors
        ):
            if self._abandoned:
                raise CancelledError
        if every and depth > 1 and self.margin < np.inf:
            # A pruned move keeps the heuristic's value, but stays below the move that is played.
            unsearched = np.minimum(self._values(roots, 1), values.max(1, keepdims=True) - 1)
            return np.where(values == -np.inf, unsearched, values)
        return values
