"""Batches of games in plain Python give the results of single envs, whatever their workers do."""

import math
import signal
import subprocess
import sys
import time

import gymnasium as gym
import numpy as np
import pytest
import python_games
from desktop import eventually
from harness import children_of, environment, has_ended, needs_proc, run
from python_games import Tally

from swipegym.envs.batch import Batch
from swipegym.envs.black_to_white import levels, physics, world
from swipegym.envs.compiling import from_python, rule, workers
from swipegym.envs.compiling.dependencies import Dependencies
from swipegym.envs.conformance.random_play import assert_same
from swipegym.envs.registry import make_game

CONTACT = "swipegym/BlackToWhite-v1"
pytestmark = pytest.mark.timeout(300)


@pytest.fixture(autouse=True)
def a_worker_at_once(monkeypatch):
    monkeypatch.setattr(workers, "usable_cores", lambda: 2)
    monkeypatch.setattr(workers, "_SECONDS_ALONE", -1)


def new_batch(game=None):
    (batch := Batch(game or make_game(CONTACT, start_level=8), 8)).reset(0)
    return batch


def play_as_single_envs_do(batch, moves=4):
    singles = [batch.part(np.array([env])) for env in range(batch.num_envs)]
    for actions in np.random.default_rng(0).integers(4, size=(moves, batch.num_envs)):
        steps = [single.step([action]) for single, action in zip(singles, actions, strict=True)]
        assert_same(tuple(batch.step(actions)), tuple(map(np.concatenate, zip(*steps, strict=True))))
        assert all(single.states[0] == state for single, state in zip(singles, batch.states, strict=True))


def started_worker(batch):
    """Once it is ready, or has failed."""
    play_as_single_envs_do(batch, 1)
    (worker,) = batch._stepper._workers
    eventually(lambda: worker.ready or worker.failure)
    return worker


def test_workers_change_no_result_even_when_one_is_killed():
    envs = gym.make_vec(CONTACT, 9, start_level=8, max_episode_steps=15)
    envs.reset(seed=0)
    worker = started_worker(envs.batch)
    play_as_single_envs_do(envs.batch, 10)
    envs.set_starts(np.eye(26, dtype=int)[[22]])
    play_as_single_envs_do(envs.batch, 20)
    with pytest.raises(ValueError, match="not 4"):
        envs.step(np.full(9, 4))
    assert worker._origins is envs.batch.origins
    worker.child.process.kill()
    with pytest.warns(RuntimeWarning, match="The cause: it (was )?ended"):
        play_as_single_envs_do(envs.batch)
    envs.batch.release_workers()
    worker = started_worker(envs.batch)
    envs.close()
    assert worker.ready and worker.child.process.poll() is not None


def test_tables_that_are_edited_reach_the_workers():
    batch = new_batch()
    batch.game.tables["levels"][0, :, 1] = 1
    worker = started_worker(batch)
    play_as_single_envs_do(batch)
    batch.game.tables["levels"][0] = 2
    play_as_single_envs_do(batch)
    assert worker.ready and batch._stepper._workers == [worker]


@pytest.mark.parametrize("once_started", [False, True])
def test_a_worker_that_misses_a_change_is_not_used(monkeypatch, once_started):
    batch = new_batch()
    assert not once_started or started_worker(batch).ready
    monkeypatch.setattr(physics, "_MOST_EVENTS_A_TILE", 10)
    with pytest.warns(RuntimeWarning, match=r"physics\._MOST_EVENTS_A_TILE was changed") as shown:
        if not once_started:
            started_worker(batch)
        play_as_single_envs_do(batch)
    assert (len(shown), batch._stepper._workers) == (1, [])


def test_a_change_that_only_a_cache_holds_fails_the_trial_step(monkeypatch, request):
    request.addfinalizer(python_games.remembered.cache_clear)
    python_games.remembered.cache_clear()
    with monkeypatch.context() as patch:
        patch.setattr(python_games, "REMEMBERED", 2)
        python_games.remembered()
    started_worker(batch := new_batch(Tally()))
    with pytest.warns(RuntimeWarning, match="a trial step gave a different result"):
        play_as_single_envs_do(batch)


def test_a_game_whose_rules_are_its_methods_has_workers_until_it_changes():
    batch = new_batch(Tally())
    assert started_worker(batch).ready
    play_as_single_envs_do(batch)
    batch.game.own_points = 5
    with pytest.warns(RuntimeWarning, match=r"Tally\.own_points was changed"):
        play_as_single_envs_do(batch)


def test_rules_that_an_instance_was_given_are_not_left_to_a_worker():
    game = make_game(CONTACT)
    game.rules = game.rules._replace(act=game.rules.preview)
    started_worker(batch := new_batch(game))
    with pytest.warns(RuntimeWarning, match="the rule act was changed"):
        play_as_single_envs_do(batch)


