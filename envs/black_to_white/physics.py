"""Black To White on pymunk. A move is a compiled rule, which the game's rules call from Python."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces

from .. import checks
from ..adapters.observations import Observer
from ..compiling import from_python, rule
from ..compiling.engine import with_twin
from ..compiling.intrinsics import count_bits, stack_record
from ..events import Event, Kind, emit, new_log, read_log
from ..game import Rules
from ..state.bounds import Bounds
from ..state.game_options import IMPLIED
from ..state.records import Record, pack
from . import bodies, levels
from .bodies import BODIES, BOX, cell_centre
from .levels import LEVELS, PATTERNS, QUARTER_TURNS, BoxDescriber, BoxEvent, BoxGame, BoxReader
from .world import PHYSICS, WORLD, add_tile, close_world, open_world, remove_tile, settle, wake

_RESTING_OVERLAP = 0.03
_HIGHEST_POSE = np.array([BOX / 2, BOX / 2, math.pi])

# A tile has two events in each substep, and a move has at most 16 falls.
_MOST_EVENTS_A_TILE = 2 * 400 * 16


@rule
def _start(state: Record, tables: Record, deal: bool) -> None:
    levels.open_game(state, tables, deal)
    for cell in range(BODIES):
        state.patterns[cell] = state.cells[cell]
        if state.cells[cell]:
            state.poses[cell, 0], state.poses[cell, 1] = cell_centre(cell)


@rule
def _fall(world: Record, state: Record, tables: Record, log: Record | None) -> int:
    """Simulate until the tiles rest without overlap, or a matching pair collides. Return the matched bits."""
    substeps = np.int64(0)
    while True:
        substeps, collided = settle(world, state, tables, substeps, log)
        if collided:
            emit(log, BoxEvent.RESTED, 0, substeps, 1)
            return bodies.touching_groups(state.patterns, state.poses, collided)
        matched, overlap = bodies.survey(state.patterns, state.poses)
        # A tile that was already idle can fall asleep in the very substep in which its support goes.
        afloat = tables.on_contact and bodies.any_afloat(state.patterns, state.poses)
        if (overlap < _RESTING_OVERLAP and not afloat) or substeps >= tables.most_substeps:
            emit(log, BoxEvent.RESTED, 0, substeps, 0)
            return matched
        wake(world)


@rule
def _run_chain(world: Record, state: Record, tables: Record, log: Record | None) -> int:
    points = place = 0
    while True:
        matched = _fall(world, state, tables, log)
        if not matched or (state.overflowed and not tables.on_contact):
            return points
        place += 1
        points += levels.score_match(state, tables, count_bits(matched), place)
        for tile in range(BODIES):
            if matched >> tile & 1:
                emit(log, Kind.POPPED, place, tile, state.patterns[tile])
                remove_tile(world, state, tile)
        if tables.on_contact:
            wake(world)


@rule
def _drop(world: Record, state: Record, tables: Record, log: Record | None) -> None:
    bodies.measure_room(state.patterns, state.poses, state.room)
    count, drop = levels.plan_drops(state, tables), 0
    for tile in range(BODIES):
        if drop < count and not state.patterns[tile]:
            # The box stays shut, so tiles for one lane start in a stack under the lid.
            lane, later = state.drop_lanes[drop], 0
            for other in range(drop + 1, count):
                later += state.drop_lanes[other] == lane
            x, y = cell_centre(lane)[0], 0.5 - BOX / 2 + later
            state.patterns[tile], pose = state.drop_patterns[drop], state.poses[tile]
            pose[0], pose[1], pose[2] = x, y, 0.0
            emit(log, Kind.SPAWNED, 0, tile, state.patterns[tile], x, y)
            add_tile(world, state, tables, tile, tables.drop_speed)
            drop += 1


@rule
def _play(state: Record, tables: Record, swipe: int, log: Record | None, drops: bool) -> int:
    """Play the whole move, including any new tiles, so that both halves share one pymunk space."""
    turns, world, points = QUARTER_TURNS[swipe], stack_record(WORLD), 0
    bodies.turn_poses(state.patterns, state.poses, turns)
    emit(log, BoxEvent.TURNED, tables.turn_substeps[turns], 0, turns, tables.substep_seconds)
    open_world(world, state, tables, turns)
    for half in range(1 + drops):
        if half:
            _drop(world, state, tables, log)
        points += _run_chain(world, state, tables, log)
    close_world(world)
    bodies.assign_cells(state.patterns, state.poses, state.cells)
    return points


@rule
def _act(state: Record, tables: Record, swipe: int, log: Record | None) -> int:
    return _play(state, tables, swipe, log, np.bool_(True))


@rule
def _preview(state: Record, tables: Record, swipe: int, log: Record | None) -> int:
    return _play(state, tables, swipe, log, np.bool_(False))


@rule
def drop_tiles(state: Record, tables: Record, log: Record | None) -> int:
    """Play the half of a move that `preview` leaves out, in a space of its own. Only planners do."""
    world = stack_record(WORLD)
    open_world(world, state, tables, 0)
    _drop(world, state, tables, log)
    points = _run_chain(world, state, tables, log)
    close_world(world)
    bodies.assign_cells(state.patterns, state.poses, state.cells)
    return points


@rule
def _no_chance(state: Record, tables: Record, log: Record | None) -> int:
    return 0


def _in_python(compiled: Callable[..., Any]) -> Callable[..., Any]:
    return with_twin(from_python(compiled), compiled)


_play_quietly, _play_with_log, _assign_cells = map(from_python, (_play, _play, bodies.assign_cells))


def _play_in_python(
    state: Record, tables: Record, swipe: int, log: list[Event] | None, drops: bool = True
) -> int:
    if log is None:
        return _play_quietly(state, tables, int(swipe), None, drops)
    rows = new_log(BODIES, _MOST_EVENTS_A_TILE)
    points = _play_with_log(state, tables, int(swipe), rows[0], drops)
    log += read_log(rows)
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
        space: Any = self.space()
        if not ((space.low <= observations) & (observations <= space.high)).all():
            raise ValueError("an observation of bodies has a number that is NaN, or is outside its space")
        obs = np.zeros((len(observations), BODIES + 1), np.uint8)
        for observation, row in zip(observations, obs, strict=True):
            tiles = observation[:-1].reshape(BODIES, 4)
            _assign_cells(tiles[:, 0].astype(np.uint8), tiles[:, 1:].astype(float, order="C"), row[:-1])
            row[-1] = observation[-1]
        return obs.astype(np.int16)

    def restore_hidden(self, observations: np.ndarray, states: np.ndarray) -> None:
        tiles = observations[:, :-1].reshape(len(states), BODIES, 4)
        # Rounding to float32 can put an angle just past its bound.
        states["patterns"], states["poses"] = (
            tiles[..., 0],
            tiles[..., 1:].clip(-_HIGHEST_POSE, _HIGHEST_POSE),
        )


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
            self.meeting = "collide as the box turns, or touch side by side or one above the other"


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
    rules = Rules(
        _in_python(_start),
        with_twin(_play_in_python, _act),
        with_twin(lambda *_: 0, _no_chance),
        _in_python(levels.judge),
        preview=with_twin(partial(_play_in_python, drops=False), _preview),
        most_points=levels.most_points,
        progress=with_twin(levels.level, levels.level),
    )
    # A move is compiled, but it takes too long for agents to plan with, and for a batch to ignore Ctrl-C.
    compiled = False
    hidden_fields = (*BoxGame.hidden_fields, ("patterns", "u1", (BODIES,)), ("poses", "f8", (BODIES, 3)))
    reader, describer = PhysicsReader, PhysicsDescriber
    profile = "swipegym.agents.games.black_to_white.profile:PhysicsProfile"

    def __init__(self, start_level: int = 1, last_level: int | None = None, match: str | None = None) -> None:
        super().__init__(start_level, last_level)
        self.match = checks.one_of("match", self.default_match if match is None else match, PHYSICS)
        self.options["match"] = IMPLIED if self.match == self.default_match else self.match
        shared = {name: self.tables[name][0] for name in self.tables.dtype.names or ()}
        self.tables = pack(**shared, **PHYSICS[self.match].tables())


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
