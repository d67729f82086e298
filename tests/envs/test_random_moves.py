"""`illegal_move="random"` and the flat ids, for learners that know nothing of masks."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from harness import every_id
from scipy.stats import chi2_contingency, chisquare
from stable_baselines3 import PPO
from stable_baselines3.common import env_util
from stable_baselines3.common.evaluation import evaluate_policy

import swipegym as api
from swipegym.envs.batch import Batch
from swipegym.envs.conformance.random_play import assert_same
from swipegym.envs.registry import flat_id, make_game, registered_ids

FLAT = "swipegym-flat/2048-v0"
UP, RIGHT, DOWN, LEFT = range(4)
TOP_EDGE = [[0, 1, 0, 0], [0] * 4, [0] * 4, [0] * 4]
pytestmark = pytest.mark.filterwarnings("ignore:.*BlackToWhite-v0 is out of date")


@every_id
def test_an_episode_is_the_plain_one_with_the_played_actions(env_id):
    env, plain = gym.make(flat_id(env_id), illegal_reward=-0.5), gym.make(env_id, obs_type="onehot")
    (obs, info), (expected_obs, expected) = env.reset(seed=1), plain.reset(seed=1)
    assert_same(obs, expected_obs)
    assert (info["illegal_move"], info["played_action"], obs.dtype) == (False, -1, np.float32)
    for _ in range(25):
        mask = expected["action_mask"]
        obs, reward, terminated, _, info = env.step(action := int(mask.argmin()))
        assert info.pop("illegal_move") == (not mask[action])
        played = info.pop("played_action")
        assert mask[played] and (played == action or not mask[action])
        expected_obs, points, *_, expected = plain.step(played)
        assert_same([obs, reward, info], [expected_obs, points - 0.5 * (not mask[action]), expected])
        if terminated:
            break


def test_each_legal_move_is_as_likely_and_tells_nothing_of_the_next_tile():
    envs = gym.make_vec("swipegym/2048-v0", 30_000, illegal_move="random")
    envs.reset(seed=0, options={"board": TOP_EDGE})
    obs, *_, info = envs.step(np.full(envs.num_envs, UP))
    counts = np.bincount(played := info["played_action"])
    assert counts[UP] == 0 and chisquare(counts[1:]).pvalue > 0.001
    in_rows = [(obs[played == action, 4:12] > 0).sum(0) for action in (RIGHT, DOWN, LEFT)]
    assert chi2_contingency(in_rows).pvalue > 0.001


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_the_vector_env_matches_gymnasiums(mode):
    native = gym.make_vec(FLAT, 3, autoreset_mode=mode, size=3)
    sync = gym.make_vec(FLAT, 3, "sync", {"autoreset_mode": mode}, size=3)
    infos, endings = [envs.reset(seed=0)[1] for envs in (native, sync)], 0
    for move in range(150):
        for ours, theirs in (infos, [each.get("final_info", each) for each in infos]):
            for key in ("illegal_move", "played_action", "_illegal_move"):
                assert ours[key].tolist() == theirs[key].tolist()
        native = pickle.loads(pickle.dumps(native)) if move % 50 else copy.deepcopy(native)
        (*ours, infos[0]), (*theirs, infos[1]) = (envs.step(np.arange(3)) for envs in (native, sync))
        assert_same(ours, theirs)
        endings += ours[2].sum()
    assert endings > 3


def test_the_vec_env_matches_stable_baselines3s():
    ours, theirs = (
        make(FLAT, 3, env_kwargs={"size": 3}) for make in (api.make_vec_env, env_util.make_vec_env)
    )
    theirs.seed(ours.seed(0)[0])
    assert_same(ours.reset(), theirs.reset())
    for _ in range(100):
        found, expected = (env.step(np.arange(3)) for env in (ours, theirs))
        assert_same(found[0], expected[0])
        for key in ("illegal_move", "played_action"):
            assert [info[key] for info in (*found[3], *ours.reset_infos)] == [
                info[key] for info in (*expected[3], *theirs.reset_infos)
            ]


def test_an_action_outside_the_space_is_still_refused_and_the_callers_array_is_left_alone():
    envs = gym.make_vec(FLAT, 2)
    envs.reset(seed=0, options={"board": TOP_EDGE})
    before = envs.get_state(include_rng=True)
    for action in (4, -1):
        with pytest.raises(ValueError, match=f"{action}"):
            envs.step(np.array([UP, action]))
    assert_same(envs.get_state(include_rng=True), before)
    assert envs.step(actions := np.array([UP, UP]))[-1]["illegal_move"].all() and not actions.any()
    assert not envs.set_state(before)[1]["illegal_move"].any()


def test_a_window_is_told_the_events_of_the_move_that_is_played():
    batch, plain = Batch(make_game("2048"), illegal_move="random"), Batch(make_game("2048"))
    for each in (batch, plain):
        each.reset(0, {"board": TOP_EDGE})
    events = batch.events(UP)
    batch.step([UP])
    assert events and events == plain.events(batch.last_moves["played_action"].item())


def test_an_unreadable_reply_is_replaced_too():
    env = gym.make("swipegym/2048-v0", obs_type="text", illegal_move="random")
    mask = env.reset(seed=0)[1]["action_mask"]
    info = env.step("I would rather not.")[-1]
    assert info["illegal_move"] and mask[info["played_action"]]


def test_an_untrained_stock_learner_scores_as_weak_play_does_and_is_evaluated_on_the_games_own_id():
    check_env(gym.make(FLAT).unwrapped, skip_render_check=True)
    model = PPO("MlpPolicy", FLAT, seed=0)
    assert evaluate_policy(model, api.make_vec_env(FLAT, 30, seed=0), 30)[0] > 500
    assert api.evaluate("2048", model, 30)["mean_score"] > 500
    with pytest.raises(ValueError, match="give swipegym/2048-v0"):
        api.evaluate(FLAT, model)
    assert FLAT not in registered_ids()
