"""Black To White in which tiles match as they collide."""

import functools
import itertools
import math

import numpy as np
import psutil
import pymunk
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymunk._chipmunk_cffi import ffi

from swipegym.agents import load
from swipegym.envs.batch import Batch
from swipegym.envs.black_to_white import bodies, world
from swipegym.envs.black_to_white.levels import BoxEvent
from swipegym.envs.events import Kind
from swipegym.envs.registry import find_spec, make_game, short_name
from swipegym.render.games.black_to_white.motion import BoxMotion

REST, CONTACT = "swipegym/BlackToWhite-v0", "swipegym/BlackToWhite-v1"


def moves(env_id, count, **options):
    batch, rng = Batch(make_game(env_id, start_level=3, **options)), np.random.default_rng(0)
    batch.reset(0)
    for action in rng.integers(4, size=count):
        if batch.states["ending"][0]:
            batch.reset()
        yield batch.states.copy()[0], batch.events(action)
        batch.step([action])


def survived_collisions(events):
    """Substeps in which two tiles of one pattern overlap, and neither is destroyed by the next one."""
    count, tiles = 0, {}
    for _, group in itertools.groupby(events, lambda e: (e.kind == BoxEvent.POSED, e.target)):
        if (group := [*group])[0].kind != BoxEvent.POSED:
            tiles = {}
            continue
        # A tile holds a circle of radius a half, so two that are nearer than one overlap.
        pairs = itertools.combinations(tiles.values(), 2)
        count += any(a.value == b.value and math.dist((a.x, a.y), (b.x, b.y)) < 0.999 for a, b in pairs)
        tiles = {event.source: event for event in group}
    return count


def test_tiles_of_one_pattern_do_not_survive_a_collision():
    events = {
        env_id: [[e for e in each if e.kind != BoxEvent.HIT] for _, each in moves(env_id, 150)]
        for env_id in (REST, CONTACT)
    }
    assert sum(survived_collisions(each) for each in events[CONTACT]) == 0
    assert sum(survived_collisions(each) for each in events[REST]) > 100


def test_tiles_move_while_the_box_turns_and_stay_inside_it():
    slid = []
    for before, events in moves(CONTACT, 400):
        posed = [event for event in events if event.kind == BoxEvent.POSED]
        assert all(max(abs(event.x), abs(event.y)) < bodies.BOX / 2 - 0.15 for event in posed)
        if events[0].value == 2 and not any(event.kind == Kind.POPPED for event in events):
            motion = BoxMotion(before, events)
            (start, first_tilt), (cubes, tilt) = motion.at(0), motion.at(0.3)
            assert first_tilt == pytest.approx(-math.pi) and -0.3 < tilt < 0
            slid += [max((math.dist(cubes[key][1:3], start[key][1:3]) for key in start), default=1)]
    assert len(slid) > 5 and np.median(slid) > 0.4


def test_no_tile_comes_to_rest_in_the_air():
    for state, _ in moves(CONTACT, 1500):
        poses = state["poses"][state["patterns"] > 0]
        for x, y, angle in poses:
            reach = (0.5 - bodies.CORNER_RADIUS) * (
                abs(math.cos(angle)) + abs(math.sin(angle))
            ) + bodies.CORNER_RADIUS
            below = (poses[:, 1] > y + 0.05) & (np.hypot(poses[:, 0] - x, poses[:, 1] - y) < 1.33)
            assert y + reach > bodies.BOX / 2 - 0.05 or below.any()


def test_a_collision_also_takes_the_like_tiles_that_only_touch():
    batch = Batch(make_game(CONTACT))
    batch.reset(0, {"board": [[0, 1, 0, 0, 0], *[[0] * 5] * 3, [0, 1, 1, 1, 0]]})
    assert [event.source for event in batch.events(2) if event.kind == Kind.POPPED] == [1] * 4


@given(st.floats(-50, 50) | st.integers(-20, 20).map(lambda halves: halves * math.pi / 2))
def test_a_bodys_angle_is_wrapped_exactly_as_python_wraps_it(angle):
    body = pymunk.Body(1, 1)
    body.position, body.angle = (1.5, -2), angle
    address = np.uint64(int(ffi.cast("uintptr_t", body._body)))
    assert repr(world._pose(address)) == repr((1.5, -2.0, math.remainder(angle, math.tau)))


def test_moves_free_all_that_they_allocate():
    batch, process = Batch(make_game(CONTACT, start_level=8)), psutil.Process()
    batch.reset(0)
    sizes = []
    for _ in range(2):
        for action in np.random.default_rng(0).integers(4, size=1500):
            batch.step_one(action)
        sizes.append(process.memory_info().rss)
    assert sizes[1] - sizes[0] < 500_000


def test_a_subclass_that_wraps_a_rule_is_played_by_its_wrapper():
    game = make_game(CONTACT)
    act = game.rules.act
    game.rules = game.rules._replace(act=functools.wraps(act)(lambda *move: act(*move) + 7))
    (batch := Batch(game)).reset(0)
    assert batch.step([2]).rewards[0] % 10 == 7


def test_a_tile_bounces_visibly():
    batch = Batch(make_game(CONTACT))
    batch.reset(0, {"board": [[0, 0, 1, 0, 0], *[[0] * 5] * 4]})
    fall = itertools.takewhile(lambda event: event.kind != BoxEvent.RESTED, batch.events(2))
    heights = np.array([event.y for event in fall if event.kind == BoxEvent.POSED])
    landed = np.flatnonzero(np.diff(heights) < 0)[0]
    assert heights[-1] - heights[landed:].min() > 0.3


def test_the_option_is_the_difference_between_the_versions():
    for env_id, other, match in ((REST, CONTACT, "contact"), (CONTACT, REST, "rest")):
        assert [events for _, events in moves(env_id, 9, match=match)] == [
            events for _, events in moves(other, 9)
        ]
        assert make_game(other, match=match).options == {"start_level": 1}


def test_the_short_name_means_the_latest_and_weights_play_both():
    assert [find_spec(name).id for name in ("black-to-white", "black-to-white-v0")] == [CONTACT, REST]
    assert [*map(short_name, (CONTACT, REST))] == ["black-to-white", "black-to-white-v0"]
    assert [load(env_id, "afterstate").game.match for env_id in (CONTACT, REST)] == ["contact", "rest"]
