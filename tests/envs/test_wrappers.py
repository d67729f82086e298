"""Gymnasium's own wrappers, around each kind of env."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import NumpyToTorch, vector
from harness import run_python

from swipegym.envs import versus
from swipegym.envs.conformance.random_play import assert_same, play, random_actions

WORDS, RESTARTING = "swipegym/Words-v0", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP]


def assert_converted(converted, original):
    if isinstance(original, dict):
        assert converted.keys() == original.keys()
        converted, original = tuple(converted.values()), tuple(original.values())
    if isinstance(original, tuple) or getattr(original, "dtype", None) == object:  # noqa: E721
        assert type(converted) is type(original)
        for pair in zip(converted, original, strict=True):
            assert_converted(*pair)
    elif original is None or isinstance(original, str):
        assert_same(converted, original)
    else:
        assert isinstance(converted, torch.Tensor)
        assert np.array_equal(converted.numpy(), original)


def make_vec(env_id, kind, mode, **options):
    if kind == "native":
        return gym.make_vec(env_id, 3, autoreset_mode=mode, **options)
    return gym.make_vec(env_id, 3, kind, {"autoreset_mode": mode}, **options)


def test_numpy_to_torch_keeps_the_cause_and_the_words():
    env, strings = NumpyToTorch(gym.make(WORDS)), set()
    env.reset(seed=0)
    for action, (obs, _, terminated, _, info) in play(gym.make(WORDS), 200):
        converted = env.step(torch.tensor(action))
        assert_converted((converted[0], converted[4]), (obs, info))
        strings |= {info["cause"], info["words"]}
        if terminated:
            env.reset()
    assert {"", "board_full"} < strings


def test_numpy_to_torch_passes_prompts_and_replies_on():
    plain, env = gym.make(WORDS, obs_type="text"), NumpyToTorch(gym.make(WORDS, obs_type="text"))
    assert_converted(env.reset(seed=0), plain.reset(seed=0))
    assert env.step("<move>left</move>")[0] == plain.step("<move>left</move>")[0]


@pytest.mark.parametrize("mode", RESTARTING, ids=lambda mode: mode.value)
@pytest.mark.parametrize("kind", ["native", "sync", "match"])
def test_numpy_to_torch_converts_all_that_a_vector_env_gives(kind, mode):
    plain, inner = (
        versus.make_vec("duel", 3, autoreset_mode=mode) if kind == "match" else make_vec(WORDS, kind, mode)
        for _ in range(2)
    )
    envs, rng, endings = vector.NumpyToTorch(inner), np.random.default_rng(0), 0
    assert_converted(envs.reset(seed=0), result := plain.reset(seed=0))
    while endings < 4:
        actions = random_actions(plain.single_action_space, result[-1]["action_mask"], rng)
        assert_converted(envs.step(torch.as_tensor(actions)), result := plain.step(actions))
        endings += result[2].sum()
        assert ("final_obs" in result[4]) == (result[2].any() and mode is AutoresetMode.SAME_STEP)


def test_numpy_to_torch_works_over_workers_and_registering_loads_none_of_it():
    code = """
        import sys, gymnasium as gym, swipegym.envs
        print(sorted({"torch", "array_api_compat"} & sys.modules.keys()))
        mode = {"autoreset_mode": "SameStep"}
        envs = gym.make_vec("swipegym/2048-v0", 2, "async", mode, max_episode_steps=1)
        print("torch" in sys.modules)
        import torch
        envs = gym.wrappers.vector.NumpyToTorch(envs)
        envs.reset(seed=0)
        info = envs.step(torch.tensor([0, 1]))[4]
        print(torch.stack([*info["final_obs"]]).shape, info["cause"])
        envs.close()
    """
    assert run_python(code).splitlines() == ["[]", "False", "torch.Size([2, 16]) ['' '']"]


@pytest.mark.parametrize("mode", RESTARTING, ids=lambda mode: mode.value)
def test_record_episode_statistics_counts_every_step_of_every_episode(mode):
    envs = vector.RecordEpisodeStatistics(make_vec("swipegym/2048-v0", "native", mode, max_episode_steps=30))
    info, episodes = envs.reset(seed=0)[1], 0
    while episodes < 9:
        *_, truncated, info = envs.step(info["action_mask"].argmax(axis=1))
        if truncated.any():
            assert info["episode"]["l"].tolist() == [30] * 3
            assert info["episode"]["r"].tolist() == info.get("final_info", info)["score"].tolist()
            episodes += 3
