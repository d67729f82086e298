"""`Simulator`, against the envs and against enumeration by hand."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest
from harness import example
from python_games import Tally

from swipegym import Simulator
from swipegym.envs.batch import Batch
from swipegym.envs.state.actions import random_legal_actions

GAMES = [
    "2048",
    "words",
    "black-to-white-grid",
    "bubble-shooter",
    "duel",
    "adversarial-2048",
    "black-to-white",
]
games = pytest.mark.parametrize("name", GAMES)


def played(simulator, count=12, moves=9):
    states, rng = simulator.reset(count), np.random.default_rng(0)
    for _ in range(moves):
        states = simulator.step(states, random_legal_actions(simulator.masks(states), rng)).states
    return states, random_legal_actions(simulator.masks(states), rng)


@games
def test_a_step_is_the_envs_own_and_the_two_halves_and_changes_no_input(name):
    states, actions = played(simulator := Simulator(name, 0), 4)
    before, given, seeds = states.tobytes(), actions.copy(), np.arange(4)
    after, rewards, done = simulator.step(states, actions, seeds)

    (batch := Batch(simulator.game, 4)).restore(simulator.open(states, seeds))
    step = batch.step(actions)
    assert np.array_equal(simulator.observe(after), step.obs) and np.array_equal(done, step.terminated)
    assert np.array_equal(simulator.masks(after), step.masks)
    assert simulator.game.players > 1 or np.array_equal(rewards, step.rewards)

    afterstates, first = simulator.afterstates(states, actions, seeds)
    assert not simulator.masks(afterstates).any()
    halves = simulator.chance(afterstates, seeds)
    assert (halves.states == after).all() and np.array_equal(first + halves.rewards, rewards)
    assert states.tobytes() == before and np.array_equal(actions, given)


@games
def test_any_number_of_states_works_and_so_do_joined_and_pickled_ones(name):
    states, actions = played(simulator := Simulator(name, 0), 4, 2)
    whole = simulator.step(states, actions, np.arange(4)).states
    for rows in (np.array([], int), [2], [3, 3, 0], np.s_[::2]):
        part = pickle.loads(pickle.dumps(np.concatenate([states[:2], states[2:]])))[rows]
        assert (simulator.step(part, actions[rows], np.arange(4)[rows]).states == whole[rows]).all()
        assert len(simulator.observe(part, "planes")) == len(simulator.keys(part)) == len(whole[rows])
    assert len(simulator.reset(0)) == len(simulator.from_observations(simulator.observe(states[:0]))) == 0


def test_threads_can_share_a_simulator_and_a_copy_continues_its_draws():
    states, actions = played(simulator := Simulator("2048", 0), 600, 2)

    def first(count):
        return simulator.step(states[:count], actions[:count], np.arange(count)).states

    with ThreadPoolExecutor(4) as pool:
        assert all((part == first(600)[: len(part)]).all() for part in [*pool.map(first, range(600))])
    (env := gym.make("swipegym/2048-v0").unwrapped).reset()
    simulator.from_states(env.get_state())
    assert (pickle.loads(pickle.dumps(simulator)).reset(9) == simulator.reset(9)).all()


def test_a_finished_state_stays_finished_whatever_its_action():
    states, _ = played(simulator := Simulator("2048", 0, size=2), moves=60)
    after, rewards, done = simulator.step(states, np.arange(12) - 3)
    assert done.all() and (after == states).all() and not rewards.any() and not simulator.masks(after).any()
    outcomes = simulator.outcomes(simulator.afterstates(states, np.zeros(12, int))[0])
    assert (outcomes.states == states).all() and outcomes.probs.tolist() == [1] * 12


def test_copies_meet_different_chances_and_a_seed_repeats_them():
    def boards(seed):
        simulator = Simulator("2048", seed)
        return simulator.step(simulator.from_observations([[1] + [0] * 15] * 500), [1] * 500).states["cells"]

    assert len(np.unique(boards(0), axis=0)) > 25
    assert np.array_equal(boards(0), boards(0)) and not np.array_equal(boards(0), boards(1))


def test_an_envs_coming_draws_cannot_be_seen():
    envs, simulator = gym.make_vec("swipegym/2048-v0", 300), Simulator("2048", 0)
    obs, info = envs.reset(seed=0)
    assert (simulator.observe(simulator.reset(300)) == obs).all(1).mean() < 0.1
    states, actions = simulator.from_states(envs.get_state(include_rng=True)), info["action_mask"].argmax(1)
    assert (
        np.array_equal(simulator.observe(states), obs)
        and (states == simulator.from_states(envs.get_state())).all()
    )
    with pytest.raises(ValueError, match="is not from a simulator"):
        simulator.step(envs.batch.states, actions)
    foreseen = simulator.observe(simulator.step(states, actions).states)
    assert (foreseen == envs.step(actions)[0]).all(1).mean() < 0.2


def test_outcomes_of_2048_are_each_empty_cell_with_each_tile():
    simulator = Simulator("2048", size=2)
    afterstates, points = simulator.afterstates(
        simulator.from_observations([[1, 1, 0, 0], [3, 0, 4, 5]]), [3, 1]
    )
    parents, probs, states, rewards, done = simulator.outcomes(afterstates)
    found = {tuple(obs): prob for obs, prob in zip(simulator.observe(states).tolist(), probs, strict=True)}
    expected = {(0 + tile, 3, 4, 5): prob for tile, prob in ((1, 0.9), (2, 0.1))}
    for cell in (1, 2, 3):
        expected |= {
            (2, *(tile * (at == cell) for at in (1, 2, 3))): prob / 3 for tile, prob in ((1, 0.9), (2, 0.1))
        }
    assert found == pytest.approx(expected) and points.tolist() == [4, 0] and not rewards.any()
    assert parents.tolist() == [0] * 6 + [1] * 2 and done.tolist() == [False] * 6 + [True] * 2


@pytest.mark.parametrize("name", ["words", "adversarial-2048"])
def test_outcomes_are_what_chance_gives(name):
    states, actions = played(simulator := Simulator(name, 0), 3)
    afterstates = simulator.afterstates(states, actions)[0]
    outcomes = simulator.outcomes(afterstates)
    for parent in range(3):
        own, sampled = outcomes.parents == parent, simulator.chance(afterstates[[parent] * 20_000]).states
        shares = (simulator.keys(sampled)[:, None] == simulator.keys(outcomes.states[own])).mean(0)
        assert shares.sum() == pytest.approx(1) and shares == pytest.approx(outcomes.probs[own], abs=0.004)


def test_a_match_pays_the_mover_and_says_who_moves():
    with example("connect_four") as env_id:
        simulator = Simulator(env_id)
    states, log = simulator.reset(1), []
    for column in (0, 1, 0, 1, 0, 1, 2, 1):
        mover = simulator.players(states).item()
        states, rewards, done = simulator.step(states, [column])
        log.append((mover, rewards.item(), done.item()))
    assert log == [(0, 0, False), (1, 0, False)] * 3 + [(0, 0, False), (1, 1, True)]


def test_keys_are_equal_just_where_observations_are():
    states, _ = played(simulator := Simulator("2048", 0, size=3), 3000, 3)
    obs, keys = simulator.observe(states), simulator.keys(states)
    assert 100 < len(np.unique(obs, axis=0)) == len(np.unique(keys)) < 3000
    assert np.array_equal(simulator.keys(simulator.from_observations(obs)), keys)


@pytest.mark.parametrize("obs_type", ["planes", "onehot", "pixels", "text"])
def test_observations_of_each_type_are_the_envs(obs_type):
    env = gym.make("swipegym/2048-v0", obs_type=obs_type).unwrapped
    obs, simulator = env.reset(seed=0)[0], Simulator("2048", obs_type=obs_type)
    states = simulator.from_states(env.get_state())
    assert np.array_equal(simulator.observe(states)[0], obs)
    assert np.array_equal(Simulator("2048").observe(states, obs_type)[0], obs)
    if obs_type in ("planes", "onehot"):
        assert (simulator.from_observations(obs[None]) == states).all()


def test_games_in_plain_python_and_continuous_ones_step():
    tally, aims = Simulator(Tally()), Simulator("bubble-shooter", 0, continuous=True)
    assert np.diff(tally.step(tally.reset(2), [0, 3]).rewards) == 3
    assert np.diff(tally.afterstates(tally.reset(2), [0, 3])[1]) == 3
    assert len({*aims.keys(aims.afterstates(aims.reset(1).repeat(2), [[-0.3], [0.4]])[0])}) == 2


def test_mistakes_are_refused():
    simulator, grid = Simulator("2048"), Simulator("black-to-white-grid")
    states = simulator.from_observations([[1] + [0] * 15])
    edited, afterstates = states.copy(), simulator.afterstates(states, [1])[0]
    edited["cells"][0, 5] = 200
    for work, message in [
        (lambda: simulator.step(states, [0]), r"action 0 \(up\) is illegal in state 0"),
        (lambda: simulator.step(states, [4]), "must be one of"),
        (lambda: simulator.step(edited, [1]), "state 0 was edited"),
        (lambda: simulator.observe(edited), "state 0 was edited"),
        (lambda: Simulator("2048", stop_at=8).step(states, [1]), "with these options"),
        (lambda: simulator.step(states["cells"], [1]), "use from_observations"),
        (lambda: simulator.step(states[None], [1]), "one axis"),
        (lambda: simulator.step(afterstates, [1]), "pass them through chance"),
        (lambda: simulator.chance(states), "needs afterstates"),
        (lambda: simulator.step(states, [1], [0.5]), "whole numbers"),
        (lambda: simulator.from_observations([[99] * 16]), "must be from 0"),
        (lambda: grid.outcomes(grid.afterstates(grid.reset(1), [0])[0]), "cannot be listed"),
    ]:
        with pytest.raises(ValueError, match=message):
            work()
