"""A simulator's states have no RNG. Its place holds a checksum of the state, which is called the seal.

Compiled rules check nothing, and trust that a state's masks and hidden fields agree with its board. A seal
shows that a state came from the rules, in less time than a check of its bounds would take.
"""

import hashlib
from functools import cache
from typing import Any

import numpy as np

from .. import checks
from ..compiling import from_python, rule
from ..game import Game
from ..state.records import pack
from ..state.snapshots import label_of, rng_fields
from ..state.stream import rngs_for


def _fill(states: np.ndarray) -> None:
    """Set every bit of every field, and so of all but the padding."""
    for name in states.dtype.names or ():
        if (field := states[name]).dtype.names:
            _fill(field)
        else:
            field.view(f"i{field.itemsize}")[...] = -1


@rule
def checksum(words: np.ndarray, layout: np.ndarray) -> np.uint64:
    """Digest a state's words. `layout` is `Seals.layout`."""
    total = np.uint64(0)
    for word in range(np.uint64(len(words))):
        value = (words[word] & layout[0, word]) + layout[1, word]
        total += (value ^ value >> np.uint64(29)) * layout[1, word]
    return total


@rule
def give_rngs(words: np.ndarray, rng_words: np.ndarray, layout: np.ndarray, key: np.uint64) -> None:
    for word in rng_words:
        words[word] = key ^ layout[2, word]


@rule
def has_drawn(words: np.ndarray, rng_words: np.ndarray, layout: np.ndarray, key: np.uint64) -> bool:
    """Return whether a state has drawn from any RNG that `give_rngs` gave it."""
    drawn = False
    for word in rng_words:
        drawn |= words[word] != key ^ layout[2, word]
    return drawn


@rule
def _seal(states: np.ndarray, rng_words: np.ndarray, layout: np.ndarray) -> None:
    for index in range(len(states)):
        words = states[index].words
        seal = checksum(words, layout[0].words)
        for word in rng_words:
            words[word] = seal


@rule
def _open(
    given: np.ndarray, rng_words: np.ndarray, layout: np.ndarray, keys: np.ndarray, states: np.ndarray
) -> int:
    for index in range(len(states)):
        states[index] = given[index]
        if given[index].words[rng_words[0]] != checksum(given[index].words, layout[0].words):
            return index
        if len(keys):
            give_rngs(states[index].words, rng_words, layout[0].words, keys[index])
    return -1


@cache
def _loops(words: int) -> tuple[np.dtype, Any, Any]:
    """Make the loops for one size of state, which the compiler then unrolls."""
    return np.dtype([("words", np.uint64, (words,))]), from_python(_seal), from_python(_open)


class Seals:
    """Seals the states of one game, and opens them again.

    Attributes:
        rng_words: The places of a state's RNGs, among its words of eight bytes.
        layout: For each word, the bits that count in a checksum, an odd number of its own, and what
            sets its RNG apart from the state's others.
    """

    def __init__(self, game: Game) -> None:
        self._game, sample = game, np.zeros(1, game.state_type)
        places = [(field.ctypes.data - sample.ctypes.data) // 8 for field in rng_fields(sample)]
        self.rng_words = np.array(places, np.uint32)
        _fill(sample)
        counted = sample.view(np.uint64)
        counted[self.rng_words] = 0
        seed = np.frombuffer(hashlib.sha256(label_of(game).encode()).digest(), np.uint64)[0]
        odd = rngs_for(seed + np.arange(len(counted), dtype=np.uint64)) | 1
        # A match on one board passes a single RNG between itself and the board.
        self.layout = np.stack([counted, odd, odd * (len(places) > 2)])
        self._packed = pack(words=self.layout)

    def words(self, states: np.ndarray) -> np.ndarray:
        """View contiguous states as rows of words."""
        return states.view(np.uint64).reshape(len(states), self.layout.shape[1])

    def seal(self, states: np.ndarray) -> np.ndarray:
        """Replace the states' RNGs by seals, in place, and return the states."""
        rows, seal, _ = _loops(self.layout.shape[1])
        seal(states.view(rows), self.rng_words, self._packed)
        return states

    def flat(self, states: Any) -> np.ndarray:
        """Check the shape and type of what a user gave as states, and make it contiguous."""
        if not isinstance(states, np.ndarray) or states.dtype != self._game.state_type:
            raise ValueError(
                f"states must be an array from a simulator of {self._game.title}, not {checks.show(states)}: "
                "use from_observations, or from_states for those of get_state()"
            )
        if states.ndim != 1:
            raise ValueError(f"states must have one axis, not shape {states.shape}")
        return np.ascontiguousarray(states)

    def opened(self, states: np.ndarray, keys: np.ndarray | None = None) -> np.ndarray:
        """Copy flat states and check their seals. With a key for each, the copies get RNGs."""
        (rows, _, open_all), live = _loops(self.layout.shape[1]), np.empty(len(states), self._game.state_type)
        keys = np.empty(0, np.uint64) if keys is None else keys
        if (broken := open_all(states.view(rows), self.rng_words, self._packed, keys, live.view(rows))) >= 0:
            raise ValueError(
                f"state {broken} was edited, or is not from a simulator of this game with these options: "
                "make positions of your own with from_observations"
            )
        return live
