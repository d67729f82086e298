"""A pymunk space for one move. It is built from the state's arrays, and written back to them."""

import math

import numpy as np
import pymunk

from ..events import note
from ..state.records import Record
from .bodies import BOX, CORNER_RADIUS, GRAVITY
from .levels import BoxEvent

SUBSTEP_SECONDS = 1 / 120
MAX_SUBSTEPS = 360

_MASS, _MOMENT = 1.0, 1 / 6
# Pymunk multiplies the values of the two shapes in contact.
_FRICTION, _ELASTICITY = 0.45, 0.42
_WALL_RADIUS = 2.0
_QUIETEST_HIT = 2.5
_CORE = [
    (x * (0.5 - CORNER_RADIUS), y * (0.5 - CORNER_RADIUS)) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))
]
_CORNERS = [
    (x * (BOX / 2 + _WALL_RADIUS), y * (BOX / 2 + _WALL_RADIUS))
    for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))
]


Tile = tuple[pymunk.Body, pymunk.Shape]
# Making a tile costs as much as several substeps, so worlds hand theirs on.
_spare_tiles: list[Tile] = []


def _spare_tile() -> Tile:
    try:
        body, shape = _spare_tiles.pop()
    except IndexError:
        body = pymunk.Body(_MASS, _MOMENT)
        shape = pymunk.Poly(body, _CORE, radius=CORNER_RADIUS)
        shape.friction, shape.elasticity = _FRICTION, _ELASTICITY
    pymunk.Body.update_position(body, 0)  # Clears the push out of an overlap that the solver left in it.
    return body, shape


class World:
    def __init__(self, patterns: np.ndarray, poses: np.ndarray, log: Record | None) -> None:
        self._patterns, self._poses, self._log = patterns, poses, log
        self._tiles: dict[int, Tile] = {}
        self._velocities: dict[int, tuple[float, float]] = {}
        self._space = space = pymunk.Space()
        space.gravity = (0, GRAVITY)
        space.damping = 0.3
        space.collision_slop = 0.004
        space.collision_bias = 0.75 ** (1 / SUBSTEP_SECONDS)
        space.idle_speed_threshold = 0.35
        space.sleep_time_threshold = 4.5 * SUBSTEP_SECONDS
        walls = [
            pymunk.Segment(space.static_body, _CORNERS[side - 1], _CORNERS[side], _WALL_RADIUS)
            for side in range(4)
        ]
        for wall in walls:
            wall.friction, wall.elasticity = _FRICTION, _ELASTICITY
        space.add(*walls)
        for index in np.flatnonzero(patterns).tolist():
            self.add(index)

    def add(self, index: int, speed: float = 0.0) -> None:
        x, y, angle = self._poses[index].tolist()
        body, shape = self._tiles[index] = _spare_tile()
        body.position, body.angle, body.velocity, body.angular_velocity = (x, y), angle, (0, speed), 0
        self._velocities[index] = (0, speed)
        self._space.add(body, shape)

    def remove(self, index: int) -> None:
        self._release([self._tiles.pop(index)])
        self._patterns[index], self._poses[index] = 0, 0

    def _release(self, tiles: list[Tile]) -> None:
        self._space.remove(*(part for tile in tiles for part in tile))
        _spare_tiles.extend(tiles)

    def close(self) -> None:
        self._release([*self._tiles.values()])

    def wake(self) -> None:
        for body, _ in self._tiles.values():
            body.activate()

    def settle(self, substeps: int) -> int:
        """Step until every tile is at rest or the fall has had `MAX_SUBSTEPS`. Returns its new count."""
        step, bodies = self._space.step, [body for body, _ in self._tiles.values()]
        awake = 0
        while bodies and substeps < MAX_SUBSTEPS:
            step(SUBSTEP_SECONDS)
            substeps += 1
            if self._log is not None:
                self._note(substeps)
            if bodies[awake].is_sleeping:
                awake = next((index for index, body in enumerate(bodies) if not body.is_sleeping), -1)
                if awake < 0:
                    break
        for index, (body, _) in self._tiles.items():
            self._poses[index] = (*body.position, math.remainder(body.angle, math.tau))
        return substeps

    def _note(self, substep: int) -> None:
        patterns = self._patterns.tolist()
        for index, (body, _) in self._tiles.items():
            if not body.is_sleeping:
                note(self._log, BoxEvent.POSED, index, substep, patterns[index], *body.position, body.angle)
                before, self._velocities[index] = self._velocities[index], body.velocity
                if (change := math.dist(before, self._velocities[index])) > _QUIETEST_HIT:
                    note(self._log, BoxEvent.HIT, index, substep, patterns[index], change)
