"""Black To White on pymunk. Its rules are plain Python, around compiled geometry."""

import math
from contextlib import closing
from functools import partial

import numpy as np
from gymnasium import spaces

from ..adapters.observations import Observer
from ..compiling import from_python
from ..events import Kind, note
from ..game import Rules
from ..state.bounds import Bounds
from ..state.records import Record
from . import bodies, levels
from .bodies import BODIES, BOX, cell_centre
from .levels import LEVELS, PATTERNS, QUARTER_TURNS, BoxDescriber, BoxEvent, BoxGame, BoxReader
from .world import MAX_SUBSTEPS, World

DROP_SPEED = 11.0
_RESTING_OVERLAP = 0.03
_HIGHEST_POSE = np.array([BOX / 2, BOX / 2, math.pi])

_open_game, _plan_drops, _score_match = map(
    from_python, (levels.open_game, levels.plan_drops, levels.score_match)
)
_survey, _measure_room, _assign_cells = map(
    from_python, (bodies.survey, bodies.measure_room, bodies.assign_cells)
)


def _start(state: Record, tables: Record, deal: bool) -> None:
    _open_game(state, tables, deal)
    state.patterns = state.cells
    for cell in np.flatnonzero(state.cells):
        state.poses[cell, :2] = cell_centre(cell)


def _fall(state: Record, world: World, log: Record | None) -> int:
    """Until the tiles rest and none is sunk into another. Returns those that match."""
    substeps = 0
    while True:
        substeps = world.settle(substeps)
        matched, overlap = _survey(state.patterns, state.poses)
        if overlap < _RESTING_OVERLAP or substeps >= MAX_SUBSTEPS:
            note(log, BoxEvent.RESTED, 0, substeps, 0)
            return matched
        world.wake()


def _run_chain(state: Record, tables: Record, world: World, log: Record | None) -> int:
    points = place = 0
    while (matched := _fall(state, world, log)) and not state.overflowed:
        place += 1
        points += _score_match(state, tables, matched.bit_count(), place)
        for body in range(BODIES):
            if matched >> body & 1:
                note(log, Kind.POPPED, place, body, int(state.patterns[body]))
                world.remove(body)
    return points


def _turn(state: Record, swipe: int, log: Record | None) -> World:
    turns, poses = QUARTER_TURNS[swipe], state.poses
    for _ in range(turns):
        poses[:, 0], poses[:, 1] = -poses[:, 1], poses[:, 0].copy()
    poses[:, 2] += (state.patterns > 0) * (turns * math.pi / 2)
    note(log, BoxEvent.TURNED, 0, 0, turns)
    return World(state.patterns, poses, log)


def _drop(state: Record, tables: Record, world: World, log: Record | None) -> None:
    patterns, poses = state.patterns, state.poses
    _measure_room(patterns, poses, state.room)
    count = _plan_drops(state, tables)
    lanes, free = state.drop_lanes[:count].tolist(), np.flatnonzero(patterns == 0).tolist()
    for drop, (lane, body) in enumerate(zip(lanes, free, strict=False)):
        # The box stays shut, so tiles for one lane start in a stack under the lid.
        pose = (cell_centre(lane)[0], 0.5 - BOX / 2 + lanes[drop + 1 :].count(lane), 0.0)
        patterns[body], poses[body] = state.drop_patterns[drop], pose
        note(log, Kind.SPAWNED, 0, body, int(patterns[body]), *pose)
        world.add(body, DROP_SPEED)


def _play(state: Record, tables: Record, swipe: int, log: Record | None, drops: bool = True) -> int:
    """The whole move, so that one world serves both of its halves."""
    with closing(_turn(state, swipe, log)) as world:
        points = _run_chain(state, tables, world, log)
        if drops:
            _drop(state, tables, world, log)
            points += _run_chain(state, tables, world, log)
    _assign_cells(state.patterns, state.poses, state.cells)
    return points


class BodyObserver(Observer):
    """`obs_type="bodies"`: pattern, x, y and angle for each of 25 bodies, then the level."""

    needs_states = True

    def space(self) -> spaces.Space:
        high = np.append(np.tile([len(PATTERNS), *_HIGHEST_POSE], BODIES), len(LEVELS) - 1).astype(np.float32)
        low = np.append(np.tile([0, *-_HIGHEST_POSE], BODIES), 0).astype(np.float32)
        return spaces.Box(low, high)

    def encode(self, seen: np.ndarray, states: np.ndarray) -> np.ndarray:
        tiles = np.concatenate([states["patterns"][..., None], states["poses"]], axis=-1)
        return np.concatenate([tiles.reshape(len(states), -1), states["extras"]], axis=-1, dtype=np.float32)

    def decode(self, observations: np.ndarray) -> np.ndarray:
        seen = np.zeros((len(observations), BODIES + 1), np.uint8)
        for observation, row in zip(observations, seen, strict=True):
            tiles = observation[:-1].reshape(BODIES, 4)
            _assign_cells(tiles[:, 0].astype(np.uint8), tiles[:, 1:].astype(float, order="C"), row[:-1])
            row[-1] = observation[-1]
        return seen.astype(np.int16)


class PhysicsReader(BoxReader):
    def bounds(self) -> Bounds:
        return {**super().bounds(), "patterns": (0, len(PATTERNS)), "poses": (-_HIGHEST_POSE, _HIGHEST_POSE)}


class PhysicsDescriber(BoxDescriber):
    observers = {**BoxDescriber.observers, "bodies": BodyObserver}  # noqa: RUF012


class BlackToWhite(BoxGame):
    rules = Rules(
        _start,
        _play,
        lambda *_: 0,
        from_python(levels.judge),
        preview=partial(_play, drops=False),
        most_points=levels.most_points,
        progress=levels.level,
    )
    compiled = False
    hidden_fields = (*BoxGame.hidden_fields, ("patterns", "u1", (BODIES,)), ("poses", "f8", (BODIES, 3)))
    reader, describer = PhysicsReader, PhysicsDescriber
    profile = "swipegym.agents.profiles.black_to_white:PhysicsProfile"
