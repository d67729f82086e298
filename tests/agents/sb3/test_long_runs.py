"""The settings of `ppo` for long runs: retries, a penalty for losing, and a falling entropy bonus."""

import numpy as np
import pytest
from sb3_contrib import MaskablePPO

from swipegym.agents import make_vec_env
from swipegym.agents.sb3.retries import RetryingVecEnv
from swipegym.agents.sb3.trainer import _ScaledRewards
from swipegym.envs.state.actions import random_legal_actions

QUICK = "--set n_envs=8 --set batch_size=64 --episodes 2 --no-video --out run"


def endings(env, moves):
    """Play at random. Yield each finished episode's last info and reward, and the env's positions so far."""
    env.seed(0)
    rng, seen = np.random.default_rng(0), [[each] for each in env.reset()]
    for _ in range(moves):
        masks = env.unwrapped.action_masks()
        obs, rewards, dones, infos = env.step(random_legal_actions(masks.astype(np.int8), rng))
        for index, own in enumerate(seen):
            own.append(obs[index])
            if dones[index]:
                yield index, infos[index], rewards[index], own


def test_a_retry_goes_on_from_an_earlier_position_and_only_whole_episodes_are_counted():
    env, retrying, retries = RetryingVecEnv("2048", 16, 0.7), set(), []
    for index, info, _, (*before, start) in endings(env, 3000):
        if index in retrying:
            assert "episode" not in info
        elif "episode" in info:  # A retry from the first position looks like a new episode.
            assert info["episode"]["r"] == info["score"]
        retries.append("episode" not in info)
        retrying.discard(index)
        if np.count_nonzero(start) > 2:
            assert any(np.array_equal(start, each) for each in before)
            assert np.array_equal(env.reset_infos[index]["action_mask"], env.action_masks()[index])
            retrying.add(index)
    assert np.mean(retries) == pytest.approx(0.7, abs=0.06)


def test_a_retry_gets_new_draws_and_a_seed_repeats_them():
    def scores():
        env = RetryingVecEnv("2048", 1, 1.0)
        env.seed(3)
        env.reset()
        steps = [env.step(env.action_masks().argmax(1)) for _ in range(3000)]
        return [infos[0]["score"] for _, _, dones, infos in steps if dones[0]]

    # With the old draws, a fixed policy would end every retry with the same score.
    assert len({*scores()}) > 5 and scores() == scores()


def test_a_truncated_episode_is_not_retried():
    ended = [*endings(RetryingVecEnv("2048", 4, 1.0, max_episode_steps=40), 200)]
    assert len(ended) == 20 and all(info["episode"]["l"] == 40 for _, info, _, _ in ended)


@pytest.mark.parametrize(
    ("options", "penalty"), [({}, 7), ({"max_episode_steps": 5}, 0), ({"last_level": 1}, 0)]
)
def test_only_a_loss_is_penalised(options, penalty):
    env = make_vec_env("black-to-white-grid", 8, **options)
    ended = [*endings(_ScaledRewards(env, {"reward_scale": 0, "loss_penalty": 7}), 300)]
    assert {reward for _, _, reward, _ in ended} == {-penalty}


@pytest.mark.parametrize("game", ["2048 --set network=cornered", "black-to-white --set retries=0.5"])
def test_the_entropy_bonus_falls_over_a_run(swipegym, game):
    swipegym(f"train {game} --steps 256 --set ent_coef=0.1 --set ent_decay=0.75 {QUICK}")
    assert MaskablePPO.load("run/checkpoint.zip").ent_coef == pytest.approx(0.025)


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ("duel --set retries=0.5", "retries are for one-player games"),
        ("2048 --set retries=2", "retries must be from 0 to 1"),
        ("2048 --set ent_decay=2", "ent_decay must be from 0 to 1"),
        ("2048 -o size=3 --set network=cornered", "network must be"),
    ],
)
def test_what_cannot_work_is_refused(swipegym, arguments, error):
    assert error in swipegym(f"train {arguments} --steps 64 {QUICK}", fails=True)
