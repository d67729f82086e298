"""Finds the hidden fields that a game's afterstates depend on, and whether the afterstates leak a secret.

Two states are *look-alikes* if they come from different seeds, but a player has observed the same in both at
every step. Whatever differs between look-alikes is random and secret, so their afterstates must be equal.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..adapters.observations import make_observer
from ..batch import Batch, Step
from ..game import PLAYING, Game
from ..state.actions import random_legal_actions
from ..state.describer import describer_of
from .random_play import board_start


class _Effort(NamedTuple):
    episodes: int
    moves: int
    """The number of random moves that produce the positions to test."""
    openings: int
    forks: int
    seeds_per_fork: int
    """A fork plays one move from one position with this many different seeds."""
    pairs: int
    moves_per_pair: int


_COMPILED, _PYTHON = _Effort(16, 64, 4096, 64, 64, 256, 30), _Effort(2, 24, 128, 8, 8, 4, 4)


def _holding(game: Game, states: np.ndarray) -> Batch:
    """Make a batch of copies of the states. It checks bounds, because a mixed state may be impossible."""
    batch = Batch(game, len(states), when_over="wait", checked=True)
    batch.restore(np.ascontiguousarray(states))
    return batch


def _as_bytes(columns: Iterable[np.ndarray]) -> np.ndarray:
    """Join the bytes of all the columns into a row for each env."""
    return np.hstack([np.ascontiguousarray(each).reshape(len(each), -1).view(np.uint8) for each in columns])


def _observed(batch: Batch, step: Step) -> np.ndarray:
    """Return all that a player observes: the step's results, and any observation that shows more."""
    observers = [make_observer(batch.game, obs_type) for obs_type in describer_of(batch.game).observers]
    return _as_bytes(
        [*step, *(each.encode(step.obs, batch.states) for each in observers if each.needs_states)]
    )


def _afterstates(game: Game, states: np.ndarray) -> np.ndarray:
    return _as_bytes(part for part in _holding(game, states).afterstates() if part is not None)


def _spread(rows: np.ndarray, most: int) -> np.ndarray:
    """Pick at most `most` evenly spaced rows."""
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]


def _names(fields: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in fields)


