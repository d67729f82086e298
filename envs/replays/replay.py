"""`Replay` stores an episode as its first state and its actions, so that it can be played again."""

import copy
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..batch import Batch
from ..events import Event
from ..game import Game
from ..registry import resolve
from ..state.records import Record


class Move(NamedTuple):
    """One move of an episode.

    Attributes:
        action: The action that was played.
        events: What happened during the move, in order.
        after: The state after the move.
    """

    action: float
    events: list[Event]
    after: Record


def play_move(batch: Batch, action: float) -> Move:
    """Play an action in a batch of one env, and return the move with its events."""
    events = batch.events(action)
    batch.step([action])
    return Move(action, events, batch.states.copy()[0])


class Replay:
    """A recorded episode. It displays as a video in a notebook.

    Args:
        game: The game that was played.
        start: The `states` of a batch of one env, before the first move. They include the RNG.

    Attributes:
        actions: The actions so far, in order.
        last: The state after the latest action, as an array of one record.
        rests: The state after each move, if the game's rules are plain Python. Physics repeats exactly only
            on one platform, so the actions alone would not be enough.
        players: The name of the player in each seat, or nothing if they are not known.
        seed: The episode's seed, if it is known.
        values: The mover's action values for each move that has them, by the move's index.
        values_are: What the values of each seat's player mean, or None for a player with none.
    """

    def __init__(self, game: Game, start: np.ndarray) -> None:
        self.game = game
        self.start = self.last = start.copy()
        self.actions: list[float] = []
        self.rests: list[np.ndarray] = []
        self.players: Sequence[str] = ()
        self.seed: int | None = None
        self.values: dict[int, np.ndarray] = {}
        self.values_are: Sequence[str | None] = ()

    def add(self, action: float, after: np.ndarray) -> None:
        """Append a move.

        Args:
            action: The action that was played.
            after: The `states` of the batch of one env, after the move. They are copied.
        """
        self.actions.append(action)
        self.last = after.copy()
        if not self.game.compiled:
            self.rests.append(self.last)

    def _repr_html_(self) -> str:
        """Show the episode in a notebook, as a video."""
        return resolve("swipegym.render.notebook:replay_html")(self)

    def snapshot(self) -> "Replay":
        """Copy the replay as it is now.

        Returns:
            A replay that later calls to `add` on this one do not change.
        """
        return self.until(len(self.actions), self.last)

    def until(self, moves: int, last: np.ndarray) -> "Replay":
        """Copy the start of the replay.

        Args:
            moves: How many moves to keep.
            last: The state after that many moves, as `positions` gives it.

        Returns:
            A replay to which other moves can be added.
        """
        start = copy.copy(self)
        start.actions, start.rests, start.last = self.actions[:moves], self.rests[:moves], last
        start.values = {move: values for move, values in self.values.items() if move < moves}
        return start

    def positions(self) -> Iterator[np.ndarray]:
        """Find the state after each move. This is much faster than `moves`.

        Returns:
            An iterator over the states, each as an array of one record.
        """
        if self.rests:
            yield from self.rests
            return
        batch = Batch(self.game, when_over="refuse")
        batch.restore(self.start)
        for action in self.actions:
            batch.step_one(action)
            yield batch.states.copy()

    def moves(self) -> Iterator[Move]:
        """Play the episode again from its first state.

        Returns:
            An iterator over the moves, each with its action, its events and the state after it.
        """
        batch = Batch(self.game, when_over="refuse")
        batch.restore(self.start)
        for index, action in enumerate(self.actions):
            move = play_move(batch, action)
            if self.rests:
                batch.restore(self.rests[index])
            yield move._replace(after=batch.states.copy()[0])
