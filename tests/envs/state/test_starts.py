"""Pools of starts, last levels, and the extras of afterstates."""

import copy

import gymnasium as gym
import numpy as np
import pytest
from harness import every_id
from scipy import stats
from stable_baselines3.common.vec_env import VecNormalize

from swipegym.agents import load, make_vec_env
from swipegym.envs.conformance.random_play import assert_same, play
from swipegym.envs.registry import make_game

ID, PHYSICS, GRID, BUBBLES = (
    f"swipegym/{name}-v0" for name in ("2048", "BlackToWhite", "BlackToWhiteGrid", "BubbleShooter")
)
POOL = np.pad(np.arange(1, 7)[:, None], ((0, 0), (5, 10)))
JAMMED = [1, 2, 1, 2, 2, 1, 2, 1] * 2


def met_in_play(env_id, **options):
    env = gym.make(env_id, **options).unwrapped
    met = [(result[0], env.get_state()) for _, result in play(env, 12) if not result[2]][4:]
    return [*zip(*met, strict=True)]


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_episodes_begin_from_the_pool_by_its_weights_until_it_is_undone(mode):
    envs, weights = gym.make_vec(ID, 20_000, max_episode_steps=1, autoreset_mode=mode), [0, 1, 2.5, 0, 6.5, 0]

    def next_starts():
        return [envs.step(np.zeros(20_000, int))[0] for _ in range(1 + (mode == "NextStep"))][-1]

    before = envs.reset(seed=0)[0]
    envs.set_starts(POOL, weights)
    assert_same(envs.batch.look().obs, before)
    first, second = next_starts(), next_starts()
    for starts in (first, second, envs.reset()[0]):
        counts = np.bincount(starts[:, 5], minlength=7)[1:]
        assert_same(starts, POOL[starts[:, 5] - 1].astype(np.int16))
        assert (
            counts[[0, 3, 5]].sum(),
            stats.chisquare(counts[[1, 2, 4]], [2000, 5000, 13000]).pvalue > 0.001,
        ) == (0, True)
    assert (first == second).all(axis=1).mean() == pytest.approx(0.1**2 + 0.25**2 + 0.65**2, abs=0.02)
    assert (envs.reset(options={"observation": POOL[0]})[0] == POOL[0]).all()
    envs.set_starts(None)
    assert (np.count_nonzero(next_starts(), axis=1) == 2).all()


@every_id
@pytest.mark.parametrize("kind", [0, 1], ids=["observations", "states"])
def test_every_interface_draws_the_same_starts(env_id, kind):
    met = met_in_play(env_id)
    native = gym.make_vec(env_id, 4, autoreset_mode="SameStep", max_episode_steps=2)
    sync = gym.make_vec(env_id, 4, "sync", {"autoreset_mode": "SameStep"}, max_episode_steps=2)
    sb3 = make_vec_env(env_id, 4, max_episode_steps=2)
    seeds = sb3.seed(3)
    native.set_starts(met[kind]), sync.call("set_starts", met[kind]), sb3.env_method("set_starts", met[kind])
    native, starts = copy.deepcopy(native), []
    assert_same([native.reset(seed=seeds)[0], sb3.reset()], [sync.reset(seed=seeds)[0]] * 2)
    for move in range(8):
        ours, theirs, third = (envs.step(np.arange(4)) for envs in (native, sync, sb3))
        assert_same([ours[0], third[0], ours[3].tolist()], [theirs[0], theirs[0], [move % 2 == 1] * 4])
        if move % 2:
            starts += map(bytes, ours[0])
            assert not ours[-1]["score"].any()
    assert len({*starts}) > 2
    assert {*starts} <= {*map(bytes, met[0])}


def test_a_state_brings_what_an_observation_cannot_show():
    state, env = met_in_play(PHYSICS)[1][-1], gym.make(PHYSICS).unwrapped
    env.set_starts(state)
    env.reset(seed=0)
    assert_same(env.get_state()["poses"], state["poses"])


@pytest.mark.parametrize("obs_type", ["onehot", "planes"])
def test_a_pool_may_be_of_the_envs_own_observations_and_pass_through_wrappers(obs_type):
    obs = met_in_play(GRID, obs_type=obs_type)[0][-1]
    envs = VecNormalize(make_vec_env(GRID, 3, obs_type=obs_type), norm_obs=False)
    envs.set_starts([obs])
    assert (envs.reset() == obs).all()


