"""What Words' expert is told about a board. The facts suit every size of board.

They are the room left, the numbers of vowels and of each letter, and each run of two or three letters that
closing a line's gaps would make. No fact comes from the word list.
"""

import numpy as np

from ....envs import sliding
from ....envs.compiling import rule
from ....envs.compiling.intrinsics import stack_bytes
from ....envs.state.records import Record
from ...features import Features, number_facts

_LETTERS, _LONGEST_LINE, _MOST_ALIKE, _MOST_ROOM = 27, 6, 6, 24
(_ROOM, _VOWELS, _ALIKE, _GAPS, _PAIRS, _TRIPLES), _SIZE = number_facts(
    _MOST_ROOM + 1, 16 * 16, _LETTERS * _MOST_ALIKE, _LONGEST_LINE + 1, _LETTERS**2, _LETTERS**3
)
_VOWEL_BITS = sum(1 << ord(letter) - 96 for letter in "aeiou")


@rule
def _describe(state: Record, tables: Record, layout: np.ndarray, found: np.ndarray) -> int:
    cells, size, alike = state.cells, sliding.line_shape(tables, 0)[1], stack_bytes(_LETTERS)
    for letter in range(_LETTERS):
        alike[letter] = 0
    count = vowels = 0
    for cell in range(len(cells)):
        letter = np.int64(cells[cell])
        found[count] = _ALIKE + letter * _MOST_ALIKE + min(alike[letter], _MOST_ALIKE - 1)
        count += letter > 0
        alike[letter] += 1
        vowels += _VOWEL_BITS >> letter & 1
    found[count] = _ROOM + min(alike[0], _MOST_ROOM)
    found[count + 1] = _VOWELS + min(vowels, 15) * 16 + min(len(cells) - alike[0] - vowels, 15)
    count += 2
    for line in range(2 * size):
        first, stride = (line * size, 1) if line < size else (line - size, size)
        pair = last = length = 0
        for place in range(size):
            letter = np.int64(cells[np.uint64(first + place * stride)])
            found[count] = _PAIRS + last * _LETTERS + letter
            count += (letter > 0) & (length > 0)
            found[count] = _TRIPLES + pair * _LETTERS + letter
            count += (letter > 0) & (length > 1)
            pair, last = (last * _LETTERS + letter, letter) if letter else (pair, last)
            length += letter > 0
        found[count] = _GAPS + size - length
        count += 1
    return int(count)


FEATURES = Features(_describe, _SIZE, 5 * _LONGEST_LINE**2)
