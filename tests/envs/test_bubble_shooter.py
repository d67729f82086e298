"""Bubble Shooter."""

from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from references import Bubbles

from swipegym.agents import load
from swipegym.agents.evaluation.protocol import score_agent
from swipegym.agents.search.sampling import SearchAgent
from swipegym.envs.bubble_shooter.field import BubbleEvent
from swipegym.envs.bubble_shooter.levels import formation_table
from swipegym.envs.events import Kind

ID = "swipegym/BubbleShooter-v0"
STRAIGHT_UP = 40


def started(*rows, loaded=1, **options):
    env = gym.make(ID, **options).unwrapped
    board = [[int(mark) for mark in row.replace(".", "0")] for row in rows]
    env.reset(seed=0, options={"board": board + [[0] * 11] * (15 - len(rows)), "stagger": 0})
    state = env.get_state()
    state["extras"][0] = loaded
    env.set_state(state)
    return env


def ragged_game(seed):
    """A board of pillars, overhangs and narrow gaps, at any point of the foul count."""
    env, rng = gym.make(ID, continuous=True).unwrapped, np.random.default_rng(seed)
    env.reset(seed=seed)
    state, reference, stagger = env.get_state(), Bubbles(env.game), int(rng.integers(2))
    filled = rng.random((rng.integers(1, 15), 11)) < rng.uniform(0.4, 0.75)
    filled[0, rng.integers(11)] = True
    board = np.zeros((15, 11), int)
    for cell in reference.hanging(set(map(tuple, np.argwhere(filled).tolist())), stagger):
        board[cell] = rng.integers(1, 4)
    state["cells"], state["extras"][:4] = board.ravel(), (1, 2, stagger, rng.integers(5))
    env.set_state(state)
    return env, reference, rng.uniform(-1, 1, 1)


@settings(max_examples=400)
@given(st.integers(0, 2**32))
def test_a_shot_agrees_with_small_steps_and_leaves_nothing_floating_or_unaccounted_for(seed):
    env, reference, aim = ragged_game(seed)
    before, events = env.get_state(), env.batch.events(aim)
    end = [event for event in events if event.kind == BubbleEvent.FLEW][-1]
    contact = reference.contact(reference.read(before), before["extras"][2].item(), 90 + 80 * aim.item())
    assert complex(end.x, end.y) == pytest.approx(contact, abs=1e-4)

    reward = env.step(aim)[1]
    reference.check(before, aim.item(), env.get_state(), reward)
    count = Counter(event.kind for event in events)
    left = (
        np.count_nonzero(before["cells"])
        + 1
        - count[Kind.POPPED]
        - count[BubbleEvent.DROPPED]
        + 11 * count[BubbleEvent.PUSHED]
    )
    assert left == (0 if count[BubbleEvent.CLEARED] else np.count_nonzero(env.get_state()["cells"]))


def test_those_boards_include_bank_shots_and_shots_through_gaps():
    banks = through_gaps = 0
    for seed in range(400):
        env, _, aim = ragged_game(seed)
        path = [event for event in env.batch.events(aim) if event.kind == BubbleEvent.FLEW]
        banks += len(path) > 1
        through_gaps += path[-1].y < (env.get_state()["depth"] - 3.0) * 0.866
    assert banks > 100
    assert through_gaps > 20


def test_pops_score_10_and_drops_20():
    env = started("2....11...2", "....3.3....", loaded=1)
    _, reward, _, _, info = env.step(STRAIGHT_UP)
    assert reward == info["score"] == 0, "the gap between the 3s is too tight"
    env = started("2...11....2", "...33......", loaded=1)
    observation, reward, *_ = env.step(STRAIGHT_UP + 1)
    assert (reward, np.flatnonzero(observation[:165]).tolist()) == (3 * 10 + 2 * 20, [0, 10])


@pytest.mark.parametrize("level", [1, 8])
def test_clearing_pays_for_unused_shots_and_starts_the_next_level_or_wins(level):
    env = started(".....11....", start_level=level)
    before = env.get_state()
    observation, reward, terminated, _, info = env.step(STRAIGHT_UP)
    Bubbles(env.game).check(before, STRAIGHT_UP, env.get_state(), reward)
    assert (reward, terminated, info["won"]) == (30 + 399 * 80, level == 8, level == 8)
    assert info["cause"] == "cleared" if level == 8 else observation[-2:].tolist() == [1, 8]


def test_running_out_of_shots_ends_the_game():
    env = started("22222222222")
    state = env.get_state()
    state["shots"] = 1
    env.set_state(state)
    assert env.step(STRAIGHT_UP)[4]["cause"] == "out_of_shots"


def test_every_formation_hangs_from_the_ceiling():
    for formation in formation_table().reshape(-1, 15, 11):
        cells = set(map(tuple, np.argwhere(formation).tolist()))
        assert Bubbles(gym.make(ID).unwrapped.game).hanging(cells, 0) == cells


def test_continuous_aim_matches_the_discrete_angles_and_is_clipped():
    discrete, continuous = gym.make(ID), gym.make(ID, continuous=True)
    for action, aim in [(0, -1), (0, -7.5), (20, [-0.5]), (80, np.inf), (60, np.float32(0.5))]:
        discrete.reset(seed=0), continuous.reset(seed=0)
        assert (discrete.step(action)[0] == continuous.step(aim)[0]).all()
    assert discrete.unwrapped.batch.events(0)[0].x == pytest.approx(0.5), "action 0 goes left"


def test_mistakes_are_refused():
    env, envs = started("1..........", continuous=True), gym.make_vec(ID, 2, continuous=True)
    envs.reset(seed=0)
    states = envs.get_state()
    for call, message in [
        (lambda: env.step(np.nan), "one number from -1 to 1, not nan"),
        (lambda: env.step([0.1, 0.2]), "one number from -1 to 1"),
        (lambda: envs.step([[0.0], [np.nan]]), r"has nan at \[1\]"),
        (env.afterstates, "need discrete actions"),
        (lambda: started("1..........", ".....2....."), r"the one at \[1, 5\] does not"),
        (lambda: started(), "must be playable"),
        (lambda: started(*["1.........."] * 15), "must be playable.*danger_line"),
        (lambda: gym.make(ID, start_level=9), "from 1 to 8, not 9"),
        (lambda: gym.make(ID, continuous="yes"), "False, True, not 'yes'"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    assert (envs.get_state() == states).all()


class Farmer(SearchAgent):
    """Plays well, but does not clear a level until its gauge of shots is down to `patience`."""

    def __init__(self, game, patience):
        super().__init__(game, depth=1)
        self.patience = patience

    def act(self, turn):
        keeps_it_alive = self.planner.act_every_way(self.roots(turn.obs))[0]["cells"].any(axis=-1)
        return super().act(turn._replace(masks=keeps_it_alive | (turn.obs[:, -1:] <= self.patience)))


def test_balance():
    greedy = load(ID, "greedy")
    assert score_agent(greedy, 100)["win_rate"] < 0.5
    clearing, dawdling, farming = (score_agent(Farmer(greedy.game, patience), 30) for patience in (8, 3, 0))
    assert farming["level_shares"] == {"1": 1.0}
    assert farming["mean_score"] < dawdling["mean_score"] < clearing["mean_score"]
