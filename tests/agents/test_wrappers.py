"""`evaluate` behind wrappers, and models whose wrappers it would drop."""

from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from desktop import linux_only
from gymnasium import wrappers as stock
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common import env_util
from stable_baselines3.common.vec_env import SubprocVecEnv, VecCheckNan, VecEnvWrapper

from swipegym.agents import evaluate, make_vec_env
from swipegym.agents.exact.table import Table
from swipegym.envs.registry import make_game
from swipegym.envs.wrappers import MaskInObservation

ID = "swipegym/2048-v0"


class Reversed(gym.ObservationWrapper):
    def observation(self, obs):
        return obs[::-1].copy()


class Turned(gym.ActionWrapper):
    def action(self, action):
        return (action + 1) % 4


class ReversedByHand(gym.Wrapper):
    def step(self, action):
        obs, *rest = self.env.step(action)
        return obs[::-1].copy(), *rest


class Twice(gym.Wrapper):
    def step(self, action):
        result = self.env.step(action)
        return result if result[2] or result[3] else self.env.step(action)


class Bonus(gym.Wrapper):
    def step(self, action):
        obs, reward, *rest = self.env.step(action)
        return obs, reward + 1, *rest


class Opaque(Bonus):
    def __deepcopy__(self, memo):
        raise TypeError("it holds a connection")


class VecChange(VecEnvWrapper):
    def __init__(self, envs, place):
        super().__init__(envs)
        self.place = place

    def reset(self):
        return self.venv.reset()

    def step_wait(self):
        return tuple(
            part[::-1] if place == self.place else part for place, part in enumerate(self.venv.step_wait())
        )


def wrapped(wrappers, **options):
    env = gym.make(ID, **options)
    for wrapper in wrappers:
        env = wrapper(env)
    return env


def own_loop(env, seed, choose):
    (obs, info), over = env.reset(seed=seed), False
    while not over:
        obs, _, terminated, truncated, info = env.step(choose(obs, info["action_mask"] == 1))
        over = terminated or truncated
    return info["score"]


def new_model(env, algorithm=MaskablePPO, policy="MlpPolicy"):
    return algorithm(policy, env, policy_kwargs={"net_arch": [8]}, seed=0)


@pytest.mark.parametrize(
    ("wrappers", "options"),
    [
        ([Reversed], {}),
        ([ReversedByHand, Bonus], {}),
        ([Twice], {}),
        ([Reversed], {"obs_type": "onehot"}),
        (
            [partial(stock.FrameStackObservation, stack_size=2), stock.FlattenObservation],
            {"obs_type": "onehot"},
        ),
    ],
)
def test_a_model_scores_as_it_does_behind_its_wrappers_and_is_refused_without_them(
    wrappers, options, tmp_path
):
    (model := new_model(wrapped(wrappers, **options))).save(tmp_path / "model.zip")
    result, env = evaluate(ID, model, 4, wrappers=wrappers), wrapped(wrappers, **options)

    def choose(obs, mask):
        return model.predict(obs, action_masks=mask, deterministic=True)[0]

    assert result["scores"] == [own_loop(env, seed, choose) for seed in result["seeds"]]
    assert result["scores"] == evaluate(ID, tmp_path / "model.zip", 4, wrappers=wrappers)["scores"]
    assert len(result["wrappers"]) == len(wrappers)
    for others in (None, [], [Bonus]):
        with pytest.raises(
            ValueError, match=r"wrapper \w+, which changes (observations|actions)|do not give"
        ):
            evaluate(ID, model, 1, wrappers=others)


def test_the_games_masks_are_not_laid_on_actions_that_a_wrapper_changes():
    model = new_model(wrapped([Turned]), PPO)
    result = evaluate(ID, model, 4, wrappers=[Turned])
    plain = [
        own_loop(wrapped([Turned]), seed, lambda obs, _: model.predict(obs, deterministic=True)[0])
        for seed in result["seeds"]
    ]
    assert (result["scores"], result["illegal_share"] > 0) == (plain, True)
    assert evaluate(ID, new_model(wrapped([Reversed]), PPO), 4, wrappers=[Reversed])["illegal_share"] == 0
    with pytest.raises(ValueError, match="Turned, which changes actions"):
        evaluate(ID, model, 1)


