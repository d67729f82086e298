"""Checks restored states against their game's bounds, in one compiled pass over their bytes."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from .. import checks
from ..compiling import from_python, rule
from ..compiling.intrinsics import read_word

Bounds = Mapping[str, Any]
"""Each field's lowest and highest values, which broadcast against it. A nested record has nested bounds."""

_STATES_AT_ONCE = 32


def _bounded(states: np.ndarray, bounds: Bounds) -> Iterator[tuple[str, np.ndarray, Any, Any]]:
    for name, limits in bounds.items():
        if isinstance(limits, Mapping):
            yield from _bounded(states[name], limits)
        else:
            yield name, states[name], *limits


@from_python
@rule
def _all_within(data: np.ndarray, lows: np.ndarray, spans: np.ndarray, wide: np.ndarray) -> bool:
    """Test every value. The unsigned comparison `(value - low) & mask <= span` tests both bounds at once."""
    outside, size = False, len(lows) // _STATES_AT_ONCE
    for first in range(0, len(data), len(lows)):
        block = data[first : first + len(lows)]
        for byte in range(np.uint64(len(block))):
            outside |= np.uint8(block[byte] - lows[byte]) > spans[byte]
        for index in range(len(wide)):
            offset, mask, low, span = wide[index]
            for word in range(offset >> 3, len(block) >> 3, size >> 3):
                value = read_word(block, word) >> 8 * (offset & 7)
                outside |= np.uint64(value - low & mask) > np.uint64(span)
    return not outside


class StateChecker:
    """Checks that every bounded field of a batch of states is within its bounds."""

    def __init__(self, state_type: np.dtype, bounds: Bounds) -> None:
        self._bounds = bounds
        self._lows = np.zeros(state_type.itemsize, np.uint8)
        self._spans = np.full(state_type.itemsize, 255, np.uint8)
        sample, wide = np.zeros(1, state_type), []
        for _, field, lows, highs in _bounded(sample, bounds):
            for place in np.ndindex(field.shape):
                offset = field.ctypes.data - sample.ctypes.data + int(np.dot(place, field.strides))
                low, high = (np.broadcast_to(limit, field.shape)[place].item() for limit in (lows, highs))
                if field.dtype.kind == "f":  # Apart from the sign, floats sort as their bits do.
                    assert low in (0, -high)
                    wide.append((offset, 2**63 - 1 if low else -1, 0, np.float64(high).view(np.int64)))
                elif field.itemsize > 1:
                    wide.append(
                        (offset, 256**field.itemsize - 1 if field.itemsize < 8 else -1, low, high - low)
                    )
                else:
                    self._lows[offset], self._spans[offset] = low % 256, high - low
        self._lows, self._spans = np.tile(self._lows, _STATES_AT_ONCE), np.tile(self._spans, _STATES_AT_ONCE)
        self._wide = np.array(wide, np.int64)

    def check(self, states: np.ndarray, owner: str = "state") -> None:
        """Raise `ValueError` for the first value that is out of bounds. `states` must be contiguous."""
        if not _all_within(states.view(np.uint8), self._lows, self._spans, self._wide):
            for name, field, low, high in _bounded(states, self._bounds):
                checks.within(f"the {owner}'s {name}", field, low, high)
