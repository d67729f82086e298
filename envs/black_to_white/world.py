"""A pymunk space for one move. It is built from the state's arrays, and written back to them.

The poses are in the frame of the box after its turn, so gravity rotates instead of the box.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ..compiling import rule
from ..compiling.chipmunk import call, note_collisions
from ..events import emit
from ..state.records import Record, record_type
from .bodies import BODIES, BOX, CORNER_RADIUS, GRAVITY
from .levels import PATTERNS, TURN_SECONDS, BoxEvent, turn_left

_LONGEST_FALL_SECONDS = 3
_MASS, _MOMENT = 1.0, 1 / 6
# Gravity rotates in this fraction of a turn's time. With a slower rotation, turning the box over and over
# stirs the tiles so well that it outscores planning.
_SWING_SHARE = 0.35
_WALL_RADIUS = 2.0
_QUIETEST_HIT = 2.5
_SIGNS = ((-1, -1), (1, -1), (1, 1), (-1, 1))
_CORE, _CORNERS = np.multiply(_SIGNS, 0.5 - CORNER_RADIUS), np.multiply(_SIGNS, BOX / 2 + _WALL_RADIUS)
_PATTERN_COUNT, _LONGEST_SWING = len(PATTERNS), 32

WORLD = record_type(
    [
        ("space", "u8"),
        ("box", "u8"),
        ("walls", "u8", (4,)),
        ("bodies", "u8", (BODIES,)),
        ("shapes", "u8", (BODIES,)),
        (
            "order",
            "i8",
            (BODIES,),
        ),  # The tiles in the order of their adding, which decides that of their waking.
        ("count", "i8"),
        ("collided", "i8", (1,)),
        ("turns", "i8"),
        ("swing_left", "i8"),
        ("velocities", "f8", (BODIES, 2)),
    ]
)
"""The record that the rules here call `world`."""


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

    def tables(self) -> dict[str, Any]:
        """Return these constants for `pack`, with what follows from them."""
        turn_substeps = [round(each / self.substep_seconds) * self.on_contact for each in TURN_SECONDS]
        swing_substeps = [round(_SWING_SHARE * substeps) for substeps in turn_substeps]
        # The gravity at each substep of each turn, in the box's new frame, with the last substep first.
        swings = np.zeros((len(TURN_SECONDS), _LONGEST_SWING, 2))
        for turns, substeps in enumerate(swing_substeps):
            for left in range(substeps):
                angle = turn_left(turns, 1 - left / substeps)
                swings[turns, left] = -self.gravity * math.sin(angle), self.gravity * math.cos(angle)
        return self._asdict() | {
            "most_substeps": round(_LONGEST_FALL_SECONDS / self.substep_seconds),
            "collision_bias": 0.75 ** (1 / self.substep_seconds),
            "turn_substeps": turn_substeps,
            "swing_substeps": swing_substeps,
            "swings": swings,
        }


PHYSICS = {
    "rest": Physics(False, 1 / 120, GRAVITY, 11.0, 0.45, 0.42, 10, 0.35, 4.5),
    "contact": Physics(True, 1 / 90, 76.0, 14.0, 0.32, 0.62, 6, 0.82, 2.5),
}


@rule
def _add_shape(world: Record, tables: Record, shape: int) -> None:
    call("cpShapeSetFriction", (shape, tables.friction))
    call("cpShapeSetElasticity", (shape, tables.elasticity))
    call("cpSpaceAddShape", (world.space, shape))


@rule
def open_world(world: Record, state: Record, tables: Record, turns: int) -> None:
    """Make the space, the box and the state's tiles. `close_world` must follow."""
    world.space = space = call("cpSpaceNew", ())
    world.turns, world.swing_left = turns, tables.swing_substeps[turns]
    call("cpSpaceSetGravity", (space, (0.0, tables.gravity)))
    call("cpSpaceSetDamping", (space, 0.3))
    call("cpSpaceSetCollisionSlop", (space, 0.004))
    call("cpSpaceSetCollisionBias", (space, tables.collision_bias))
    call("cpSpaceSetIterations", (space, tables.iterations))
    call("cpSpaceSetIdleSpeedThreshold", (space, tables.idle_speed))
    call("cpSpaceSetSleepTimeThreshold", (space, tables.idle_substeps * tables.substep_seconds))
    for pattern in range(1, 1 + _PATTERN_COUNT * tables.on_contact):
        note_collisions(
            call("cpSpaceAddCollisionHandler", (space, pattern, pattern)), world.collided.ctypes.data
        )
    world.box = call("cpSpaceAddBody", (space, call("cpBodyNewStatic", ())))
    for side in range(4):
        start, end = (_CORNERS[side - 1, 0], _CORNERS[side - 1, 1]), (_CORNERS[side, 0], _CORNERS[side, 1])
        world.walls[side] = call("cpSegmentShapeNew", (world.box, start, end, _WALL_RADIUS))
        _add_shape(world, tables, world.walls[side])
    for tile in range(BODIES):
        if state.patterns[tile]:
            add_tile(world, state, tables, tile, 0.0)