class _Probe:
    """Finds and compares pairs of look-alikes, which it holds as an array of states with two columns."""

    def __init__(self, game: Game) -> None:
        self.game, self.fields = game, [field[0] for field in game.hidden_fields]
        self._effort, self._rng = _COMPILED if game.compiled else _PYTHON, np.random.default_rng(0)

    def positions(self) -> np.ndarray:
        """Collect states from random play, with the opening positions first."""
        batch, states = Batch(self.game, self._effort.episodes, checked=True), []
        batch.reset(0)
        for _ in range(self._effort.moves):
            states.append(batch.states[batch.states["ending"] == PLAYING])
            batch.step(random_legal_actions(batch.states["legal"], self._rng))
        return np.concatenate(states, dtype=self.game.state_type)

    def differing_fields(self, first: np.ndarray, second: np.ndarray) -> list[str]:
        return [name for name in self.fields if first[name].tobytes() != second[name].tobytes()]

    def fields_that_matter(self, states: np.ndarray, donors: np.ndarray) -> list[str]:
        """List each hidden field that changes an afterstate of `states` when taken alone from `donors`."""
        expected, found = _afterstates(self.game, states), []
        for name in self.differing_fields(states, donors):
            mixed = states.copy()
            mixed[name] = donors[name]
            try:
                matters = not np.array_equal(_afterstates(self.game, mixed), expected)
            except Exception:  # A game's rules can raise anything on an impossible state, if they read it.
                matters = True
            found += [name] * matters
        return found

    def _look_alikes(self, batch: Batch, step: Step, parents: np.ndarray) -> tuple[np.ndarray, int]:
        """Pair up the envs that have the same parent and the same observations.

        Returns:
            Some of the pairs that differ in a hidden field, and the number of pairs, differing or not.
        """
        states, keys = batch.states, _as_bytes([parents, _observed(batch, step)])
        _, firsts, groups = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        partners, hidden = firsts[groups], _as_bytes(states[name] for name in self.fields)
        paired = (partners != np.arange(len(states))) & (states["ending"] == PLAYING)
        envs = _spread(np.flatnonzero(paired & (hidden != hidden[partners]).any(axis=1)), self._effort.pairs)
        return states[np.column_stack([partners[envs], envs])], int(paired.sum())

    def openings(self, from_board: bool) -> tuple[np.ndarray, int]:
        """Find look-alikes at the start. Large boards are never dealt alike, so `from_board` fixes one."""
        batch = Batch(self.game, self._effort.openings, checked=True)
        step = batch.reset(0)
        if from_board:
            step = batch.reset(0, board_start(self.game, step.obs[0]))
        return self._look_alikes(batch, step, np.zeros(batch.num_envs))

    def forks(self, positions: np.ndarray) -> tuple[np.ndarray, int]:
        positions = _spread(positions, self._effort.forks)
        parents = np.arange(len(positions)).repeat(self._effort.seeds_per_fork)
        batch = _holding(self.game, positions[parents])
        batch.reseed(self._rng)
        actions = random_legal_actions(positions["legal"], self._rng)
        return self._look_alikes(batch, batch.step(actions[parents]), parents)

    def play_on(self, pairs: np.ndarray) -> Iterator[np.ndarray]:
        """Yield the pairs that still look alike before each move. A pair shares its actions and draws."""
        for _ in range(self._effort.moves_per_pair):
            if not len(pairs):
                return
            yield pairs
            batch = _holding(self.game, pairs.ravel())
            batch.states["stream"][1::2] = batch.states["stream"][::2]
            actions = random_legal_actions(pairs["legal"][:, 0], self._rng)
            obs = _observed(batch, batch.step(actions.repeat(2)))
            pairs = batch.states.reshape(-1, 2)
            pairs = pairs[(obs[::2] == obs[1::2]).all(axis=1) & (pairs["ending"][:, 0] == PLAYING)]

    def leaked_fields(self, pairs: np.ndarray) -> list[str]:
        """List the hidden fields that give look-alikes different afterstates."""
        first, second = pairs[:, 0].copy(), pairs[:, 1].copy()
        second["stream"] = first["stream"]  # Another check tests whether `act` draws at random.
        unlike = (_afterstates(self.game, first) != _afterstates(self.game, second)).any(axis=1)
        if not unlike.any():
            return []
        first, second = first[unlike], second[unlike]
        return self.fields_that_matter(first, second) or self.differing_fields(first, second)


def check_hidden_fields(game: Game) -> str | None:
    """Raise `AssertionError` if the afterstates of look-alikes differ.

    Args:
        game: The game to check.

    Returns:
        A note on the hidden fields that afterstates depend on and on what could not be checked, or None.
    """
    if game.continuous or not game.hidden_fields:
        return None
    probe = _Probe(game)
    positions = probe.positions()
    found = {
        "as an episode is dealt": probe.openings(from_board=False),
        "as an episode starts from a given board": probe.openings(from_board=True),
        "in a move": probe.forks(positions),
    }
    for first_pairs, _ in found.values():
        for pairs in probe.play_on(first_pairs):
            if secrets := probe.leaked_fields(pairs):
                raise AssertionError(
                    f"afterstates give away the hidden {_names(secrets)}: two episodes in which a player has "
                    "seen the same have different afterstates. Do not draw a secret in advance: draw it in "
                    "`chance`, in the move that reveals it"
                )
    donors = np.random.default_rng(0).permutation(positions)
    if not (fields := probe.fields_that_matter(positions, donors)):
        return None
    compared = sum(count for _, count in found.values())
    notes = [
        f"afterstates depend on the hidden {_names(fields)}, which gave nothing away in {compared:,} pairs "
        "of episodes that looked alike"
    ]
    notes += [
        f"not checked: whether a secret is drawn {when}, since no two seeds looked alike there"
        for when, (_, count) in found.items()
        if not count
    ]
    return "\n".join(notes)
