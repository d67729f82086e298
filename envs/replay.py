"""A game as its first state and its actions, from which every move can be played again."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from .batch import Batch
from .events import Event
from .game import Game
from .records import Record


class Move(NamedTuple):
    action: float
    events: list[Event]
    after: Record


def play_move(batch: Batch, action: float) -> Move:
    """Step a batch of one, and say what happened."""
    events = batch.events(action)
    batch.step([action])
    return Move(action, events, batch.get_state()[0])


@dataclass
class Replay:
    game: Game
    start: np.ndarray
    """The states of a batch of one."""
    actions: list[float] = field(default_factory=list)

    def moves(self) -> Iterator[Move]:
        batch = Batch(self.game, when_over="refuse")
        batch.set_state(self.start)
        for action in self.actions:
            yield play_move(batch, action)
