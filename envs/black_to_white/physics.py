"""Black To White on pymunk. The rules are plain Python, and call compiled geometry."""

import math
from functools import cache, partial

import numpy as np
from gymnasium import spaces

from .. import checks
from ..adapters.observations import Observer
from ..compiling import from_python
from ..events import Event, Kind, note
from ..game import Rules
from ..state.bounds import Bounds
from ..state.game_options import IMPLIED
from ..state.records import Record
from . import bodies, levels
from .bodies import BODIES, BOX, cell_centre
from .levels import LEVELS, PATTERNS, QUARTER_TURNS, BoxDescriber, BoxEvent, BoxGame, BoxReader
from .world import PHYSICS, Physics, World

_RESTING_OVERLAP = 0.03
_HIGHEST_POSE = np.array([BOX / 2, BOX / 2, math.pi])

_open_game, _plan_drops, _score_match = map(
    from_python, (levels.open_game, levels.plan_drops, levels.score_match)
)
_turn_poses, _survey, _any_afloat, _touching_groups, _measure_room, _assign_cells = map(
    from_python,
    (
        bodies.turn_poses,
        bodies.survey,
        bodies.any_afloat,
        bodies.touching_groups,
        bodies.measure_room,
        bodies.assign_cells,
    ),
)


def _start(state: Record, tables: Record, deal: bool) -> None:
    _open_game(state, tables, deal)
    state.patterns = state.cells
    for cell in np.flatnonzero(state.cells):
        state.poses[cell, :2] = cell_centre(cell)


def _fall(world: World, log: list[Event] | None) -> int:
    """Simulate until the tiles rest without overlap, or a matching pair collides. Return the matched bits."""
    substeps = 0
    while True:
        substeps, collided = world.settle(substeps)
        if collided:
            note(log, BoxEvent.RESTED, 0, substeps, 1)
            return _touching_groups(world.patterns, world.poses, collided)
        matched, overlap = _survey(world.patterns, world.poses)
        # A tile that was already idle can fall asleep in the very substep in which its support goes.
        afloat = world.physics.on_contact and _any_afloat(world.patterns, world.poses)
        if (overlap < _RESTING_OVERLAP and not afloat) or substeps >= world.physics.most_substeps:
            note(log, BoxEvent.RESTED, 0, substeps, 0)
            return matched
        world.wake()


def _run_chain(state: Record, tables: Record, world: World, log: list[Event] | None) -> int:
    points = place = 0
    while (matched := _fall(world, log)) and (world.physics.on_contact or not state.overflowed):
        place += 1
        points += _score_match(state, tables, matched.bit_count(), place)
        for body in range(matched.bit_length()):
            if matched >> body & 1:
                note(log, Kind.POPPED, place, body, int(world.patterns[body]))
                world.remove(body)
        if world.physics.on_contact:
            world.wake()
    return points


def _turn(state: Record, physics: Physics, swipe: int, log: list[Event] | None) -> World:
    turns, patterns, poses = QUARTER_TURNS[swipe], state.patterns, state.poses
    _turn_poses(patterns, poses, turns)
    note(log, BoxEvent.TURNED, physics.turn_substeps(turns), 0, turns, physics.substep_seconds)
    return World(patterns, poses, physics, turns, log)


def _drop(state: Record, tables: Record, world: World, log: list[Event] | None) -> None:
    _measure_room(world.patterns, world.poses, state.room)
    count = _plan_drops(state, tables)
    lanes, patterns = state.drop_lanes.tolist()[:count], state.drop_patterns.tolist()
    free = (body for body, pattern in enumerate(world.patterns.tolist()) if not pattern)
    for drop, (lane, pattern, body) in enumerate(zip(lanes, patterns, free, strict=False)):
        # The box stays shut, so tiles for one lane start in a stack under the lid.
        pose = (cell_centre(lane)[0], 0.5 - BOX / 2 + lanes[drop + 1 :].count(lane), 0.0)
        world.patterns[body] = pattern
        note(log, Kind.SPAWNED, 0, body, pattern, *pose)
        world.add(body, pattern, pose, world.physics.drop_speed)


def _play(
    physics: Physics, state: Record, tables: Record, swipe: int, log: list[Event] | None, drops: bool = True
) -> int:
    """Play the whole move, including the new tiles, so that both halves share one pymunk space."""
    world = _turn(state, physics, swipe, log)
    points = _run_chain(state, tables, world, log)
    if drops:
        _drop(state, tables, world, log)
        points += _run_chain(state, tables, world, log)
    world.close()
    _assign_cells(world.patterns, world.poses, state.cells)
    return points


class BodyObserver(Observer):
    """The observer of `obs_type="bodies"`: each of 25 bodies' pattern, x, y and angle, then the level."""

    needs_states = True

    def space(self) -> spaces.Space:
        high = np.append(np.tile([len(PATTERNS), *_HIGHEST_POSE], BODIES), len(LEVELS) - 1).astype(np.float32)
        low = np.append(np.tile([0, *-_HIGHEST_POSE], BODIES), 0).astype(np.float32)
        return spaces.Box(low, high)

    def encode(self, obs: np.ndarray, states: np.ndarray) -> np.ndarray:
        tiles = np.concatenate([states["patterns"][..., None], states["poses"]], axis=-1)
        return np.concatenate([tiles.reshape(len(states), -1), states["extras"]], axis=-1, dtype=np.float32)

    def decode(self, observations: np.ndarray) -> np.ndarray:
        obs = np.zeros((len(observations), BODIES + 1), np.uint8)
        for observation, row in zip(observations, obs, strict=True):
            tiles = observation[:-1].reshape(BODIES, 4)
            _assign_cells(tiles[:, 0].astype(np.uint8), tiles[:, 1:].astype(float, order="C"), row[:-1])
            row[-1] = observation[-1]
        return obs.astype(np.int16)


