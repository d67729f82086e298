"""Each env's random stream: SplitMix64 (Steele, Lea and Flood, 2014), whose state is one integer."""

import numpy as np

from .compiling import rule, shared_rule
from .records import Record

_STRIDE = np.uint64(0x9E3779B97F4A7C15)


@shared_rule
def scramble(value: np.uint64) -> np.uint64:
    value = (value ^ value >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ value >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return value ^ value >> np.uint64(31)


def streams_for(seeds: np.ndarray) -> np.ndarray:
    """Scrambled, so that neighbouring seeds start far apart on the generator's one cycle."""
    return scramble(seeds + _STRIDE)


@rule
def draw_two(state: Record, first_count: int, second_count: int) -> tuple[int, int]:
    """Two independent whole numbers, each below its count. The bias is under count / 2**32."""
    state.stream += _STRIDE
    bits = scramble(state.stream)
    first = (bits >> np.uint64(32)) * np.uint64(first_count) >> np.uint64(32)
    second = (bits & np.uint64(0xFFFFFFFF)) * np.uint64(second_count) >> np.uint64(32)
    return np.int64(first), np.int64(second)  # pyright: ignore[reportReturnType]


@rule
def draw(state: Record, count: int) -> int:
    return draw_two(state, count, 1)[0]
