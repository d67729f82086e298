"""Finds every reachable position, layer by layer, and then values them from the last layer back."""

import heapq
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from .positions import ILLEGAL, Positions, look_up

_SMALLEST_PART, _LARGEST_PART = 2**10, 2**17
_LAYERS_HELD = 4
_EMPTY_BOARD = np.zeros(1, np.int64)


def _distinct(keys: np.ndarray) -> np.ndarray:
    """Return the distinct keys. `np.unique` hashes, which is several times slower."""
    keys = np.sort(keys, axis=None)
    return keys[np.diff(keys, prepend=ILLEGAL) != 0]


class Solver:
    """Solves a game layer by layer. It saves each layer in `folder`, and reuses any that it finds there."""

    def __init__(self, positions: Positions, folder: Path, pool: Executor, threads: int) -> None:
        self._positions, self._folder, self._pool, self._threads = positions, folder, pool, threads
        self._steps = {tile: int(positions.weights[tile]) for tile in positions.spawn_probs}
        self._openings = [
            (self._steps[first] + self._steps[second], first_probs * second_probs, keys)
            for first, first_probs in positions.spawn_probs.items()
            for second, second_probs in positions.spawn_probs.items()
            for keys in positions.spawn(positions.spawn(_EMPTY_BOARD, first)[0], second)[:1]
        ]
        self.sizes: dict[int, int] = {}
        """The number of afterstates in each layer that has been found so far."""
        self.reached = lru_cache(_LAYERS_HELD)(partial(self._kept, "reached", self._reach))
        """A layer's sorted keys: of states to move in, and of afterstates."""
        self._valued = lru_cache(_LAYERS_HELD)(partial(self._kept, "valued", self._value))
        self._state_values = lru_cache(_LAYERS_HELD)(self._value_states)

    def _kept(self, stage: str, compute: Callable[[int], Any], layer: int) -> list[np.ndarray]:
        """Load a layer's results, or compute and save them. A zip's checksums expose unfinished files."""
        path = self._folder / f"{stage}-{layer}.npz"
        with suppress(FileNotFoundError, EOFError, ValueError, zipfile.BadZipFile), path.open("rb") as file:
            if arrays := [*np.load(file).values()]:
                return arrays
        np.savez(path, *(arrays := compute(layer)))
        return arrays

    def _in_parts(self, work: Callable[[np.ndarray], np.ndarray], keys: np.ndarray) -> np.ndarray:
        if len(keys) < 2 * _SMALLEST_PART:
            return work(keys)
        parts = max(min(self._threads, len(keys) // _SMALLEST_PART), len(keys) // _LARGEST_PART)
        return np.concatenate([*self._pool.map(work, np.array_split(keys, parts))])

    def _reach(self, layer: int) -> list[np.ndarray]:
        found = [keys for opening, _, keys in self._openings if opening == layer]
        for tile, step in self._steps.items():
            if layer - step in self.sizes:
                found.append(self._in_parts(partial(self._outcomes, tile), self.reached(layer - step)[1]))
        states = _distinct(np.concatenate(found))
        afters = self._in_parts(lambda keys: _distinct(self._positions.move(keys)[0]), states)
        return [states, _distinct(afters)]

    def _outcomes(self, tile: int, afters: np.ndarray) -> np.ndarray:
        return _distinct(self._positions.spawn(afters, tile)[0])

    def _value_states(self, layer: int) -> np.ndarray:
        (states, afters), values = self.reached(layer), self.values(layer)

        def best(keys: np.ndarray) -> np.ndarray:
            moved, points = self._positions.move(keys)
            return np.ascontiguousarray((points + look_up(afters, values, moved)).T).max(axis=0, initial=0)

        return self._in_parts(best, states)

    def _value(self, layer: int) -> list[np.ndarray]:
        if not self.sizes[layer]:
            return [np.empty(0)]
        later = {
            tile: (self.reached(layer + step)[0], self._state_values(layer + step))
            for tile, step in self._steps.items()
        }

        def expected(afters: np.ndarray) -> np.ndarray:
            values = np.zeros(len(afters))
            for tile, probs in self._positions.spawn_probs.items():
                outcomes, counts = self._positions.spawn(afters, tile)
                totals = np.add.reduceat(look_up(*later[tile], outcomes), counts.cumsum() - counts)
                values += probs * totals / counts
            return values

        return [self._in_parts(expected, self.reached(layer)[1])]

    def values(self, layer: int) -> np.ndarray:
        """Return the optimal value of each afterstate of a layer. Later layers must be valued first."""
        return self._valued(layer)[0]

    def explore(self) -> Iterator[tuple[int, int]]:
        """Find the positions, and yield each layer in rising order with its number of states."""
        waiting = sorted({layer for layer, _, _ in self._openings})
        while waiting:
            if (layer := heapq.heappop(waiting)) not in self.sizes:
                states, afters = self.reached(layer)
                self.sizes[layer] = len(afters)
                for step in self._steps.values() if len(afters) else ():
                    heapq.heappush(waiting, layer + step)
                yield layer, len(states)

    def optimal_score(self) -> float:
        return sum(
            probs * float(look_up(self.reached(layer)[0], self._state_values(layer), keys).mean())
            for layer, probs, keys in self._openings
        )