class PhysicsReader(BoxReader):
    """The reader of the physics versions. It also bounds the bodies' patterns and poses."""

    def bounds(self) -> Bounds:
        return {**super().bounds(), "patterns": (0, len(PATTERNS)), "poses": (-_HIGHEST_POSE, _HIGHEST_POSE)}


class PhysicsDescriber(BoxDescriber):
    """The describer of the physics versions. It adds `obs_type="bodies"`."""

    observers = {**BoxDescriber.observers, "bodies": BodyObserver}  # noqa: RUF012

    def __init__(self, game: "BlackToWhite") -> None:
        super().__init__(game)
        if game.match == "contact":
            self.meeting = "collide or touch"


@cache
def _rules(physics: Physics) -> Rules:
    return Rules(
        _start,
        partial(_play, physics),
        lambda *_: 0,
        from_python(levels.judge),
        preview=partial(_play, physics, drops=False),
        most_points=levels.most_points,
        progress=levels.level,
    )


class BlackToWhite(BoxGame):
    """Black To White on physics: turn a box so that tiles with the same pattern touch and vanish.

    In this version, tiles are held until the box has turned, and match only at rest. After each move, 1 to 3
    new tiles drop into uniformly chosen lanes that have room. Every 20 cleared tiles raise the level, and
    higher levels have more patterns or more new tiles. `info["level"]` counts from 1.

    Observation:
        Each tile is assigned its own cell near its centre. A cell holds a pattern from 1 to 8, or 0 if it is
        empty. The extra `level` counts from 0. `obs_type="bodies"` gives the pattern, x, y and angle of each
        of 25 bodies, then the level.

    Actions:
        A move turns the box so that the wall on that side becomes the floor, and every tile falls. Tiles with
        the same pattern that touch vanish, and the others fall again, which may start a chain. All four
        actions are always legal.

    Reward:
        Each cleared tile scores 10 in a chain's first match, 20 in its second, and so on. The new tiles can
        match too, which starts a new chain within the same step.

    Endings:
        `no_room` means that no lane had room for a new tile. `cleared` means that the level rose past
        `last_level`, and sets `info["won"]`.

    Args:
        start_level: The first level, from 1 to 8.
        last_level: The level whose completion wins the episode, from `start_level` to 8. Level 8 never ends,
            so with 8 or None an episode cannot be won.
        match: "rest" selects the physics of `BlackToWhite-v0`, where tiles match only at rest. "contact"
            selects those of `BlackToWhite-v1`, where tiles also match as they collide. None means "rest".
    """

    default_match = "rest"
    rules = _rules(PHYSICS[default_match])
    compiled = False
    hidden_fields = (*BoxGame.hidden_fields, ("patterns", "u1", (BODIES,)), ("poses", "f8", (BODIES, 3)))
    reader, describer = PhysicsReader, PhysicsDescriber
    profile = "swipegym.agents.games.black_to_white.profile:PhysicsProfile"

    def __init__(self, start_level: int = 1, last_level: int | None = None, match: str | None = None) -> None:
        super().__init__(start_level, last_level)
        self.match = checks.one_of("match", self.default_match if match is None else match, PHYSICS)
        self.options["match"] = IMPLIED if self.match == self.default_match else self.match
        if self.match != self.default_match:
            self.rules = _rules(PHYSICS[self.match])


class BlackToWhiteOnContact(BlackToWhite):
    """Black To White on physics: turn a box so that tiles with the same pattern collide and vanish.

    In this version, tiles slide while the box turns, and match both as they collide and at rest. After each
    move, 1 to 3 new tiles drop into uniformly chosen lanes that have room. Every 20 cleared tiles raise the
    level, and higher levels have more patterns or more new tiles. `info["level"]` counts from 1.

    Observation:
        Each tile is assigned its own cell near its centre. A cell holds a pattern from 1 to 8, or 0 if it is
        empty. The extra `level` counts from 0. `obs_type="bodies"` gives the pattern, x, y and angle of each
        of 25 bodies, then the level.

    Actions:
        A move turns the box so that the wall on that side becomes the floor, and every tile falls. Tiles with
        the same pattern that collide or touch vanish, and the others fall on, which may start a chain. All
        four actions are always legal.

    Reward:
        Each cleared tile scores 10 in a chain's first match, 20 in its second, and so on. The new tiles can
        match too, which starts a new chain within the same step.

    Endings:
        `no_room` means that no lane had room for a new tile. `cleared` means that the level rose past
        `last_level`, and sets `info["won"]`.

    Args:
        start_level: The first level, from 1 to 8.
        last_level: The level whose completion wins the episode, from `start_level` to 8. Level 8 never ends,
            so with 8 or None an episode cannot be won.
        match: "rest" selects the physics of `BlackToWhite-v0`, where tiles match only at rest. "contact"
            selects those of `BlackToWhite-v1`, where tiles also match as they collide. None means "contact".
    """

    default_match = "contact"
    rules = _rules(PHYSICS[default_match])
