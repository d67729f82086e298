"""The compiled rules of a game in which tiles slide and merge. In 2048, a swipe to the left:

2 . 2 4      4 4 . .
. . . .  ->  . . 2 .      4 points, and a new 2
"""

import numpy as np

from .. import sliding
from ..compiling import rule
from ..compiling.intrinsics import greatest
from ..game import Rules
from ..state.records import Record
from . import row_tables

NO_MOVES, _STOPPED = 1, 2


@rule
def _act(state: Record, tables: Record, swipe: int, log: Record | None) -> int:
    if log is None and len(tables.slid_rows):
        return row_tables.slide(state.cells, tables, swipe)
    return sliding.slide(state, tables, swipe, tables, log)


@rule
def _chance(state: Record, tables: Record, log: Record | None) -> int:
    sliding.spawn(state, tables.bag, log)
    return 0


@rule
def _spawns(state: Record) -> bool:
    return True


@rule
def _judge(state: Record, tables: Record) -> int:
    if len(tables.slid_rows):
        swipes = row_tables.look_up_swipes(state.cells, tables)
    else:
        swipes = sliding.legal_swipes(state, tables, tables)
    sliding.set_legal(state, swipes)
    highest = greatest(state.cells)
    state.won = highest >= tables.winning_tile
    if highest >= tables.last_tile:
        return _STOPPED
    return 0 if swipes else NO_MOVES


@rule
def _highest_tile(state: Record, tables: Record) -> int:
    return tables.points[greatest(state.cells)]


def most_points(state: Record, tables: Record, moves: int) -> int:
    numbers, merged = tables.points, tables.merged
    if (numbers[merged] != np.add.outer(numbers, numbers))[merged > 0].any():
        return (len(state.cells) + moves) * int(numbers[-1])
    # Each point of a tile's number scores at most once for each size of tile that it merges into.
    return (int(numbers[state.cells].sum()) + moves * int(numbers[tables.bag.max()])) * len(numbers)


RULES = Rules(
    sliding.deal_two, _act, _chance, _judge, spawns=_spawns, most_points=most_points, progress=_highest_tile
)
