"""Turns the events of a move of Black To White into where its tiles are at each moment."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ....envs.black_to_white import bodies
from ....envs.black_to_white.bodies import cell_centre
from ....envs.black_to_white.levels import SIZE, TURN_SECONDS, BoxEvent, turn_angle, turn_left
from ....envs.compiling import from_python
from ....envs.events import Event, Kind
from ....envs.state.records import Record
from ...drawing.easing import ease_out, progress

_FLASH_SECONDS, _BURST_SECONDS, _ENTRY_SECONDS = 0.13, 0.04, 0.07
_HIT_SECONDS, _BOUNCE = 0.05, 0.16
_STILL, _FURTHEST = 0.004, bodies.BOX / 2 - 0.46
_measure_room = from_python(bodies.measure_room)


class Cube(NamedTuple):
    pattern: int
    x: float
    y: float
    angle: float = 0.0
    zoom: float = 1.0
    flash: float = 0.0


Cubes = dict[int, Cube]
"""The tiles in the box, keyed by body in the physics game, and by cell in the grid game."""


class Phase(NamedTuple):
    start: float
    seconds: float
    at: Callable[[float], tuple[Cubes, float]]
    """Gives the cubes and the box's angle, from the time within the phase."""


class Hit(NamedTuple):
    time: float
    speed: float


class Match(NamedTuple):
    time: float
    place_in_chain: int
    cubes: list[Cube]
    tilt: float


def resting_cubes(state: Record) -> Cubes:
    if "poses" in state.dtype.names:
        rows = zip(state.patterns.tolist(), state.poses.tolist(), strict=True)
        return {body: Cube(pattern, *pose) for body, (pattern, pose) in enumerate(rows) if pattern}
    return {cell: Cube(value, *cell_centre(cell)) for cell, value in enumerate(state.cells.tolist()) if value}


def blocked_lanes(state: Record) -> list[bool]:
    """Say of each lane whether it has no room for a new tile, as the box stands."""
    patterns, poses, room = np.zeros(bodies.BODIES, "u1"), np.zeros((bodies.BODIES, 3)), np.empty(SIZE, "u1")
    for body, cube in resting_cubes(state).items():
        patterns[body], poses[body] = cube.pattern, (cube.x, cube.y, cube.angle)
    _measure_room(patterns, poses, room)
    return (room == 0).tolist()


