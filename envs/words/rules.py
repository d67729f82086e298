"""The compiled rules of Words.

A word's code has five bits for each letter, with the first letter highest. Two tables answer for the whole
dictionary. `stems[abc]` has bit d set if a word begins with abcd, and `tails[abcd]` has bit e set if abcde is
a word. In both, the top bit says that the index is itself a word.
"""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from .. import sliding
from ..compiling import rule
from ..compiling.intrinsics import lowest_bit
from ..events import FIRST_OWN_KIND, emit
from ..game import Rules
from ..state.records import Record

_IS_WORD = 31


class WordsEvent(IntEnum):
    WORD = FIRST_OWN_KIND
    """A word worth `value` runs from cell `source` to cell `target`."""


def word_tables(words: Sequence[str]) -> dict[str, np.ndarray]:
    letters = (np.array(words, "S5").view(np.uint8).reshape(-1, 5) & 31).astype(np.uint32)
    stem = letters[:, 0] << 10 | letters[:, 1] << 5 | letters[:, 2]
    next_bits = np.uint32(1) << np.where(letters > 0, letters, _IS_WORD)
    stems, tails = np.zeros(27 << 10, np.uint32), np.zeros(27 << 15, np.uint32)
    np.bitwise_or.at(stems, stem, next_bits[:, 3])
    longer = letters[:, 3] > 0
    np.bitwise_or.at(tails, (stem << 5 | letters[:, 3])[longer], next_bits[longer, 4])
    return {"stems": stems, "tails": tails}


def _spell(code: int) -> str:
    return "".join(chr(96 + letter) for shift in (20, 15, 10, 5, 0) if (letter := code >> shift & 31))


@rule
def _longest(state: Record, tables: Record, start: int, stride: int, room: int) -> int:
    """Return the length of the longest word from a cell, or 0. There are `room` cells before the edge."""
    cells, first, step = state.cells, np.uint64(start), np.uint64(stride)
    stem = cells[first] << 10 | cells[first + step] << 5 | cells[first + step + step]
    entry = np.int64(tables.stems[stem])
    length = 3 * (entry >> _IS_WORD)
    if room > 3:
        fourth = cells[np.uint64(start + 3 * stride)]
        entry = np.int64(tables.tails[np.uint64((stem << 5 | fourth) * (entry >> fourth & 1))])
        length = max(length, 4 * (entry >> _IS_WORD))
        if room > 4:
            length = max(length, 5 * (entry >> cells[np.uint64(start + 4 * stride)] & 1))
    return length  # pyright: ignore[reportReturnType]


@rule
def _word_starts(state: Record, tables: Record) -> tuple[int, int]:
    """Return the bit sets of the cells where a word starts across, and where a word starts down."""
    size = sliding.line_shape(tables, 0)[1]
    across = down = 0
    for line in range(size):
        for place in range(size - 2):
            in_row, in_column = line * size + place, place * size + line
            across |= (_longest(state, tables, in_row, 1, size - place) > 0) << in_row
            down |= (_longest(state, tables, in_column, size, size - place) > 0) << in_column
    return across, down


@rule
def standing_cells(state: Record, tables: Record) -> int:
    """Return the bit set of the cells in words on the board. A swipe scores the words it leaves whole."""
    size, starts, cells = sliding.line_shape(tables, 0)[1], _word_starts(state, tables), 0
    for start in range(len(state.cells)):
        for stride, found, room in (
            (1, starts[0], size - start % size),
            (size, starts[1], size - start // size),
        ):
            for place in range(_longest(state, tables, start, stride, room) if found >> start & 1 else 0):
                cells |= 1 << start + place * stride
    return cells


@rule
def _take_word(
    state: Record, tables: Record, start: int, stride: int, length: int, log: Record
) -> tuple[int, int]:
    """Record a word in the state. Return its points and the bit set of its cells."""
    points, code, used = np.int64(tables.length_bonus[length]), 0, 0
    for cell in range(start, start + length * stride, stride):
        points += tables.letter_values[state.cells[cell]]
        code = code << 5 | state.cells[cell]
        used |= 1 << cell
    place = state.words_in_game % len(state.recent_words)
    state.recent_words[place], state.recent_points[place] = code, points
    state.words_in_game += 1
    state.words_in_move += 1
    emit(log, WordsEvent.WORD, start, start + (length - 1) * stride, points)
    return points, used  # pyright: ignore[reportReturnType]


@rule
def _act(state: Record, tables: Record, swipe: int, log: Record | None) -> int:
    size = sliding.line_shape(tables, 0)[1]
    slides = sliding.legal_swipes(state, tables, None) >> swipe & 1
    sliding.slide(state, tables, swipe, None, log)
    state.words_in_move = total = vanishing = 0
    starts = _word_starts(state, tables)
    for way in range(2):
        left, stride = starts[way], size if way else 1
        while left:
            start = lowest_bit(left)
            left &= left - 1
            length = _longest(state, tables, start, stride, size - start // stride % size)
            points, used = _take_word(state, tables, start, stride, length, log)
            total += points
            vanishing |= used
    # A letter also spawns if a swipe that slides nothing empties the board. The original game freezes there.
    state.spawn_due = slides or sliding.empty_cells(state) | vanishing == (1 << size * size) - 1
    sliding.remove(state, vanishing)
    return total


@rule
def _spawns(state: Record) -> bool:
    return state.spawn_due


@rule
def _chance(state: Record, tables: Record, log: Record | None) -> int:
    if state.spawn_due:
        sliding.spawn(state, tables.bag, log)
    return 0


@rule
def _judge(state: Record, tables: Record) -> int:
    if not sliding.empty_cells(state):
        return 1
    swipes = sliding.legal_swipes(state, tables, None)
    if swipes != 15 and _word_starts(state, tables) != (0, 0):
        swipes = 15
    sliding.set_legal(state, swipes)
    return 0


def _most_points(state: Record, tables: Record, moves: int) -> int:
    """Bound the score. A letter begins at most two words before it vanishes."""
    return (
        (len(state.cells) + moves)
        * 2
        * (5 * int(tables.letter_values.max()) + int(tables.length_bonus.max()))
    )


def recent_words(state: Record, count: int) -> list[tuple[str, int]]:
    """Return the latest words with their points, newest first."""
    codes, points, total = state["recent_words"], state["recent_points"], int(state["words_in_game"])
    places = [(total - 1 - age) % len(codes) for age in range(min(count, total, len(codes)))]
    return [(_spell(int(codes[place])), int(points[place])) for place in places]


RULES = Rules(sliding.deal_two, _act, _chance, _judge, spawns=_spawns, most_points=_most_points)
