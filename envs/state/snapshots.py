"""Snapshots are the states that `get_state` returns. They name their game, and by default have no RNG."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np

from .. import checks
from ..compiling import compile_kernel, rule
from ..compiling.intrinsics import splice
from ..game import Game
from .game_options import all_options
from .reader import reader_of

_LONGEST_VALUE = 40
_RNG_NOTES = {False: ", without its random stream", True: ", with its random stream"}


@rule
def _copy(source: np.ndarray, target: np.ndarray, rngs: np.ndarray) -> None:
    """Copy one state, or one for each env, taking the RNGs from `rngs`. If that is empty, write zeros."""
    stride = np.uint64(len(source) > 1)
    for env in range(np.uint64(len(target))):
        if len(rngs):
            splice(target[env], source[env * stride], rngs[env])
        else:
            splice(target[env], source[env * stride], None)


@cache
def _copier(words: int, rng_words: tuple[int, ...]) -> Callable[..., None]:
    """Compile `_copy` for any flat, contiguous arrays of records of this size, which saves making views."""
    names = [f"{'spliced' if word in rng_words else 'copied'}{word}" for word in range(words)]
    return compile_kernel(_copy, None, (np.zeros(1, [(name, np.uint64) for name in names]),) * 3)


def rng_fields(states: np.ndarray) -> Iterator[np.ndarray]:
    """Yield a view of each RNG field of the states. In a match, each board has its own RNG."""
    for name in states.dtype.names or ():
        if name == "stream":
            yield states[name]
        elif states[name].dtype.names:
            for nth in range(states[name].shape[1]):
                yield from rng_fields(states[name][:, nth])


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _plain(value: Any) -> Any:
    return (
        value.tolist() if isinstance(value, np.ndarray | np.generic) else re.sub(" at 0x.*", "", repr(value))
    )


def label_of(game: Game) -> str:
    """Name a game and its options. Two games share a label only if a state plays the same in both."""
    parts = []
    for name, value in sorted(all_options(game).items()):
        if name not in reader_of(game).start_options:
            text = json.dumps(value, default=_plain)
            parts.append(f"{name}={text if len(text) <= _LONGEST_VALUE else '#' + _digest(text)}")
    module = type(game).__module__.replace("__mp_main__", "__main__")  # Its name in a spawned worker.
    return f"{game.title} ({module}.{type(game).__qualname__}{''.join(f', {part}' for part in parts)})"


class Snapshots:
    """Converts between a game's live states and snapshots.

    A snapshot has the layout of a live state, plus a last field of size zero whose name is the game's label.
    """

    def __init__(self, game: Game) -> None:
        self._label, self._live = label_of(game), game.state_type
        fields = [(name, self._live[name]) for name in self._live.names or ()]
        self._types = {
            include_rng: np.dtype((np.record, np.dtype([*fields, (self._label + note, "u1", 0)], align=True)))
            for include_rng, note in _RNG_NOTES.items()
        }
        sample = np.zeros(1, self._live)
        secrets = [sample[name] for name in reader_of(game).secrets]
        offsets = [field.ctypes.data - sample.ctypes.data for field in (*rng_fields(sample), *secrets)]
        self._copy = _copier(self._live.itemsize // 8, tuple(offset // 8 for offset in offsets))
        self._no_rngs = np.empty(0, self._live)

    def take(self, states: np.ndarray, include_rng: bool) -> np.ndarray:
        snapshot = np.empty(len(states), self._types[include_rng])
        self._copy(states, snapshot, states if include_rng else self._no_rngs)
        return snapshot

    def read(self, snapshot: Any, live: np.ndarray) -> np.ndarray:
        """Convert snapshots to a state for each env of `live`, keeping its RNG if the snapshot has none."""
        dtype = getattr(snapshot, "dtype", None)
        if dtype is not self._types[False] and dtype is not self._types[True]:
            snapshot = self._recognised(snapshot)
        given, states = snapshot.ravel(), np.empty(len(live), self._live)
        if len(given) != len(live) and len(given) != 1:
            raise ValueError(f"give one state, or one for each of {len(live)} env(s), not {len(given)}")
        if snapshot.dtype is self._types[True]:
            live = given if len(given) == len(live) else given.repeat(len(live))
        self._copy(given, states, live)
        return states

    def _recognised(self, snapshot: Any) -> np.ndarray:
        """Restore the dtype of a snapshot that was pickled, saved or stacked, or else raise `ValueError`."""
        names = (array := np.asarray(snapshot)).dtype.names or ("",)
        for include_rng, note in _RNG_NOTES.items():
            if names == self._types[include_rng].names:
                return array.astype(self._types[include_rng], order="C").view(self._types[include_rng])
            if names[-1].endswith(note):
                theirs = names[-1].removesuffix(note)
                raise ValueError(f"the state is of {theirs}, and would not play alike in {self._label}")
        raise ValueError(f"the state must come from get_state(), not {checks.show(snapshot)}")
