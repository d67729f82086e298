"""What Black To White's expert is told about a board. The patterns are interchangeable, so none is named.

The facts are each pair of cells that hold the same pattern, how many tiles each pattern has, the heights of
neighbouring lanes, and the level with the number of tiles.
"""

import numpy as np

from ....envs.black_to_white.levels import LEVELS, PATTERNS, SIZE
from ....envs.compiling import rule
from ....envs.compiling.intrinsics import count_bits, lowest_bit, stack_record
from ....envs.state.records import Record, record_type
from ...features import Features, number_facts

_CELLS = SIZE * SIZE
(_TILES, _HEIGHTS, _GROUPS, _PAIRS), _SIZE = number_facts(
    (_CELLS + 1) * len(LEVELS), (SIZE - 1) * (SIZE + 1) ** 2, _CELLS + 1, _CELLS**2
)
_PATTERN_COUNT = len(PATTERNS)
_LEVEL_COUNT = len(LEVELS)
_SETS = record_type([("of", "i8", (_PATTERN_COUNT + 1,))])
_LANE = sum(1 << row * SIZE for row in range(SIZE))


@rule
def _describe(state: Record, tables: Record, layout: np.ndarray, found: np.ndarray) -> int:
    sets, count = stack_record(_SETS).of, 0
    for cell in range(_CELLS):
        pattern = state.cells[cell]
        others = sets[pattern] if pattern else 0
        sets[pattern] |= 1 << cell
        while others:
            found[count] = _PAIRS + cell * _CELLS + lowest_bit(others)
            others &= others - 1
            count += 1
    for pattern in range(1, _PATTERN_COUNT + 1):
        found[count] = _GROUPS + count_bits(sets[pattern])
        count += 1
    for lane in range(SIZE - 1):
        left, right = count_bits(sets[0] >> lane & _LANE), count_bits(sets[0] >> lane + 1 & _LANE)
        found[count] = _HEIGHTS + (lane * (SIZE + 1) + left) * (SIZE + 1) + right
        count += 1
    found[count] = _TILES + count_bits(sets[0]) * _LEVEL_COUNT + state.extras[0]
    return count + 1


FEATURES = Features(_describe, _SIZE, _CELLS * (_CELLS - 1) // 2 + _PATTERN_COUNT + SIZE)
