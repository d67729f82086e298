"""What the expert's network is told about an afterstate. A game's profile can give features of its own."""

from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ..envs.compiling import rule
from ..envs.game import Game
from ..envs.state.records import Record

_MOST_FACTS = 2**17


@rule
def _no_baseline(state: Record) -> float:
    return 0.0


@rule
def _never(state: Record) -> bool:
    return False


@rule
def _plain_points(points: int) -> float:
    return points


class Features(NamedTuple):
    """Describes an afterstate as a short list of the facts that hold in it, out of many that could.

    Attributes:
        describe: The rule `describe(afterstate, tables, layout, found)`. It writes the number of each fact
            into `found`, and returns how many it wrote. A fact may be written more than once.
        size: How many facts there are. Give the commonest facts the lowest numbers.
        most: The most numbers that `describe` can write.
        layout: Any array of integers that `describe` needs.
        baseline: The rule `baseline(afterstate)`, which returns points that are added to the network's value.
        is_goal: The rule `is_goal(afterstate)`. Values count the points up to the next goal, such as the end
            of a level, so nothing after a goal is learnt or searched.
        is_timeout: The rule `is_timeout(state)`, for an episode that a limit has ended which no fact shows.
            Learning treats that episode as cut short, and not as lost.
        reward: The rule `reward(points)`, which returns what a move that scores those points is worth.
    """

    describe: Callable[..., int]
    size: int
    most: int
    layout: np.ndarray = np.zeros((0, 0), np.int64)
    baseline: Callable[..., float] = _no_baseline
    is_goal: Callable[..., bool] = _never
    is_timeout: Callable[..., bool] = _never
    reward: Callable[..., float] = _plain_points


def number_facts(*sizes: int) -> tuple[list[int], int]:
    """Number several families of facts in turn.

    Args:
        *sizes: How many facts each family has.

    Returns:
        The number of each family's first fact, and the total.
    """
    *firsts, total = accumulate(sizes, initial=0)
    return firsts, total


@rule
def _describe_pairs(state: Record, tables: Record, layout: np.ndarray, found: np.ndarray) -> int:
    """A row of `layout` has a family's first and last facts, a cell and its weight, and another entry."""
    cells = len(state.cells)
    for family in range(len(layout)):
        first, last, one, weight, other = layout[family]
        second = state.cells[other] if other < cells else state.extras[other - cells]
        found[family] = min(first + state.cells[one] * weight + second, last) % _MOST_FACTS
    return len(layout)


def neighbouring_pairs(game: Game) -> Features:
    """Make features that suit any game: each entry's value, and the two values of each pair of neighbours.

    Args:
        game: The game.

    Returns:
        The features.
    """
    counts, cells = game.value_counts.tolist(), np.arange(game.cell_count).reshape(game.board_shape)
    families = [(0, 0, entry) for entry in range(len(counts))]
    for axis in range(cells.ndim):
        along = np.moveaxis(cells, axis, 0)
        pairs = zip(along[:-1].flat, along[1:].flat, strict=True)
        families += [(one, game.cell_values, other) for one, other in pairs]
    sizes = [counts[other] * max(weight, 1) for _, weight, other in families]
    firsts, size = number_facts(*sizes)
    layout = np.column_stack([firsts, np.add(firsts, sizes) - 1, np.array(families)]).astype(np.int64)
    return Features(_describe_pairs, min(size, _MOST_FACTS), len(families), layout)
