"""Works out each endgame position's risk of failure, from the last layer back to the first."""

from collections.abc import Iterator
from concurrent.futures import Executor
from typing import Any, NamedTuple

import numpy as np

from ...envs.compiling import from_python, rule
from .bitboards import EVERY_CELL, empty_cells, swiped
from .endgames import BESIDE_SMALLEST, BLOCKS, NO_ADVICE, Numbering, layer_count, place_of

MOST_RISK = 0.5
"""A position that is worse gets no advice, and is left to the search, which may move the blocks."""


class _Layer(NamedTuple):
    goal: int
    number: int
    odds_of_four: float
    after_swipe: np.ndarray
    before_swipe: np.ndarray
    after_two: np.ndarray
    after_four: np.ndarray
    advice: np.ndarray


@rule
def _average_spawns(board: int, place: int, layer: _Layer, numbering: Numbering, slides: np.ndarray) -> None:
    empty, count = empty_cells(board), 0
    twos = fours = np.float32(0)
    while empty:
        cell = empty & -empty
        twos += layer.after_two[place_of(board | cell, layer.goal, layer.number + 1, numbering)]
        fours += layer.after_four[place_of(board | 2 * cell, layer.goal, layer.number + 2, numbering)]
        empty, count = empty ^ cell, count + 1
    layer.after_swipe[place] = (twos + layer.odds_of_four * (fours - twos)) / max(count, 1)


@rule
def _choose_swipe(board: int, place: int, layer: _Layer, numbering: Numbering, slides: np.ndarray) -> None:
    afters, best, least = swiped(board, slides), NO_ADVICE, np.float32(1)
    for swipe in range(len(afters)):
        after = afters[swipe]
        if after != board and after & BLOCKS == BLOCKS:
            made = empty_cells(after ^ layer.goal * EVERY_CELL)
            risk = np.float32((made & BESIDE_SMALLEST) == 0)
            if not made:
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
    goal: int, numbering: Numbering, slides: np.ndarray, odds_of_four: float, pool: Executor, threads: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The risks and the advice of each layer, from the last. Its arrays are used again for the next."""
    sizes = numbering.starts[goal, :, -1]
    after_swipe, risks, after_two, after_four = np.ones((4, sizes.max()), np.float32)
    advice = np.zeros(sizes.max(), np.uint8)
    for number in reversed(range(layer_count(goal))):
        risks, after_two, after_four = after_four, risks, after_two
        layer = _Layer(goal, number, odds_of_four, after_swipe, risks, after_two, after_four, advice)
        for visit_each in _PASSES:
            visit_each(0, 1, layer._replace(number=-1), numbering, slides)  # Compiles before threads need it.
            parts = [pool.submit(visit_each, n, threads, layer, numbering, slides) for n in range(threads)]
            for part in parts:
                part.result()
        yield risks[: sizes[number]], advice[: sizes[number]]