def test_a_million_starts_all_count():
    pool = np.pad(np.indices([10] * 6).reshape(6, -1).T, ((0, 0), (0, 10)), constant_values=(0, 1)).astype(
        "u1"
    )
    envs = gym.make_vec(ID, 2000)
    envs.set_starts(pool, np.arange(10**6) % 999_999 == 0)
    assert_same(np.unique(envs.reset(seed=0)[0], axis=0), pool[[0, -1]].astype(np.int16))


def test_sb3_starts_each_env_from_its_own_board():
    envs = make_vec_env(ID, 3, seed=0)
    for options in (
        {"observation": POOL[:3]},
        [{"observation": POOL[0]}, {"board": POOL[1].reshape(4, 4)}, {"observation": POOL[2]}],
    ):
        envs.set_options(options)
        assert envs.reset().tolist() == POOL[:3].tolist()


def finished_state():
    env = gym.make(ID).unwrapped
    return next(env.get_state() for _, result in play(env, 999) if result[2])


@pytest.mark.parametrize(
    ("starts", "weights", "message"),
    [
        ([], None, "starts must be 1 to 1,048,576"),
        (np.broadcast_to(POOL[0], (10**9, 16)), None, "starts must be 1 to 1,048,576"),
        (POOL[:, :15], None, r"observations of shape \(16,\), not int64 of shape \(6, 15\)"),
        (POOL / 1, None, "not float64"),
        ("board", None, "starts must be"),
        ([POOL[0], POOL[0, :9]], None, "their shapes differ"),
        (POOL * 9, None, r"starts has 18 at \[1, 5\]"),
        ([POOL[0], JAMMED], None, "in row 1, is over: no_moves"),
        (finished_state, None, "is over: no_moves"),
        (lambda: met_in_play(ID, size=3)[1], None, "size=3.* would not play alike"),
        (POOL, [1, 2], "weights must be 6 numbers"),
        (POOL, [1, 2, -1, 1, 1, 1], r"weights has -1.0 at \[2\]"),
        (POOL, [np.nan] * 6, "weights has nan"),
        (POOL, [np.inf] * 6, "weights has inf"),
        (POOL, [0] * 6, "must not all be 0"),
        (None, [1], "with no starts"),
    ],
)
def test_a_bad_pool_is_named_and_changes_nothing(starts, weights, message):
    envs = gym.make_vec(ID, 5)
    envs.set_starts(POOL[3])
    with pytest.raises(ValueError, match=message):
        envs.set_starts(starts() if callable(starts) else starts, weights)
    assert (envs.reset()[0] == POOL[3]).all()


@pytest.mark.parametrize(("env_id", "agent"), [(GRID, "greedy"), (PHYSICS, "greedy"), (BUBBLES, "search")])
def test_a_game_is_as_usual_until_its_last_level_is_cleared(env_id, agent):
    whole, short, agent = gym.make(env_id), gym.make(env_id, last_level=1), load(env_id, agent, last_level=1)
    agent.seed(0)
    obs, over = short.reset(seed=0)[0], False
    assert_same(whole.reset(seed=0)[0], obs)
    level = short.unwrapped.game.cell_count + [*short.unwrapped.game.extras].index("level")
    while not over:
        action = agent.predict(obs)[0]
        (usual, *_), (obs, _, over, _, info) = whole.step(action), short.step(action)
        assert over == (usual[level] == 1)
        assert over or (usual == obs).all()
    assert (info["cause"], info["won"]) == ("cleared", True)


def test_no_tile_of_a_later_level_is_ever_seen():
    envs = gym.make_vec(GRID, 500, last_level=1)
    envs.reset(seed=0)
    steps = [envs.step(np.full(500, move % 3)) for move in range(60)]
    assert (max(step[0][:, :25].max() for step in steps), sum(step[2].sum() for step in steps) > 400) == (
        3,
        True,
    )


@pytest.mark.parametrize("env_id", [GRID, BUBBLES])
def test_the_last_level_must_follow_the_first(env_id):
    with pytest.raises(ValueError, match="last_level must be a whole number from 3 to 8, not 2"):
        gym.make(env_id, start_level=3, last_level=2)
    assert "last_level" not in make_game(env_id, last_level=None).options


def test_afterstates_have_the_extras_as_each_action_leaves_them():
    env = gym.make(BUBBLES).unwrapped
    obs = env.reset(seed=0)[0]
    after = env.afterstates()
    assert 0 < (fouls := after.rewards == 0).sum() < 81
    assert after.extras.tolist() == (obs[-6:] + np.outer(fouls, [0, 0, 0, 1, 0, 0])).tolist()
