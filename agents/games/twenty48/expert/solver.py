"""Works out each endgame position's risk of failure, from the last layer back to the first.

Making a goal leads into the next goal's endgame, and takes on that endgame's risk. If making a goal counted
as success, the advice would often reach it on a board that is lost a move later.
"""

from collections.abc import Iterator
from concurrent.futures import Executor
from typing import Any, NamedTuple

import numpy as np

from .....envs.compiling import from_python, rule
from .bitboards import BLOCK, EVERY_CELL, empty_cells, swiped
from .endgames import (
    BESIDE_SMALLEST,
    BLOCKS,
    NO_ADVICE,
    SLACK,
    SMALLEST_BLOCK,
    Numbering,
    layer_count,
    place_of,
)

MOST_RISK = 0.5
"""A position with a higher risk gets no advice, and is left to the search, which may move the blocks."""
# The last layer that an endgame can be entered at, from the one before.
_LAST_OPENING = SLACK // 2 + 2


class _Layer(NamedTuple):
    goal: int
    number: int
    prob_of_four: float
    after_swipe: np.ndarray
    before_swipe: np.ndarray
    after_two: np.ndarray
    after_four: np.ndarray
    advice: np.ndarray
    next_risks: np.ndarray
    """The risks after a swipe, in the next goal's first layers. The last goal has none."""
    next_starts: np.ndarray


@rule
def _average_spawns(board: int, place: int, layer: _Layer, numbering: Numbering, slides: np.ndarray) -> None:
    empty, count = empty_cells(board), 0
    twos = fours = np.float32(0)
    while empty:
        cell = empty & -empty
        twos += layer.after_two[place_of(board | cell, layer.goal, layer.number + 1, numbering)]
        fours += layer.after_four[place_of(board | 2 * cell, layer.goal, layer.number + 2, numbering)]
        empty, count = empty ^ cell, count + 1
    layer.after_swipe[place] = (twos + layer.prob_of_four * (fours - twos)) / max(count, 1)


@rule
def _risk_of_merging(board: int, number: int, layer: _Layer, numbering: Numbering, slides: np.ndarray) -> Any:
    """Return the risk after the goal merges with the smallest block, in layer `number` of the next goal."""
    least, shift = np.float32(1), 4 * SMALLEST_BLOCK
    for after in swiped(board - (BLOCK - layer.goal << shift), slides):
        if after & BLOCKS == BLOCKS - (BLOCK - layer.goal - 1 << shift):
            place = np.int64(place_of(after, layer.goal + 1, number, numbering))
            least = min(least, layer.next_risks[layer.next_starts[number] + place])
    return least


@rule
def _risk_beyond_goal(board: int, layer: _Layer, numbering: Numbering, slides: np.ndarray) -> Any:
    if not len(layer.next_risks):
        return np.float32(0)
    empty, count, risk = empty_cells(board), 0, 0.0
    while empty:
        cell = empty & -empty
        for tile in range(1, 3):
            number = layer.number + tile - (1 << layer.goal - 1)
            probs = layer.prob_of_four if tile == 2 else 1 - layer.prob_of_four
            risk += probs * _risk_of_merging(board | tile * cell, number, layer, numbering, slides)
        empty, count = empty ^ cell, count + 1
    return np.float32(risk / count)


@rule
def _choose_swipe(board: int, place: int, layer: _Layer, numbering: Numbering, slides: np.ndarray) -> None:
    afters, best, least = swiped(board, slides), NO_ADVICE, np.float32(1)
    for swipe in range(len(afters)):
        after = afters[swipe]
        if after != board and after & BLOCKS == BLOCKS:
            made, risk = empty_cells(after ^ layer.goal * EVERY_CELL), np.float32(1)
            if made & BESIDE_SMALLEST:
                risk = _risk_beyond_goal(after, layer, numbering, slides)
            elif not made:
                risk = layer.after_swipe[place_of(after, layer.goal, layer.number, numbering)]
            if risk < least:
                best, least = swipe, risk
    layer.before_swipe[place] = least
    layer.advice[place] = best if least <= MOST_RISK else NO_ADVICE


@rule
def _visit_each(
    rules: Any, part: int, parts: int, layer: _Layer, numbering: Numbering, slides: np.ndarray
) -> None:
    upper, lower = numbering.upper, numbering.lower
    for upper_layer in range(layer.number + 1):
        lower_layer = layer.number - upper_layer
        uppers, lowers = upper.counts[layer.goal, upper_layer], lower.counts[layer.goal, lower_layer]
        for rank in range(uppers * part // parts, uppers * (part + 1) // parts):
            top = BLOCKS | upper.boards[upper.firsts[upper_layer] + rank]
            start = numbering.starts[layer.goal, layer.number, upper_layer] + rank * lowers
            for index in range(lowers):
                board = top | lower.boards[lower.firsts[lower_layer] + index]
                rules.visit(board, start + index, layer, numbering, slides)


_PASSES = [from_python(_visit_each, {"visit": visit}) for visit in (_average_spawns, _choose_swipe)]


def solve(
    goals: range, numbering: Numbering, slides: np.ndarray, prob_of_four: float, pool: Executor, threads: int
) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Yield the goal, risks and advice of each layer, from the last back. The arrays are reused."""
    openings: list[np.ndarray] = [np.empty(0, np.float32)]
    for goal in reversed(goals):
        sizes = numbering.starts[goal, :, -1]
        after_swipe, risks, after_two, after_four = np.ones((4, sizes.max()), np.float32)
        advice = np.zeros(sizes.max(), np.uint8)
        next_goal = np.concatenate(openings), np.cumsum([0, *map(len, openings)])
        openings = []
        for number in reversed(range(layer_count(goal))):
            risks, after_two, after_four = after_four, risks, after_two
            layer = _Layer(
                goal, number, prob_of_four, after_swipe, risks, after_two, after_four, advice, *next_goal
            )
            for visit_each in _PASSES:
                visit_each(0, 1, layer._replace(number=-1), numbering, slides)  # Compiles for the threads.
                parts = [
                    pool.submit(visit_each, n, threads, layer, numbering, slides) for n in range(threads)
                ]
                for part in parts:
                    part.result()
            if number <= _LAST_OPENING:
                openings.insert(0, after_swipe[: sizes[number]].copy())
            yield goal, risks[: sizes[number]], advice[: sizes[number]]
