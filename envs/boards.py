"""The geometry of a board with any number of axes. Cells are numbered in numpy's order."""

import itertools
import math
import re

import numpy as np

from . import checks

Shape = tuple[int, ...]

SHORTEST, LONGEST, MOST_AXES, MOST_CELLS = 2, 6, 4, 81
SWIPES = ("up", "right", "down", "left")
_FURTHER_MOVES = {2: (), 3: ("front", "back"), 4: ("west", "east", "north", "south")}


def checked_shape(shape: object) -> Shape:
    """Check a board's shape, given as a sequence of lengths or as a string such as "3x3"."""
    lengths = shape.tolist() if isinstance(shape, np.ndarray) else shape
    if isinstance(shape, str) and re.fullmatch(r"\s*\d{1,9}(\s*[xX×,]\s*\d{1,9})+\s*", shape):
        lengths = [int(length) for length in re.findall(r"\d+", shape)]
    if not isinstance(lengths, tuple | list) or not 2 <= len(lengths) <= MOST_AXES:
        raise ValueError(
            f"shape must be 2 to {MOST_AXES} lengths, such as (3, 3, 3) or '3x3x3', not {checks.show(shape)}"
        )
    lengths = tuple(checks.whole_number("each length of shape", each, SHORTEST, LONGEST) for each in lengths)
    if (cells := math.prod(lengths)) > MOST_CELLS:
        raise ValueError(f"a shape may have at most {MOST_CELLS} cells, and {spelt(lengths)} has {cells}")
    return lengths


def spelt(shape: Shape) -> str:
    """Write a shape for people to read, as in "4 × 4"."""
    return " × ".join(map(str, shape))


def move_names(shape: Shape) -> tuple[str, ...]:
    """Name the swipes of a board.

    Args:
        shape: The board's two to four lengths.

    Returns:
        The name of each swipe in action order, for a game's `action_names`.
    """
    return (*SWIPES, *_FURTHER_MOVES[len(shape)])


def moves(shape: Shape) -> list[tuple[int, int]]:
    """Return each action's axis and direction, which is -1 toward index 0 and 1 away from it."""
    rows, columns = len(shape) - 2, len(shape) - 1
    further = itertools.product(reversed(range(rows)), (-1, 1))
    return [(rows, -1), (columns, 1), (rows, 1), (columns, -1), *further]


def cell_numbers(shape: Shape) -> np.ndarray:
    return np.arange(math.prod(shape)).reshape(shape)


def lines_along(shape: Shape, axis: int) -> np.ndarray:
    """Return a row of cell numbers for each line along an axis."""
    return np.moveaxis(cell_numbers(shape), axis, -1).reshape(-1, shape[axis])


def lines(shape: Shape) -> list[np.ndarray]:
    """Return each action's lines of cells. A line starts at the wall that the tiles slide to."""
    return [lines_along(shape, axis)[:, ::-way] for axis, way in moves(shape)]


def symmetries(shape: Shape) -> np.ndarray:
    """Return a permutation of the cells for each way to mirror the board and to swap axes of equal length."""
    cells, axes = cell_numbers(shape), range(len(shape))
    turned = [cells.transpose(order) for order in itertools.permutations(axes)]
    flips = [*itertools.product((np.s_[:], np.s_[::-1]), repeat=len(shape))]
    return np.array([each[flip].ravel() for each in turned if each.shape == shape for flip in flips])


def squares(shape: Shape) -> np.ndarray:
    """Lay the cells out as a grid of squares, indexed by a square's row and column, then by the cell's."""
    return cell_numbers((1,) * (MOST_AXES - len(shape)) + shape)
