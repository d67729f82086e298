"""A pymunk space for one move. It is built from the state's arrays, and written back to them.

Pymunk's Python wrappers would take longer than the physics does, so the work for each tile or substep calls
Chipmunk's C functions directly.
"""

import itertools
import math
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pymunk
from pymunk._chipmunk_cffi import lib

from ..events import Event, note
from .bodies import BOX, CORNER_RADIUS, GRAVITY
from .levels import TURN_SECONDS, BoxEvent, turn_left

chipmunk: Any = lib

_LONGEST_FALL_SECONDS = 3
_MASS, _MOMENT = 1.0, 1 / 6
# Gravity rotates in this fraction of a turn's time. With a slower rotation, turning the box over and over
# stirs the tiles so well that it outscores planning.
_SWING_SHARE = 0.35
_WALL_RADIUS = 2.0
_QUIETEST_HIT = 2.5
_SIGNS = ((-1, -1), (1, -1), (1, 1), (-1, 1))
_CORE = [(x * (0.5 - CORNER_RADIUS), y * (0.5 - CORNER_RADIUS)) for x, y in _SIGNS]
_CORNERS = [(x * (BOX / 2 + _WALL_RADIUS), y * (BOX / 2 + _WALL_RADIUS)) for x, y in _SIGNS]


class Physics(NamedTuple):
    """The constants of one version's physics."""

    on_contact: bool
    """Whether tiles match as they collide, and move as the box turns."""
    substep_seconds: float
    gravity: float
    drop_speed: float
    friction: float
    elasticity: float
    """Pymunk multiplies the elasticities of two shapes in contact, and likewise their frictions."""
    iterations: int
    idle_speed: float
    idle_substeps: float
    """A tile rests after this many substeps below `idle_speed`. The top of a bounce must take fewer."""

    @property
    def most_substeps(self) -> int:
        return round(_LONGEST_FALL_SECONDS / self.substep_seconds)

    def turn_substeps(self, turns: int) -> int:
        return round(TURN_SECONDS[turns] / self.substep_seconds) * self.on_contact


PHYSICS = {
    "rest": Physics(False, 1 / 120, GRAVITY, 11.0, 0.45, 0.42, 10, 0.35, 4.5),
    "contact": Physics(True, 1 / 90, 76.0, 14.0, 0.32, 0.62, 6, 0.82, 2.5),
}


@cache
def _swinging_gravity(physics: Physics, turns: int) -> list[tuple[float, float]]:
    """List the gravity at each substep of a turn, in the box's new frame, with the last substep first."""
    substeps, gravity = round(_SWING_SHARE * physics.turn_substeps(turns)), physics.gravity
    angles = (turn_left(turns, 1 - left / substeps) for left in range(substeps))
    return [(-gravity * math.sin(angle), gravity * math.cos(angle)) for angle in angles]


class _Piece:
    """A tile or the box. Making a piece costs as much as several substeps, so worlds reuse pieces."""

    def __init__(self, body: pymunk.Body, *shapes: pymunk.Shape) -> None:
        self._physics: Physics | None = None
        self.owners, self.body, self.shapes = (body, *shapes), body._body, [shape._shape for shape in shapes]

    def enter(self, space: Any, physics: Physics, pattern: int) -> None:
        chipmunk.cpSpaceAddBody(space, self.body)
        for shape in self.shapes:
            if physics is not self._physics:
                chipmunk.cpShapeSetFriction(shape, physics.friction)
                chipmunk.cpShapeSetElasticity(shape, physics.elasticity)
            if pattern:
                chipmunk.cpShapeSetCollisionType(shape, pattern)
            chipmunk.cpSpaceAddShape(space, shape)
        self._physics = physics

    def leave(self, space: Any) -> None:
        for shape in self.shapes:
            chipmunk.cpSpaceRemoveShape(space, shape)
        chipmunk.cpSpaceRemoveBody(space, self.body)


def _new_tile() -> _Piece:
    body = pymunk.Body(_MASS, _MOMENT)
    return _Piece(body, pymunk.Poly(body, _CORE, radius=CORNER_RADIUS))


def _new_box() -> _Piece:
    body = pymunk.Body(body_type=pymunk.Body.STATIC)
    return _Piece(
        body, *(pymunk.Segment(body, _CORNERS[side - 1], _CORNERS[side], _WALL_RADIUS) for side in range(4))
    )


@cache
def _spares(make: Any) -> list[_Piece]:
    """Return the unused pieces. A global list would differ between a worker process and its parent."""
    return []


@cache
def _open_worlds() -> set["World"]:
    """Return the unclosed worlds. One that an exception interrupted stays here, as freeing it may crash."""
    return set()


def _spare(make: Any) -> _Piece:
    try:
        return _spares(make).pop()
    except IndexError:
        return make()


def _note_collision(arbiter: pymunk.Arbiter, space: pymunk.Space, collided: list[Any]) -> None:
    """Record a collision. The bodies are removed after the substep, since removal is not safe during one."""
    collided.extend(arbiter.shapes)


