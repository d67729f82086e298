"""A game's symmetries, which turn a position into another that plays the same."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import boards


class Symmetry(NamedTuple):
    """One way to turn a position into its *image*, whose moves have the same rewards and chances.

    Attributes:
        cells: For each cell of the image, the cell that it is copied from. None moves no cell.
        actions: For each action in the image, the action that it stands for. None changes no action.
        values: For each cell value, the value that it becomes. None changes no value.
        extras: The names of the extras that hold a cell value, and so change as cells do.
    """

    cells: ArrayLike | None = None
    actions: ArrayLike | None = None
    values: ArrayLike | None = None
    extras: tuple[str, ...] = ()


def of_swipes(shape: boards.Shape, cells: ArrayLike) -> Symmetry:
    """Make a symmetry of a game whose actions are the board's swipes, by working out how they change.

    Args:
        shape: The board's shape.
        cells: The board's cell numbers after they are mirrored or turned, as in `numbers.T`.

    Returns:
        The symmetry.
    """
    cells = np.ravel(cells)

    def as_set(lines: Any) -> set[tuple[int, ...]]:
        return {*map(tuple, lines.tolist())}

    swipes = [*map(as_set, boards.lines(shape))]
    return Symmetry(cells, [swipes.index(as_set(cells[lines])) for lines in boards.lines(shape)])


def of_board(shape: boards.Shape) -> list[Symmetry]:
    """List enough symmetries to make every mirroring and turning of a board with swipes.

    Args:
        shape: The board's shape.

    Returns:
        A mirroring of each axis, and a swap of each two axes of equal length.
    """
    cells, axes = boards.cell_numbers(shape), range(len(shape))
    swaps = [cells.swapaxes(a, b) for a in axes for b in range(a) if shape[a] == shape[b]]
    return [of_swipes(shape, each) for each in (*(np.flip(cells, axis) for axis in axes), *swaps)]


def of_colours(cell_values: int, colours: int, extras: tuple[str, ...] = ()) -> list[Symmetry]:
    """List enough symmetries to make every renaming of some interchangeable cell values.

    Args:
        cell_values: The number of values that a cell can hold.
        colours: The values from 1 to this are interchangeable.
        extras: The names of the extras that hold a cell value.

    Returns:
        A swap of each value with the next.
    """
    swaps = [[*range(low), low + 1, low, *range(low + 2, cell_values)] for low in range(1, colours)]
    return [Symmetry(values=swap, extras=extras) for swap in swaps]
