"""Compiled geometry of the physics game's tiles.

A tile is one unit wide. The box is centred on the origin, with y down. `patterns[body]` is 0 where there is
no tile, and `poses[body]` is x, y and the angle clockwise.
"""

import math

import numpy as np

from ..compiling import rule, shared_rule
from ..compiling.intrinsics import stack_bytes
from .levels import SIZE

BODIES = SIZE * SIZE
BOX = 5.25
CORNER_RADIUS = 0.12
GRAVITY = 48.0
LANE = BOX / SIZE
# This exceeds the box's spare width, so neighbours in a row match however they are spaced.
TOUCHING_GAP = 0.3
# Tiles that meet only corner to corner are √2 apart, and do not look as if they touch.
_TOUCHING_REACH = 1.3
# A new tile may start this far into the side of another, which it pushes away.
_NUDGE = 0.14
_SUPPORTING_GAP = 0.05
_CORE = 0.5 - CORNER_RADIUS


@shared_rule
def cell_centre(cell: int) -> tuple[float, float]:
    """Return a cell's x and y. The lanes share the box's spare width, and rows stack up from the floor."""
    return (cell % SIZE - (SIZE - 1) / 2) * LANE, BOX / 2 - (SIZE - 0.5 - cell // SIZE)


@rule
def _half_extent(angle: float) -> float:
    return _CORE * (abs(math.cos(angle)) + abs(math.sin(angle))) + CORNER_RADIUS


@rule
def _gap(poses: np.ndarray, first: int, second: int) -> float:
    """Return the widest gap between two tiles along a face's normal. It is negative if they overlap."""
    x, y = poses[second, 0] - poses[first, 0], poses[second, 1] - poses[first, 1]
    apart = 0.0
    for angle in (poses[first, 2], poses[second, 2]):
        cos, sin = math.cos(angle), math.sin(angle)
        apart = max(apart, abs(x * cos + y * sin), abs(y * cos - x * sin))
    return apart - 0.5 - _half_extent(poses[first, 2] - poses[second, 2])


@rule
def _distance_squared(poses: np.ndarray, body: int, x: float, y: float) -> float:
    return (poses[body, 0] - x) ** 2 + (poses[body, 1] - y) ** 2


@rule
def turn_poses(patterns: np.ndarray, poses: np.ndarray, turns: int) -> None:
    """Rotate the poses into the frame of the box after `turns` quarter turns clockwise."""
    for body in range(BODIES):
        if patterns[body]:
            for _ in range(turns):
                poses[body, 0], poses[body, 1] = -poses[body, 1], poses[body, 0]
            poses[body, 2] += turns * math.pi / 2


@rule
def survey(patterns: np.ndarray, poses: np.ndarray) -> tuple[int, float]:
    """Return the bit set of the tiles that match, and the deepest overlap with a tile or a wall."""
    matched, overlap = 0, 0.0
    for first in range(BODIES):
        if patterns[first]:
            furthest = max(abs(poses[first, 0]), abs(poses[first, 1])) + _half_extent(poses[first, 2])
            overlap = max(overlap, furthest - BOX / 2)
            for second in range(first):
                apart = _distance_squared(poses, first, poses[second, 0], poses[second, 1])
                if patterns[second] and apart < _TOUCHING_REACH**2:
                    gap = _gap(poses, first, second)
                    overlap = max(overlap, -gap)
                    if patterns[first] == patterns[second] and gap < TOUCHING_GAP:
                        matched |= 1 << first | 1 << second
    return matched, overlap


@rule
def any_afloat(patterns: np.ndarray, poses: np.ndarray) -> bool:
    """Return whether some tile has neither the floor nor another tile under it."""
    for body in range(BODIES):
        held = not patterns[body] or poses[body, 1] + _half_extent(poses[body, 2]) > BOX / 2 - _SUPPORTING_GAP
        for other in range(0 if held else BODIES):
            below = patterns[other] and poses[other, 1] > poses[body, 1] - _SUPPORTING_GAP and other != body
            near = below and _distance_squared(poses, body, poses[other, 0], poses[other, 1]) < 2
            held = held or (near and _gap(poses, body, other) < _SUPPORTING_GAP)
        if not held:
            return True
    return False


@rule
def touching_groups(patterns: np.ndarray, poses: np.ndarray, group: int) -> int:
    """Extend a bit set of tiles with all tiles that connect to them through tiles of the same pattern."""
    before = 0
    while group != before:
        before = group
        for first in range(BODIES):
            for second in range(BODIES if before >> first & 1 else 0):
                near = (
                    _distance_squared(poses, first, poses[second, 0], poses[second, 1]) < _TOUCHING_REACH**2
                )
                if near and patterns[first] == patterns[second] and _gap(poses, first, second) < TOUCHING_GAP:
                    group |= 1 << second
    return group


@rule
def measure_room(patterns: np.ndarray, poses: np.ndarray, room: np.ndarray) -> None:
    """Write into `room` how many new tiles fit in each lane, measured from the lid down."""
    for lane in range(SIZE):
        clear = BOX
        for body in range(BODIES):
            reach = _half_extent(poses[body, 2])
            if patterns[body] and abs(poses[body, 0] - cell_centre(lane)[0]) < 0.5 + reach - _NUDGE:
                clear = min(clear, poses[body, 1] - reach + BOX / 2)
        room[lane] = max(clear + 0.02, 0.0)


@rule
def assign_cells(patterns: np.ndarray, poses: np.ndarray, cells: np.ndarray) -> None:
    """Give each tile a cell of its own, such that no swap brings two tiles nearer to their cells."""
    owner = stack_bytes(BODIES)
    for cell in range(BODIES):
        owner[cell] = cell
    swapped = True
    while swapped:
        swapped = False
        for cell in range(BODIES):
            for other in range(cell):
                here, there = cell_centre(cell), cell_centre(other)
                gain = 0.0
                for body, sign in ((owner[cell], 1.0), (owner[other], -1.0)):
                    if patterns[body]:
                        gain += sign * (
                            _distance_squared(poses, body, *here) - _distance_squared(poses, body, *there)
                        )
                if gain > 1e-9:
                    owner[cell], owner[other], swapped = owner[other], owner[cell], True
    for cell in range(BODIES):
        cells[cell] = patterns[owner[cell]]
