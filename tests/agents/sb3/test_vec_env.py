"""What every registered game must do with stock stable-baselines3."""

import copy
import csv
import inspect
import json
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
import torch
from harness import every_case, every_id
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3 import DQN, PPO
from stable_baselines3.common import env_util
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import SubprocVecEnv

from swipegym.agents import make_vec_env
from swipegym.envs.conformance.random_play import assert_same, random_actions

SMALL = {"policy_kwargs": {"net_arch": [16]}, "batch_size": 16, "seed": 0}


def dummy_vec_env(env_id, n_envs, seed, **options):
    return env_util.make_vec_env(partial(gym.make, env_id, **options), n_envs, seed)


def assert_it_trains(model):
    before = torch.nn.utils.parameters_to_vector(model.policy.parameters()).clone()
    after = torch.nn.utils.parameters_to_vector(model.learn(128).policy.parameters())
    assert after.isfinite().all()
    assert not after.equal(before)


@every_case
def test_sb3_checker_passes_without_warnings(env_id, options):
    check_env(gym.make(env_id, **options))


@every_case
@pytest.mark.parametrize("make", [make_vec_env, dummy_vec_env])
def test_stock_algorithms_train_with_no_wrapper(env_id, options, make):
    env = make(env_id, 2, 0, **options)
    if isinstance(env.action_space, gym.spaces.Box):
        assert_it_trains(PPO("MlpPolicy", env, n_steps=32, n_epochs=1, **SMALL))
    else:
        assert_it_trains(MaskablePPO("MlpPolicy", env, n_steps=32, n_epochs=1, **SMALL))
        assert_it_trains(DQN("MlpPolicy", env, buffer_size=200, learning_starts=32, **SMALL))


def test_maskable_ppo_trains_in_subprocesses():
    env = env_util.make_vec_env("swipegym.envs:swipegym/2048-v0", 2, vec_env_cls=SubprocVecEnv)
    assert_it_trains(MaskablePPO("MlpPolicy", env, n_steps=32, n_epochs=1, **SMALL))
    env.close()


@every_case
@pytest.mark.parametrize("limit", [5, 10_000])
def test_native_vec_env_matches_dummy_vec_env(env_id, options, limit):
    envs = [make(env_id, 3, 11, max_episode_steps=limit, **options) for make in (make_vec_env, dummy_vec_env)]
    native, dummy = envs
    dummy.seed(native.seed(11)[0])
    assert_same(native.reset(), dummy.reset())
    rng, endings = np.random.default_rng(0), np.zeros(3)
    while endings.min() < 2:
        assert_same(get_action_masks(native), get_action_masks(dummy))
        actions = random_actions(native.action_space, get_action_masks(native), rng, illegal_share=0.2)
        (*ours, our_infos), (*theirs, their_infos) = (env.step(actions) for env in envs)
        opened = [{key: info[key] for key in ("action_mask", "score", "won")} for info in dummy.reset_infos]
        assert_same((ours, native.reset_infos), (theirs, opened))
        for done, our_info, their_info in zip(ours[2], our_infos, their_infos, strict=True):
            if done:
                assert our_info["episode"].pop("t") >= 0 <= their_info["episode"].pop("t")
                assert_same(our_info["terminal_observation"], their_info["terminal_observation"])
            for key in ("action_mask", "score", "won", "TimeLimit.truncated", "episode"):
                assert_same(our_info.get(key), their_info.get(key), key)
        endings += ours[2]


@every_id
def test_evaluate_policy_works_without_a_warning(env_id):
    env = make_vec_env(env_id, 2, seed=0, max_episode_steps=5)
    _, lengths = evaluate_policy(MaskablePPO("MlpPolicy", env, **SMALL), env, 4, return_episode_rewards=True)
    assert len(lengths) == 4
    assert max(lengths) == 5


def test_each_env_takes_its_own_board():
    env, board = make_vec_env("2048", 2, seed=0), np.arange(16).reshape(4, 4)
    env.set_options([{}, {"board": board}])
    first, second = env.reset()
    assert (np.count_nonzero(first), second.tolist()) == (2, list(range(16)))


@every_id
def test_a_constant_policy_finishes_in_both_native_vector_envs(env_id):
    ours, gymnasiums = make_vec_env(env_id, 2, seed=0), gym.make_vec(env_id, 2)
    ours.reset(), gymnasiums.reset(seed=0)
    assert any(ours.step(np.array([2, 2]))[2][0] for _ in range(5000))
    assert any(np.logical_or(*gymnasiums.step([2, 2])[2:4])[0] for _ in range(5000))


def test_models_with_neighbouring_seeds_share_no_episode():
    def openings(seed):
        env = MaskablePPO("MlpPolicy", make_vec_env("bubble-shooter", 64), **SMALL | {"seed": seed}).env
        return {obs.tobytes() for obs in env.reset()}

    assert len(openings(0) | openings(1)) == 128
    assert (
        openings(0) == openings(0) == {obs.tobytes() for obs in make_vec_env("bubble-shooter", 64, 0).reset()}
    )


def test_the_monitor_file_is_the_one_that_stable_baselines3_writes(tmp_path):
    arguments = {"env_kwargs": {"size": 3}, "monitor_kwargs": {"info_keywords": ("highest_tile", "cause")}}
    ours = make_vec_env("2048", 1, monitor_dir=tmp_path / "ours", **arguments)
    theirs = env_util.make_vec_env("swipegym/2048-v0", 1, monitor_dir=str(tmp_path / "theirs"), **arguments)
    theirs.seed(ours.seed(0)[0])
    twin = copy.deepcopy(ours)
    for env in (ours, theirs, twin):
        env.reset()
        for move in range(400):
            env.step(np.array([move % 4]))
        env.close()
    files = [(tmp_path / name / "0.monitor.csv").read_text().splitlines() for name in ("ours", "theirs")]
    found, expected = ([row | {"t": 0} for row in csv.DictReader(lines[1:])] for lines in files)
    assert found == expected and len(found) > 3
    assert json.loads(files[0][0][1:]).keys() == json.loads(files[1][0][1:]).keys()


def test_every_argument_of_stable_baselines3s_function_is_taken_or_names_the_native_way():
    theirs, ours = (inspect.signature(each).parameters for each in (env_util.make_vec_env, make_vec_env))
    for name in theirs.keys() - ours.keys():
        make_vec_env("2048", **{name: theirs[name].default}).close()
        with pytest.raises(ValueError, match=f"takes no {name}: .*(VecEnv|seed)"):
            make_vec_env("2048", **{name: 1})
    with pytest.raises(ValueError, match="size is given both"):
        make_vec_env("2048", size=3, env_kwargs={"size": 5})
    with pytest.raises(ValueError, match=r"info_keywords must be .*highest_tile"):
        make_vec_env("2048", monitor_kwargs={"info_keywords": ["lives"]})
