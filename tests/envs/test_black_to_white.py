"""Black To White, on the grid and on pymunk."""

import itertools
import math

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from references import BoxGrid, BoxPhysics

from swipegym.agents import load
from swipegym.agents.evaluation.protocol import score_agent
from swipegym.envs.black_to_white import bodies
from swipegym.envs.black_to_white.levels import BoxEvent
from swipegym.envs.conformance.random_play import play

PHYSICS, GRID = "swipegym/BlackToWhite-v0", "swipegym/BlackToWhiteGrid-v0"
CONTACT = "swipegym/BlackToWhite-v1"
UP, RIGHT, DOWN, LEFT = range(4)
both = pytest.mark.parametrize("env_id", [GRID, PHYSICS])


def started(env_id, *bottom_rows):
    env = gym.make(env_id).unwrapped
    env.reset(seed=0, options={"board": [*[[0] * 5] * (5 - len(bottom_rows)), *bottom_rows]})
    return env


@both
def test_a_swipe_makes_its_wall_the_floor(env_id):
    boards = started(env_id, [0, 0, 0, 0, 3], [0, 0, 0, 1, 2]).afterstates().boards[:, 3:].tolist()
    assert boards[DOWN] == [[0, 0, 0, 0, 3], [0, 0, 0, 1, 2]]
    assert boards[RIGHT] == [[1, 0, 0, 0, 0], [2, 3, 0, 0, 0]]
    assert boards[LEFT] == [[0, 0, 0, 0, 2], [0, 0, 0, 3, 1]]
    assert boards[UP] == [[2, 0, 0, 0, 0], [3, 1, 0, 0, 0]]


@both
def test_a_chain_multiplies_and_corners_do_not_touch(env_id):
    after = started(env_id, [2, 0, 0, 0, 0], [1, 0, 0, 3, 0], [1, 2, 3, 4, 0]).afterstates()
    assert after.rewards[DOWN] == 2 * 10 + 2 * 20
    assert after.boards[DOWN, 3:].tolist() == [[0, 0, 0, 3, 0], [0, 0, 3, 4, 0]]


def test_both_versions_share_their_spaces_and_openings():
    grid, physics = gym.make(GRID), gym.make(PHYSICS)
    assert (grid.observation_space, grid.action_space) == (physics.observation_space, physics.action_space)
    for seed in range(50):
        observation = grid.reset(seed=seed)[0]
        assert (observation == physics.reset(seed=seed)[0]).all()
        assert np.count_nonzero(observation[20:25]) == np.count_nonzero(observation) == 4
        assert grid.unwrapped.afterstates().rewards[DOWN] == 0


@given(st.lists(st.integers(0, 8), min_size=25, max_size=25), st.integers(0, 3), st.integers(1, 8))
def test_any_grid_board_moves_as_the_reference_does(cells, action, level):
    env = gym.make(GRID, start_level=level).unwrapped
    env.reset(seed=level, options={"board": np.reshape(cells, (5, 5))})
    before, reward = env.get_state(include_rng=True), env.step(action)[1]
    BoxGrid(env.game).check(before, action, env.get_state(), reward)


def test_tiles_rotate_and_bounce_and_never_pass_through_anything():
    env = gym.make(PHYSICS, start_level=4).unwrapped
    env.reset(seed=0)
    tumbles = bounces = 0
    for move, _ in enumerate(play(env, 180, seed=1)):
        heights, frames = {}, {}
        events = env.batch.events(move % 4)
        for fall, event in zip(
            itertools.accumulate(e.kind == BoxEvent.RESTED for e in events), events, strict=True
        ):
            if event.kind == BoxEvent.POSED:
                assert max(abs(event.x), abs(event.y)) < bodies.BOX / 2 - 0.25
                heights.setdefault((fall, event.source), []).append(event.y)
                frames.setdefault((fall, event.target), []).append((event.x, event.y))
                tumbles += abs(math.remainder(event.angle, math.pi / 2)) > 0.2
        bounces += sum((np.maximum.accumulate(ys) - ys).max() > 0.15 for ys in heights.values())
        assert all(
            math.dist(*pair) > 0.6 for frame in frames.values() for pair in itertools.combinations(frame, 2)
        )
    assert tumbles > 50
    assert bounces > 50