class BoxMotion:
    """One move as a series of phases: the box turns, and then tiles fall and matches flash in turn."""

    def __init__(self, before: Record, events: list[Event]) -> None:
        self.phases: list[Phase] = []
        self.hits: list[Hit] = []
        self.matches: list[Match] = []
        self.seconds = 0.0
        self._cubes = resting_cubes(before)
        self._simulated = "poses" in before.dtype.names
        self._turns, self._substep_seconds = events[0].value, events[0].x
        self._turn_substeps, self._substeps_drawn = events[0].source, 0
        self._turn(self._turns)
        fall: list[Event] = []
        in_flight = False
        for event in events[1:]:
            if event.kind != BoxEvent.RESTED:
                fall.append(event)
                continue
            self._flash([event for event in fall if event.kind == Kind.POPPED], in_flight)
            in_flight = bool(self._simulated and event.value)
            self._simulated_fall(fall, in_flight) if self._simulated else self._grid_fall(fall)
            fall = []

    def at(self, time: float) -> tuple[Cubes, float]:
        """Return the cubes and the box's angle at a time within the move."""
        for phase in self.phases:
            if time < phase.start + phase.seconds:
                return phase.at(time - phase.start)
        return self._cubes, 0.0

    def _add(self, seconds: float, at: Callable[[float], tuple[Cubes, float]]) -> None:
        self.phases.append(Phase(self.seconds, seconds, at))
        self.seconds += seconds

    def _turn(self, turns: int) -> None:
        cubes, seconds = self._cubes, TURN_SECONDS[turns]
        if not self._turn_substeps:  # Otherwise the turn is part of the first fall.
            self._add(seconds, lambda time: (cubes, turn_angle(turns) - turn_left(turns, time / seconds)))
        spin = math.pi / 2 if self._simulated else 0.0
        for _ in range(turns):
            self._cubes = {
                key if self._simulated else key % SIZE * SIZE + SIZE - 1 - key // SIZE: Cube(
                    cube.pattern, -cube.y, cube.x, cube.angle + spin
                )
                for key, cube in self._cubes.items()
            }

    def _tilt(self, substeps: float) -> float:
        """Return the box's angle from its final position, after so many of the move's substeps."""
        return -turn_left(self._turns, min(substeps / self._turn_substeps, 1)) if self._turn_substeps else 0.0

    def _flash(self, popped: list[Event], in_flight: bool) -> None:
        """Flash the matched tiles and remove them. If other tiles are in flight, the pause is very short."""
        if not popped:
            return
        cubes, matched = self._cubes, {event.target for event in popped}
        seconds, tilt = _HIT_SECONDS if in_flight else _FLASH_SECONDS, self._tilt(self._substeps_drawn)

        def at(time: float) -> tuple[Cubes, float]:
            share = ease_out(time / seconds)
            return cubes | {
                key: cubes[key]._replace(flash=share, zoom=1 + 0.08 * share) for key in matched
            }, tilt

        self._add(seconds, at)
        self.matches.append(Match(self.seconds, popped[0].source, [cubes[key] for key in matched], tilt))
        self._cubes = left = {key: cube for key, cube in cubes.items() if key not in matched}
        self._add(_BURST_SECONDS / (4 if in_flight else 1), lambda _: (left, tilt))

    def _simulated_fall(self, events: list[Event], cut_short: bool) -> None:
        tick, first = self._substep_seconds, self._substeps_drawn
        new = {e.target: Cube(e.value, e.x, e.y) for e in events if e.kind == Kind.SPAWNED}
        frames, last_moving = [self._cubes | new], 0
        for event in events:
            if event.kind == BoxEvent.POSED:
                while len(frames) <= event.target:
                    frames.append(dict(frames[-1]))
                # A fast tile sinks into a wall for the one substep before it bounces.
                x, y = (min(max(each, -_FURTHEST), _FURTHEST) for each in (event.x, event.y))
                cube = Cube(event.value, x, y, event.angle)
                if math.dist(cube[1:3], frames[-1][event.source][1:3]) > _STILL:
                    last_moving = event.target
                frames[-1][event.source] = cube
            elif event.kind == BoxEvent.HIT:
                self.hits.append(Hit(self.seconds + event.target * tick, event.x))

        def at(time: float) -> tuple[Cubes, float]:
            frame, share = divmod(time / tick, 1)
            before, after = (frames[min(int(frame) + step, len(frames) - 1)] for step in (0, 1))
            cubes = {key: _between(cube, after[key], share) for key, cube in before.items()}
            return _entering(cubes, new, time), self._tilt(first + time / tick)

        # The box ends its turn even when every tile has gone.
        substeps = len(frames) - 1 if cut_short else max(last_moving, self._turn_substeps - first)
        self._substeps_drawn += substeps
        self._add(substeps * tick, at)
        self._cubes = frames[-1]

    def _grid_fall(self, events: list[Event]) -> None:
        starts = {e.target: self._cubes[e.source] for e in events if e.kind == Kind.SLID} or dict(self._cubes)
        new: Cubes = {}
        for event in events:
            if event.kind == Kind.SPAWNED:
                stacked = sum(cell % SIZE == event.target % SIZE for cell in new)
                new[event.target] = Cube(
                    event.value, cell_centre(event.target)[0], 0.5 - bodies.BOX / 2 + stacked
                )
        starts |= new
        ends = {cell: Cube(cube.pattern, *cell_centre(cell)) for cell, cube in starts.items()}
        landings = {
            cell: math.sqrt(2 * max(ends[cell].y - starts[cell].y, 0) / bodies.GRAVITY) for cell in starts
        }
        self.hits += [
            Hit(self.seconds + time, time * bodies.GRAVITY) for time in landings.values() if time > 0.1
        ]

        def at(time: float) -> tuple[Cubes, float]:
            cubes = dict(ends)
            for cell, landing in landings.items():
                start, end = starts[cell], ends[cell]
                if time < landing:
                    share = (time / landing) ** 2
                    cubes[cell] = Cube(
                        end.pattern, start.x + (end.x - start.x) * share, start.y + (end.y - start.y) * share
                    )
                else:
                    age = time - landing
                    cubes[cell] = end._replace(
                        y=end.y - max(bodies.GRAVITY * age * (_BOUNCE * landing - age / 2), 0)
                    )
            return _entering(cubes, new, time), 0.0

        self._add(max(landings.values(), default=0) * (1 + 2 * _BOUNCE), at)
        self._cubes = ends


def _between(start: Cube, end: Cube, share: float) -> Cube:
    x, y = start.x + (end.x - start.x) * share, start.y + (end.y - start.y) * share
    return Cube(start.pattern, x, y, start.angle + math.remainder(end.angle - start.angle, math.tau) * share)


def _entering(cubes: Cubes, new: Cubes, time: float) -> Cubes:
    zoom = 0.02 + 0.98 * ease_out(progress(time, 0, _ENTRY_SECONDS))
    return cubes | {key: cubes[key]._replace(zoom=zoom) for key in new}
