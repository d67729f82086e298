"""Black To White in which tiles match as they collide, and its batches on several cores."""

import itertools
import math
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from desktop import eventually
from harness import environment

from swipegym.agents import load
from swipegym.envs.batch import Batch
from swipegym.envs.black_to_white import bodies
from swipegym.envs.black_to_white.levels import BoxEvent
from swipegym.envs.conformance.random_play import assert_same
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


@pytest.mark.slow
def test_no_tile_comes_to_rest_in_the_air():
    for state, _ in moves(CONTACT, 1500):
        poses = state["poses"][state["patterns"] > 0]
        for x, y, angle in poses:
            reach = (0.5 - bodies.CORNER_RADIUS) * (
                abs(math.cos(angle)) + abs(math.sin(angle))
            ) + bodies.CORNER_RADIUS
            below = (poses[:, 1] > y + 0.05) & (np.hypot(poses[:, 0] - x, poses[:, 1] - y) < 1.33)
            assert y + reach > bodies.BOX / 2 - 0.05 or below.any()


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


def children_of(pid):
    return [
        int(child)
        for task in Path(f"/proc/{pid}/task").iterdir()
        for child in (task / "children").read_text().split()
    ]


needs_cores = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core needs no worker")


@needs_cores
def test_workers_change_no_result_even_when_one_is_killed(monkeypatch):
    envs, rng = gym.make_vec(CONTACT, 9, start_level=8, max_episode_steps=15), np.random.default_rng(0)
    envs.reset(seed=0)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    while not any(worker.ready for worker in envs.batch._stepper._workers or ()):
        envs.step(rng.integers(4, size=9))
    (worker,), alone = envs.batch._stepper._workers, envs.batch.part(np.arange(9))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    for move in range(40):
        if move == 10:
            envs.set_starts(alone.look().seen[:1] * 0 + np.eye(26, dtype=int)[22])
            alone.origins = envs.batch.origins
        if move == 30:
            assert worker.ready
            worker._process.kill()
        actions = rng.integers(4, size=9)
        assert_same(tuple(envs.batch.step(actions)), tuple(alone.step(actions)))
        assert (envs.batch.states == alone.states).all()
    with pytest.raises(ValueError, match="not 4"):
        envs.step(np.full(9, 4))
    envs.close()
    assert worker._process.pid not in children_of(os.getpid())


@needs_cores
@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.slow
def test_no_worker_outlives_its_program(stop):
    code = f"""
import gymnasium as gym, swipegym.envs
envs = gym.make_vec("{CONTACT}", 8)
envs.reset()
while True:
    envs.step(envs.action_space.sample())
"""
    with subprocess.Popen([sys.executable, "-c", code], env=environment(OMP_NUM_THREADS=2)) as process:
        (worker,) = eventually(lambda: children_of(process.pid))
        time.sleep(3 * (stop == signal.SIGTERM))
        process.send_signal(stop)
    status = Path(f"/proc/{worker}/status")
    eventually(lambda: not status.exists() or "zombie" in status.read_text())