def test_a_tile_rebounds_at_the_speed_that_its_elasticity_gives():
    events = started(PHYSICS, [0, 0, 0, 0, 1]).batch.events(UP)
    fall = itertools.takewhile(lambda event: event.kind != BoxEvent.RESTED, events)
    speeds = np.diff([event.y for event in fall if event.kind == BoxEvent.POSED])
    # Tile and floor each have an elasticity of 0.42, and the solver's push out of the floor adds a little.
    assert 0.42**2 * 0.9 < -speeds.min() / speeds.max() < 0.5


def test_bodies_give_exact_poses_and_each_cell_is_near_its_tile():
    env = gym.make(PHYSICS, obs_type="bodies", start_level=3).unwrapped
    for _, (observation, *_) in play(env, 80):
        state, tiles = env.get_state(), observation[:-1].reshape(25, 4)
        assert tiles == pytest.approx(np.column_stack([state["patterns"], state["poses"]]), abs=1e-6)
        for cell in np.flatnonzero(state["cells"]):
            alike = tiles[tiles[:, 0] == state["cells"][cell], 1:3]
            assert np.linalg.norm(alike - bodies.cell_centre(cell), axis=1).min() < 1.1


def test_a_state_with_a_tile_outside_the_box_is_refused():
    env = started(PHYSICS, [1, 2, 3, 0, 0])
    for wrong in (9.0, math.nan):
        state = env.get_state()
        state["poses"][20, 0] = wrong
        with pytest.raises(ValueError, match=f"poses has {wrong}"):
            env.set_state(state)


def repeating(env_id, actions):
    agent, cycle = load(env_id, "random"), itertools.cycle(actions)
    agent.act = lambda turn: np.full(len(turn.obs), next(cycle))
    return agent


@pytest.mark.parametrize("env_id", [PHYSICS, CONTACT])
def test_physics_rewards_skill(env_id):
    """`test_balance` asks more of physics, but takes minutes."""
    random, greedy = (score_agent(load(env_id, name), 10, max_steps=10_000) for name in ("random", "greedy"))
    assert 30 <= random["mean_steps"] <= 200
    assert greedy["mean_score"] >= 2 * random["mean_score"]


@pytest.mark.parametrize(
    ("env_id", "games", "longest"),
    [(GRID, 300, 4), *(pytest.param(each, 40, 2, marks=pytest.mark.slow) for each in (PHYSICS, CONTACT))],
)
def test_balance(env_id, games, longest):
    random, greedy = (
        score_agent(load(env_id, name), games, max_steps=10_000) for name in ("random", "greedy")
    )
    assert 30 <= random["mean_steps"] <= 200
    assert greedy["mean_score"] >= 3 * random["mean_score"]
    cycles = (
        cycle for length in range(1, longest + 1) for cycle in itertools.product(range(4), repeat=length)
    )
    for cycle in cycles:
        if cycle == min(cycle[n:] + cycle[:n] for n in range(len(cycle))) and len(set(cycle)) >= min(
            len(cycle), 2
        ):
            assert score_agent(repeating(env_id, cycle), games)["mean_score"] < greedy["mean_score"] / 2, (
                cycle
            )


@pytest.mark.parametrize("moves", [2000, pytest.param(100_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("env_id", [PHYSICS, CONTACT])
def test_long_play_gives_no_escape_nan_or_lasting_overlap(env_id, moves):
    for level in (1, 4, 6, 8):
        env = gym.make(env_id, start_level=level).unwrapped
        reference, rng = BoxPhysics(env.game), np.random.default_rng(level)
        env.reset(seed=level)
        for action in rng.integers(4, size=moves // 4):
            before = env.get_state()
            _, reward, terminated, _, _ = env.step(action)
            reference.check(before, action, env.get_state(), reward)
            assert np.isfinite(env.get_state()["poses"]).all()
            if terminated:
                env.reset()
