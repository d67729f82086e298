"""Each env's random number generator: SplitMix64 (Steele, Lea and Flood, 2014).

The RNG's whole state is one integer, which is the state's field `stream`.
"""

from collections.abc import Sequence

import numpy as np

from .. import checks
from ..compiling import rule, shared_rule
from .records import Record

Seeds = int | Sequence[int | None] | np.ndarray | None

_STRIDE = np.uint64(0x9E3779B97F4A7C15)


@shared_rule
def scramble(value: np.uint64) -> np.uint64:
    value = (value ^ value >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ value >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return value ^ value >> np.uint64(31)


def rngs_for(seeds: np.ndarray) -> np.ndarray:
    """Convert seeds to RNG states. They are scrambled, so that neighbouring seeds start far apart."""
    return scramble(seeds + _STRIDE)


def seeded_rngs(seed: Seeds, num_envs: int, own: np.ndarray | None) -> np.ndarray:
    """Seed env `i` with `seed + i` or `seed[i]`. With no seed, it keeps its `own` RNG or gets a new one."""
    if seed is not None and not isinstance(seed, Sequence | np.ndarray):
        first = np.uint64(checks.whole_number("seed", seed, 0) % 2**64)
        return rngs_for(first + np.arange(num_envs, dtype=np.uint64))
    rngs = (
        np.random.default_rng().integers(2**64, size=num_envs, dtype=np.uint64) if own is None else own.copy()
    )
    if seed is not None:
        if len(seed) != num_envs:
            raise ValueError(f"seed must have one entry for each of {num_envs} envs, not {len(seed)}")
        given = [env for env, each in enumerate(seed) if each is not None]
        seeds = [checks.whole_number("seed", seed[env], 0) % 2**64 for env in given]
        rngs[given] = rngs_for(np.array(seeds, np.uint64))
    return rngs


@rule
def draw_bits(state: Record) -> np.uint64:
    """Draw 64 random bits from an env's RNG.

    Args:
        state: The env's state, whose RNG advances.

    Returns:
        The bits, as an unsigned integer.
    """
    state.stream += _STRIDE
    return scramble(state.stream)


@rule
def draw_two(state: Record, first_count: int, second_count: int) -> tuple[int, int]:
    """Draw two independent uniform integers for the cost of one. The bias is under `count / 2**32`.

    Args:
        state: The env's state, whose RNG advances.
        first_count: The number of values of the first integer.
        second_count: The number of values of the second integer.

    Returns:
        The two integers, each from 0 to its count minus 1.
    """
    bits = draw_bits(state)
    first = (bits >> np.uint64(32)) * np.uint64(first_count) >> np.uint64(32)
    second = (bits & np.uint64(0xFFFFFFFF)) * np.uint64(second_count) >> np.uint64(32)
    return np.int64(first), np.int64(second)  # pyright: ignore[reportReturnType]


@rule
def draw(state: Record, count: int) -> int:
    """Draw a uniform random integer from an env's RNG. Call it only in the rules `start` and `chance`.

    Args:
        state: The env's state, whose RNG advances.
        count: The number of possible values.

    Returns:
        An integer from 0 to `count - 1`.
    """
    return draw_two(state, count, 1)[0]