CHANGES = {
    "python_games.CONSTANT": lambda patch, game: patch.setattr(python_games, "CONSTANT", 2),
    "python_games.SETTINGS": lambda patch, game: python_games.SETTINGS["points"].insert(0, 2),
    "python_games.WEIGHTS": lambda patch, game: python_games.WEIGHTS.fill(2),
    "python_games.OPTIONS": lambda patch, game: patch.setattr(python_games.OPTIONS, "points", 2),
    "python_games.CHOSEN": lambda patch, game: python_games.CHOSEN.add(2),
    "python_games.helper": lambda patch, game: patch.setattr(python_games.helper, "__defaults__", (2,)),
    "python_games.len": lambda patch, game: patch.setattr(python_games, "len", lambda _: 2, raising=False),
    "python_games.Prices.points": lambda patch, game: patch.setattr(python_games.Prices, "points", 2),
    "python_games.Tally.class_points": lambda patch, game: patch.setattr(Tally, "class_points", 2),
    "Tally.class_points": lambda patch, game: setattr(game, "class_points", 2),
    "Bonus.points": lambda patch, game: patch.setattr(python_games.BONUS, "points", 2),
    "math.isqrt": lambda patch, game: patch.setattr(math, "isqrt", lambda _: 2),
    "the rule act": lambda patch, game: game.rules.act.keywords.update(extra=2),
}


def dependencies_of(game):
    return Dependencies(game.rules._asdict(), type(game))


@pytest.mark.parametrize("name", CHANGES)
def test_every_kind_of_change_is_noticed_and_named(monkeypatch, name):
    for each, value in {"SETTINGS": {"points": [1]}, "WEIGHTS": np.ones(3, int), "CHOSEN": {1}}.items():
        monkeypatch.setattr(python_games, each, value)
    before = dependencies_of(game := Tally())
    monkeypatch.setattr(python_games, "UNUSED", 2)
    assert before.untouched() and dependencies_of(game).first_difference(before.digests) is None
    CHANGES[name](monkeypatch, game)
    assert not before.untouched()
    assert dependencies_of(game).first_difference(before.digests) == name


@pytest.mark.parametrize(
    ("owner", "name"), [(physics, "settle"), (world, "_add_shape"), (world, "_pose"), (levels, "draw")]
)
def test_a_patch_to_the_physics_is_noticed(monkeypatch, owner, name):
    before = dependencies_of(game := make_game(CONTACT))
    monkeypatch.setattr(owner, name, python_games.nothing)
    assert not before.untouched()
    assert dependencies_of(game).first_difference(before.digests).endswith(f".{name}")


@rule
def constant():
    return python_games.CONSTANT


def test_a_helper_that_was_compiled_under_a_patch_differs_once_that_is_undone(monkeypatch):
    fresh, stale = from_python(constant), from_python(constant)
    with monkeypatch.context() as patch:
        patch.setattr(python_games, "CONSTANT", 2)
        stale()
    unused, fresh_result = Dependencies({"act": fresh}, Tally).digests, fresh()
    assert (fresh_result, stale()) == (1, 2)
    assert Dependencies({"act": fresh}, Tally).first_difference(unused) is None
    assert Dependencies({"act": stale}, Tally).first_difference(unused) == "the rule act"


def test_a_worker_that_cannot_start_is_reported(monkeypatch):
    class Local(Tally):
        pass

    with pytest.warns(RuntimeWarning, match="local object"):
        play_as_single_envs_do(new_batch(Local()))
    monkeypatch.setattr(sys, "executable", "no-such-python")
    with pytest.warns(RuntimeWarning, match="FileNotFoundError"):
        play_as_single_envs_do(new_batch(Tally()))


def test_a_worker_that_cannot_find_a_scripts_game_is_reported():
    code = """
from desktop import eventually
from python_games import Tally
from swipegym.envs.batch import Batch
from swipegym.envs.compiling import workers

class Mine(Tally): pass

workers.usable_cores, workers._SECONDS_ALONE = lambda: 2, -1
(batch := Batch(Mine(), 4)).reset(0)
eventually(lambda: batch.step([0] * 4) and not batch._stepper._workers)
"""
    errors = run("-c", code).stderr
    assert "RuntimeWarning: Tally steps without a worker" in errors
    assert "AttributeError" in errors and "'Mine'" in errors


@needs_proc
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGTERM"])
@pytest.mark.slow
def test_no_worker_outlives_its_program(stop):
    code = f"""
import gymnasium as gym, swipegym.envs.compiling.workers
swipegym.envs.compiling.workers.usable_cores = lambda: 2
envs = gym.make_vec("{CONTACT}", 8)
envs.reset()
while True:
    envs.step(envs.action_space.sample())
"""
    with subprocess.Popen([sys.executable, "-c", code], env=environment()) as process:
        try:
            (worker,) = eventually(lambda: children_of(process.pid))
            time.sleep(3 * (stop == "SIGTERM"))
        finally:
            process.send_signal(signal.Signals[stop])
    eventually(lambda: has_ended(worker))