def test_wrappers_that_change_neither_are_let_through_and_one_that_cannot_be_told_is_not():
    harmless = wrapped([Bonus, stock.RecordEpisodeStatistics, partial(stock.ClipReward, max_reward=1)])
    expected = evaluate(ID, new_model(wrapped([])), 3)["scores"]
    for env in (harmless, VecCheckNan(VecChange(env_util.make_vec_env(ID, 2), place=1))):
        assert evaluate(ID, new_model(env), 3)["scores"] == expected
    with pytest.raises(ValueError, match=r"Opaque, .* may change .* wrappers=\[\]"):
        evaluate(ID, model := new_model(wrapped([Opaque])), 3)
    assert evaluate(ID, model, 3, wrappers=[])["scores"] == expected


@linux_only
def test_wrappers_of_a_vec_env_and_in_subprocesses_are_found_too():
    with pytest.raises(ValueError, match="VecChange, which changes observations"):
        evaluate(ID, new_model(VecChange(make_vec_env(ID, 2), place=0)), 1)
    envs = env_util.make_vec_env(
        f"swipegym.envs:{ID}",
        1,
        wrapper_class=Reversed,
        vec_env_cls=SubprocVecEnv,
        vec_env_kwargs={"start_method": "fork"},
    )
    try:
        with pytest.raises(ValueError, match="Reversed, which changes observations"):
            evaluate(ID, new_model(envs), 1)
    finally:
        envs.close()


@pytest.mark.parametrize(
    ("agent", "options"),
    [
        ("greedy", {"max_episode_steps": 20}),
        (
            lambda obs: obs.sum(axis=(1, 2, 3)) % 4,
            {"obs_type": "pixels", "themes": range(5), "pixel_size": 32},
        ),
        (
            lambda prompts: [["left", "hmm", "down", "up"][len(each) % 4] for each in prompts],
            {"obs_type": "text"},
        ),
    ],
    ids=["greedy", "pixels", "text"],
)
def test_a_wrapper_of_rewards_changes_nothing_in_a_result(agent, options):
    Table.solved(make_game(ID, shape="2x3"))
    result = evaluate(ID, agent, 5, shape="2x3", wrappers=[Bonus], batch_size=3, **options)
    plain = evaluate(ID, agent, 5, shape="2x3", **options)
    for key in ("mean_regret", "mean_game_regret"):
        assert result.pop(key) == pytest.approx(plain.pop(key))
    assert result == plain | {"wrappers": ["Bonus"]}


def test_a_recurrent_agent_takes_dicts_and_a_wrappers_time_limit_is_reported():
    class Agent:
        def predict(self, obs, episode_start):
            return obs["action_mask"].argmax(axis=1)

    result = evaluate(
        ID, Agent(), 9, wrappers=[MaskInObservation, partial(stock.TimeLimit, max_episode_steps=150)]
    )
    plain = evaluate(ID, lambda obs, masks: masks.argmax(axis=1), 9, max_episode_steps=150)
    assert (result["scores"], result["cause_shares"]) == (plain["scores"], plain["cause_shares"])
    assert len(result["cause_shares"]) == 2


class Restarts(gym.Wrapper):
    def step(self, action):
        return self.env.step(action), self.env.reset()


@pytest.mark.parametrize(
    ("game", "agent", "wrappers", "message"),
    [
        (ID, "random", Bonus, "must be a list of functions"),
        (ID, "random", [lambda env: None], "must wrap one Gymnasium env"),
        (ID, "greedy", [MaskInObservation], "change the env's spaces"),
        (ID, "random", [Restarts], "in mid-episode"),
        (ID, np.argmax, [stock.NormalizeObservation], "statistics afresh"),
        (ID, lambda obs: [0], [Bonus], "batch of 2"),
        ("duel", "random", [Bonus], "one-player games"),
    ],
)
def test_a_mistake_is_named(game, agent, wrappers, message):
    with pytest.raises(ValueError, match=message):
        evaluate(game, agent, 2, wrappers=wrappers)