class World:
    """The pymunk space for one move.

    The poses are in the frame of the box after its `turns`, so gravity rotates instead of the box.
    """

    def __init__(
        self, patterns: np.ndarray, poses: np.ndarray, physics: Physics, turns: int, log: list[Event] | None
    ) -> None:
        self.patterns, self.poses, self.physics, self._log = patterns, poses, physics, log
        self._gravities = [*_swinging_gravity(physics, turns)]
        self._tiles: dict[int, _Piece] = {}
        self._velocities: dict[int, tuple[float, float]] = {}
        self._collided: list[Any] = []
        self._counts = [0] * 256
        _open_worlds().add(self)
        self._owner = pymunk.Space()
        self._space = space = self._owner._space
        chipmunk.cpSpaceSetGravity(space, (0, physics.gravity))
        chipmunk.cpSpaceSetDamping(space, 0.3)
        chipmunk.cpSpaceSetCollisionSlop(space, 0.004)
        chipmunk.cpSpaceSetCollisionBias(space, 0.75 ** (1 / physics.substep_seconds))
        chipmunk.cpSpaceSetIterations(space, physics.iterations)
        chipmunk.cpSpaceSetIdleSpeedThreshold(space, physics.idle_speed)
        chipmunk.cpSpaceSetSleepTimeThreshold(space, physics.idle_substeps * physics.substep_seconds)
        self._box = _spare(_new_box)
        self._box.enter(space, physics, 0)
        for index, (pattern, pose) in enumerate(zip(patterns.tolist(), poses.tolist(), strict=True)):
            if pattern:
                self.add(index, pattern, pose)

    def add(self, index: int, pattern: int, pose: Any, speed: float = 0.0) -> None:
        tile = self._tiles[index] = _spare(_new_tile)
        chipmunk.cpBodyUpdatePosition(tile.body, 0)  # Clear any overlap correction from its last use.
        chipmunk.cpBodySetPosition(tile.body, pose[:2])
        chipmunk.cpBodySetAngle(tile.body, pose[2])
        chipmunk.cpBodySetVelocity(tile.body, (0, speed))
        chipmunk.cpBodySetAngularVelocity(tile.body, 0)
        self._velocities[index] = (0, speed)
        tile.enter(self._space, self.physics, pattern)
        self._counts[pattern] += 1
        if self._counts[pattern] == 2 and self.physics.on_contact:
            self._owner.on_collision(pattern, pattern, _note_collision, data=self._collided)

    def remove(self, index: int) -> None:
        self._tiles[index].leave(self._space)
        _spares(_new_tile).append(self._tiles.pop(index))
        self.patterns[index], self.poses[index] = 0, 0

    def close(self) -> None:
        """Free the pieces for reuse. Skip this after an exception, which may leave a piece half added."""
        for piece in (*self._tiles.values(), self._box):
            piece.leave(self._space)
        _spares(_new_tile).extend(self._tiles.values())
        _spares(_new_box).append(self._box)
        for handler in self._owner._handlers.values():  # Break a reference cycle that would keep the space.
            handler._space = None  # pyright: ignore[reportAttributeAccessIssue]
        _open_worlds().remove(self)

    def wake(self) -> None:
        for tile in self._tiles.values():
            chipmunk.cpBodyActivate(tile.body)

    def settle(self, substeps: int) -> tuple[int, int]:
        """Step until every tile rests, a matching pair collides, or the fall reaches its limit of substeps.

        Args:
            substeps: The number of substeps that the fall has already had.

        Returns:
            The new number of substeps, and the bit set of the tiles that collided with their own pattern.
        """
        step, is_sleeping, space = chipmunk.cpSpaceStep, chipmunk.cpBodyIsSleeping, self._space
        bodies, gravities, collided = (
            [tile.body for tile in self._tiles.values()],
            self._gravities,
            self._collided,
        )
        seconds, most, logs = self.physics.substep_seconds, self.physics.most_substeps, self._log is not None
        awake = bodies[0] if bodies else None
        if not bodies:
            gravities.clear()
            chipmunk.cpSpaceSetGravity(space, (0, self.physics.gravity))
        while awake and substeps < most and not collided:
            if gravities:
                chipmunk.cpSpaceSetGravity(space, gravities.pop())  # This wakes every tile.
            step(space, seconds)
            substeps += 1
            if logs:
                self._note(substeps)
            if not gravities and is_sleeping(awake):
                awake = next(itertools.filterfalse(is_sleeping, bodies), None)
        poses: Any = self.poses.data
        for index, tile in self._tiles.items():
            poses[index, 0], poses[index, 1], poses[index, 2] = _pose(tile.body)
        matched = (
            sum(1 << index for index, tile in self._tiles.items() if tile.owners[1] in collided)
            if collided
            else 0
        )
        collided.clear()
        return substeps, matched

    def _note(self, substep: int) -> None:
        patterns = self.patterns.tolist()
        for index, tile in self._tiles.items():
            if not chipmunk.cpBodyIsSleeping(tile.body):
                note(self._log, BoxEvent.POSED, index, substep, patterns[index], *_pose(tile.body))
                velocity = chipmunk.cpBodyGetVelocity(tile.body)
                before, self._velocities[index] = self._velocities[index], (velocity.x, velocity.y)
                if (change := math.dist(before, self._velocities[index])) > _QUIETEST_HIT:
                    note(self._log, BoxEvent.HIT, index, substep, patterns[index], change)


def _pose(body: Any) -> tuple[float, float, float]:
    position = chipmunk.cpBodyGetPosition(body)
    return position.x, position.y, math.remainder(chipmunk.cpBodyGetAngle(body), math.tau)