@rule
def add_tile(world: Record, state: Record, tables: Record, tile: int, speed: float) -> None:
    world.bodies[tile] = body = call("cpBodyNew", (_MASS, _MOMENT))
    world.shapes[tile] = shape = call(
        "cpPolyShapeNewRaw", (body, len(_CORE), _CORE.ctypes.data, CORNER_RADIUS)
    )
    world.order[world.count], world.velocities[tile, 0], world.velocities[tile, 1] = tile, 0.0, speed
    world.count += 1
    call("cpBodySetPosition", (body, (state.poses[tile, 0], state.poses[tile, 1])))
    call("cpBodySetAngle", (body, state.poses[tile, 2]))
    call("cpBodySetVelocity", (body, (0.0, speed)))
    call("cpShapeSetCollisionType", (shape, state.patterns[tile]))
    call("cpShapeSetUserData", (shape, 1 << tile))
    call("cpSpaceAddBody", (world.space, body))
    _add_shape(world, tables, shape)


@rule
def _free_tile(world: Record, tile: int) -> None:
    call("cpShapeFree", (world.shapes[tile],))
    call("cpBodyFree", (world.bodies[tile],))


@rule
def remove_tile(world: Record, state: Record, tile: int) -> None:
    call("cpSpaceRemoveShape", (world.space, world.shapes[tile]))
    call("cpSpaceRemoveBody", (world.space, world.bodies[tile]))
    _free_tile(world, tile)
    kept = 0
    for other in world.order[: world.count]:
        world.order[kept] = other
        kept += other != tile
    world.count, state.patterns[tile] = kept, 0
    for axis in range(3):
        state.poses[tile, axis] = 0


@rule
def close_world(world: Record) -> None:
    wake(world)  # Chipmunk frees a sleeping tile's contacts only when it wakes.
    call("cpSpaceFree", (world.space,))  # First, as it still reads the bodies.
    for tile in world.order[: world.count]:
        _free_tile(world, tile)
    for side in range(4):
        call("cpShapeFree", (world.walls[side],))
    call("cpBodyFree", (world.box,))


@rule
def wake(world: Record) -> None:
    for tile in world.order[: world.count]:
        call("cpBodyActivate", (world.bodies[tile],))


@rule
def _pose(body: int) -> tuple[float, float, float]:
    """Return a body's x, y and angle. The angle is exactly `math.remainder`'s, which numba lacks."""
    (x, y), angle = call("cpBodyGetPosition", (body,)), call("cpBodyGetAngle", (body,))
    size = abs(angle) % (4 * math.pi)
    if size > math.pi:
        size -= 2 * math.pi
        size -= 2 * math.pi * (size >= math.pi)
    return x, y, size * math.copysign(1, angle)


@rule
def _note_motion(world: Record, state: Record, substep: int, log: Record | None) -> None:
    for tile in world.order[: world.count]:
        body, before = world.bodies[tile], world.velocities[tile]
        if not call("cpBodyIsSleeping", (body,)):
            x, y, angle = _pose(body)
            emit(log, BoxEvent.POSED, tile, substep, state.patterns[tile], x, y, angle)
            across, down = call("cpBodyGetVelocity", (body,))
            change = math.hypot(across - before[0], down - before[1])
            before[0], before[1] = across, down
            if change > _QUIETEST_HIT:
                emit(log, BoxEvent.HIT, tile, substep, state.patterns[tile], change)


@rule
def settle(
    world: Record, state: Record, tables: Record, substeps: int, log: Record | None
) -> tuple[int, int]:
    """Step until every tile rests, a matching pair collides, or the fall reaches its limit of substeps.

    Args:
        world: The move's world.
        state: The env's state, which gets the new poses.
        tables: The game's tables.
        substeps: The number of substeps that the fall has already had.
        log: The event log, or None.

    Returns:
        The new number of substeps, and the bit set of the tiles that collided with their own pattern.
    """
    is_moving, world.collided[0] = world.count > 0, 0
    if not is_moving:
        world.swing_left = 0
        call("cpSpaceSetGravity", (world.space, (0.0, tables.gravity)))
    while is_moving and substeps < tables.most_substeps and not world.collided[0]:
        if world.swing_left:
            world.swing_left -= 1
            gravity = tables.swings[world.turns, world.swing_left]
            call("cpSpaceSetGravity", (world.space, (gravity[0], gravity[1])))  # This wakes every tile.
        call("cpSpaceStep", (world.space, tables.substep_seconds))
        substeps += 1
        if log is not None:
            _note_motion(world, state, substeps, log)
        is_moving = world.swing_left > 0
        for tile in world.order[: world.count]:
            is_moving = is_moving or not call("cpBodyIsSleeping", (world.bodies[tile],))
    for tile in world.order[: world.count]:
        state.poses[tile, 0], state.poses[tile, 1], state.poses[tile, 2] = _pose(world.bodies[tile])
    return substeps, world.collided[0]
