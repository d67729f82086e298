"""Where Bubble Shooter's field lies on screen, and the paths that shots take across it."""

import itertools
import math
from collections.abc import Iterable

from ....envs.batch import Batch
from ....envs.bubble_shooter import BubbleShooter, field
from ....envs.bubble_shooter.field import CANNON_X, CANNON_Y, CELLS, COLUMNS, BubbleEvent
from ....envs.bubble_shooter.rules import STAGGER
from ....envs.events import Event
from ....envs.state.records import Record
from ...drawing.geometry import WIDTH, Point

UNIT, CEILING = 29.2, 84.0
LEFT_WALL = (WIDTH - field.WIDTH * UNIT) / 2


def on_screen(x: float, y: float) -> Point:
    return LEFT_WALL + x * UNIT, CEILING + y * UNIT


PLACES = [
    [on_screen(*field.centre(*divmod(cell, COLUMNS), stagger)) for cell in range(CELLS)] for stagger in (0, 1)
]
CANNON = on_screen(CANNON_X, CANNON_Y)


class Path:
    """A shot's flight on screen."""

    def __init__(self, events: list[Event]) -> None:
        flights = [event for event in events if event.kind == BubbleEvent.FLEW]
        self.points = [CANNON, *(on_screen(event.x, event.y) for event in flights)]
        self._legs = [*itertools.pairwise(self.points)]
        self.lengths = [*itertools.accumulate(itertools.starmap(math.dist, self._legs), initial=0.0)]

    def at(self, flown: float) -> Point:
        for (start, end), (before, after) in zip(self._legs, itertools.pairwise(self.lengths), strict=True):
            if flown < after:
                share = (flown - before) / (after - before)
                return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share
        return self.points[-1]


def trial_shots(game: BubbleShooter, state: Record, aims: Iterable[float]) -> list[tuple[Path, Point]]:
    """Try shots with the game's rules, and return the path of each and where it lands."""
    (trial := Batch(game)).restore(state)
    shots = []
    for aim in aims:
        events = trial.events(game.action_for(aim))
        cell = next(event.target for event in events if event.kind == BubbleEvent.STUCK)
        shots.append((Path(events), PLACES[state.extras[STAGGER]][cell]))
    return shots
