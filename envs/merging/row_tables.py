"""Speeds up a 4 × 4 merging board by looking up whole rows in tables.

The tables are generated from `sliding.slide_line`. The board is read as two 64-bit words of two rows each.
"""

import numpy as np

from .. import boards, sliding
from ..compiling import compile_kernel, rule
from ..compiling.intrinsics import read_word, write_word
from ..sliding import DOWN, LEFT, RIGHT, UP
from ..state.records import Record

_SIZE = 4
_MAX_ROWS = 2**20
_LOW_HALF = 0xFFFFFFFF
_EVEN_BYTES = 0x00FF00FF00FF00FF
_EVEN_PAIRS = 0x0000FFFF0000FFFF


def tabulate(shape: boards.Shape, merges: np.ndarray) -> dict[str, np.ndarray]:
    """Build the row tables, or empty tables if the game's board or tiles do not fit them.

    `slid_rows[row, way]` has the cells after sliding left (way 0) or right in its low half, and the points in
    its high half. `row_swipes[row]` has a bit for each sideways swipe that changes the row.
    """
    points = merges["points"][0]
    rows = len(points) ** _SIZE
    if shape != (_SIZE, _SIZE) or rows > _MAX_ROWS or points.max() >= 2**28:
        rows = 0
    slid_rows, row_swipes = np.zeros((rows, 2), np.int64), np.zeros(rows, np.uint8)
    if rows:
        ways = np.array([boards.lines(shape)[swipe][0] for swipe in (LEFT, RIGHT)], np.uint8)
        arguments = (merges, ways, np.zeros(8, np.uint8), slid_rows, row_swipes)
        compile_kernel(_fill, None, arguments)(*arguments)
    return {"slid_rows": slid_rows, "row_swipes": row_swipes}


@rule
def _fill(
    merges: np.ndarray, ways: np.ndarray, cells: np.ndarray, slid: np.ndarray, swipes: np.ndarray
) -> None:
    base = len(merges[0].points)
    for row in range(len(slid)):
        before = row % base | row // base % base << 8 | row // base**2 % base << 16 | row // base**3 << 24
        for way in range(2):
            write_word(cells, 0, before)
            points = sliding.slide_line(cells, ways[way], merges[0], None)
            slid[row, way] = read_word(cells, 0) | points << 32
            if read_word(cells, 0) != before:
                swipes[row] |= 1 << (RIGHT if way else LEFT)


@rule
def _transposed(top: int, bottom: int) -> tuple[int, int]:
    swapped = (top ^ top >> 24) & 0xFF00FF00
    top ^= swapped | swapped << 24
    swapped = (bottom ^ bottom >> 24) & 0xFF00FF00
    bottom ^= swapped | swapped << 24
    swapped = (top >> 16 ^ bottom) & _EVEN_PAIRS
    return top ^ swapped << 16, bottom ^ swapped


@rule
def _row_numbers(word: int, base: int) -> tuple[np.uint64, np.uint64]:
    pairs = (word & _EVEN_BYTES) + (word >> 8 & _EVEN_BYTES) * base
    rows = (pairs & _EVEN_PAIRS) + (pairs >> 16 & _EVEN_PAIRS) * (base * base)
    return np.uint64(rows & _LOW_HALF), np.uint64(rows >> 32)


@rule
def _slide_rows(word: int, tables: Record, way: int) -> tuple[int, int]:
    first, second = _row_numbers(word, len(tables.points))
    upper, lower = tables.slid_rows[first, way], tables.slid_rows[second, way]
    return upper & _LOW_HALF | lower << 32, (upper >> 32) + (lower >> 32)


@rule
def _transposed_if(wanted: int, top: int, bottom: int) -> tuple[int, int]:
    """Transpose the board if `wanted` is all ones, and not if it is zero. A branch would often mispredict."""
    other_top, other_bottom = _transposed(top, bottom)
    return top ^ (top ^ other_top) & wanted, bottom ^ (bottom ^ other_bottom) & wanted


@rule
def slide(cells: np.ndarray, tables: Record, swipe: int) -> int:
    vertical = -((1 << UP | 1 << DOWN) >> swipe & 1)
    way = (1 << RIGHT | 1 << DOWN) >> swipe & 1
    top, bottom = _transposed_if(vertical, read_word(cells, 0), read_word(cells, 1))
    top, top_points = _slide_rows(top, tables, way)
    bottom, bottom_points = _slide_rows(bottom, tables, way)
    top, bottom = _transposed_if(vertical, top, bottom)
    write_word(cells, 0, top)
    write_word(cells, 1, bottom)
    return top_points + bottom_points


@rule
def _sideways_swipes(top: int, bottom: int, tables: Record) -> int:
    first, second = _row_numbers(top, len(tables.points))
    third, fourth = _row_numbers(bottom, len(tables.points))
    swipes = tables.row_swipes
    return np.int64(swipes[first] | swipes[second] | swipes[third] | swipes[fourth])  # pyright: ignore


@rule
def look_up_swipes(cells: np.ndarray, tables: Record) -> int:
    top, bottom = read_word(cells, 0), read_word(cells, 1)
    left, right = _transposed(top, bottom)
    turned = _sideways_swipes(left, right, tables)
    return _sideways_swipes(top, bottom, tables) | (turned >> LEFT & 1) << UP | (turned >> RIGHT & 1) << DOWN
