"""A game as its first state and its actions, from which every move can be played again."""

import copy
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..batch import Batch
from ..events import Event
from ..game import Game
from ..registry import resolve
from ..state.records import Record


class Move(NamedTuple):
    action: float
    events: list[Event]
    after: Record


def play_move(batch: Batch, action: float) -> Move:
    """Step a batch of one, and say what happened."""
    events = batch.events(action)
    batch.step([action])
    return Move(action, events, batch.states.copy()[0])


class Replay:
    def __init__(self, game: Game, start: np.ndarray) -> None:
        """`start` is the states of a batch of one."""
        self.game = game
        self.start = self.last = start.copy()
        self.actions: list[float] = []
        self.rests: list[np.ndarray] = []
        """Physics is exact only on one platform, so its states after each move are kept too."""

    def add(self, action: float, after: np.ndarray) -> None:
        self.actions.append(action)
        self.last = after.copy()
        if not self.game.compiled:
            self.rests.append(self.last)

    def _repr_html_(self) -> str:
        """Show the episode in a notebook, as a video."""
        return resolve("swipegym.render.notebook:replay_html")(self)

    def snapshot(self) -> "Replay":
        """A copy that later moves leave alone."""
        frozen = copy.copy(self)
        frozen.actions, frozen.rests = [*self.actions], [*self.rests]
        return frozen

    def moves(self) -> Iterator[Move]:
        batch = Batch(self.game, when_over="refuse")
        batch.restore(self.start)
        for index, action in enumerate(self.actions):
            move = play_move(batch, action)
            if self.rests:
                batch.restore(self.rests[index])
            yield move._replace(after=batch.states.copy()[0])
