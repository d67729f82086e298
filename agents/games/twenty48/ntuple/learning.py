"""Delayed TD(λ) on afterstates, with temporal coherence (Jaśkowski, 2018).

Every thread plays its own episodes and updates the same weights, with no locks.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from .....envs.batch import Batch
from .....envs.compiling import rule
from .....envs.compiling.engine import engine_for
from .....envs.compiling.intrinsics import prefetch
from .....envs.compiling.kernels import KernelRules
from .....envs.game import Game
from .network import layout, locate, total

_SWIPES = 4
_SPARE_ROWS = 32
_LONGEST_RING, _FAINTEST_TRACE = 32, 0.1


@rule
def update(weights: np.ndarray, coherence: np.ndarray, places: np.ndarray, error: Any, rate: Any) -> None:
    """Update a board's weights. With coherence, a weight learns as fast as its errors agree in sign."""
    step = error * rate / np.float32(len(places))
    if not len(coherence):
        for place in places:
            weights[place] += step
        return
    for place in places:
        signed, absolute = coherence[place, 0], coherence[place, 1]
        weights[place] += step * (abs(signed) / absolute if absolute else np.float32(1))
        coherence[place, 0], coherence[place, 1] = signed + error, absolute + abs(error)


@rule
def _credit(owed: np.ndarray, newest: int, steps: int, error: Any, trace: Any) -> None:
    """Share the error of the newest afterstate with those before it in the same episode."""
    slot = newest
    for _ in range(min(steps, len(owed))):
        owed[slot] += error
        error *= trace
        slot = (slot if slot else len(owed)) - 1


@rule
def _learn(
    rules: KernelRules,
    moves: int,
    rate: np.float32,
    trace: np.float32,
    network: tuple[np.ndarray, ...],
    tables: np.ndarray,
    blank: np.ndarray,
    states: np.ndarray,
    afters: np.ndarray,
    places: np.ndarray,
    owed: np.ndarray,
    tally: np.ndarray,
) -> None:
    """Play and learn for a number of moves.

    `places[_SWIPES:]` is a ring of the latest afterstates. Each gets the error that it is `owed` as it
    leaves. `tally` holds the number of finished episodes, their points, the ring's newest slot, and the
    points that chance last paid.
    """
    codes, matrix, weights, coherence = network
    state, ring, newest = states[0], places[_SWIPES:], tally[2]
    for _ in range(moves):
        for swipe in range(_SWIPES):
            if state.legal[swipe]:
                afters[swipe] = state
                afters[swipe].score += rules.act(afters[swipe], tables[0], swipe, None)
                locate(afters[swipe], codes, matrix, places[swipe])
                for place in places[swipe]:
                    prefetch(weights, place)
        last_value = total(weights, ring[newest]) - np.float32(tally[3])
        best, best_value = 0, np.float32(-np.inf)
        for swipe in range(_SWIPES):
            if state.legal[swipe]:
                value = np.float32(afters[swipe].score - state.score) + total(weights, places[swipe])
                best, best_value = (swipe, value) if value > best_value else (best, best_value)
        _credit(owed, newest, state.steps, best_value - last_value, trace)
        newest = newest + 1 if newest + 1 < len(owed) else 0
        update(weights, coherence, ring[newest], owed[newest], rate)
        owed[newest] = 0
        for feature in range(ring.shape[1]):
            ring[newest, feature] = places[best, feature]
            if len(coherence):
                prefetch(coherence, places[best, feature])
        states[0] = afters[best]
        state.steps += 1
        tally[3] = rules.chance(state, tables[0], None)
        state.score += tally[3]
        rules.conclude(rules, state, tables[0])
        if state.ending:
            _credit(owed, newest, state.steps, np.float32(tally[3]) - total(weights, ring[newest]), trace)
            tally[0] += 1
            tally[1] += state.score
            rules.begin(rules, states, 0, blank, tables[0], True)
            rules.conclude(rules, state, tables[0])
    tally[2] = newest


class Learner:
    moves_between_reports = 1_000_000

    def __init__(self, game: Game, tuples: Any, coherence: bool, trace: float, tile_values: int = 16) -> None:
        """`trace` is λ."""
        self._codes, self.matrix, size = layout(tuples, tile_values)
        self.weights = np.zeros(size, np.float32)
        self.coherence = np.zeros((size if coherence else 0, 2), np.float32)
        """For each weight, the sum of its errors and of their sizes."""
        self._trace = np.float32(trace)
        self._game, self._kernel = game, engine_for(game).bind(_learn)
        self._players: list[tuple[np.ndarray, ...]] = []

    def start_episodes(self, threads: int, seed: int) -> None:
        self._players = [self._new_player(seed + thread) for thread in range(threads)]
        self._play(self._players[0], 0, 0.0)  # Compiles before any thread needs it.

    def _new_player(self, seed: int) -> tuple[np.ndarray, ...]:
        batch = Batch(self._game)
        batch.reset(seed)
        ring = int(np.count_nonzero(self._trace ** np.arange(_LONGEST_RING) > _FAINTEST_TRACE))
        states = apart(_SWIPES + 2, self._game.state_type)
        states[1] = batch.states[0]
        places = apart(_SWIPES + ring, (np.uint32, self.matrix.shape[1]))
        scratch = places, apart(ring, np.float32), apart(4, np.int64)
        return self._game.tables, states[:1], states[1:2], states[2:], *scratch

    def _play(self, player: tuple[np.ndarray, ...], moves: int, rate: float) -> np.ndarray:
        tally, network = player[-1][:2], (self._codes, self.matrix, self.weights, self.coherence)
        tally[:] = 0
        self._kernel(moves, np.float32(rate), self._trace, network, *player)
        return tally

    def learn(self, moves_each: int, rate: float) -> tuple[int, int]:
        """Make this many moves in each thread. Return how many episodes ended, and their total score."""
        with ThreadPoolExecutor(len(self._players)) as pool:
            tallies = [*pool.map(lambda player: self._play(player, moves_each, rate), self._players)]
        games, points = np.sum(tallies, axis=0).tolist()
        return games, points


def apart(rows: int, row_type: Any) -> np.ndarray:
    """Make an array of zeros that shares no cache line with another thread's."""
    return np.zeros(rows + 2 * _SPARE_ROWS, row_type)[_SPARE_ROWS:-_SPARE_ROWS]
