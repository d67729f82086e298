"""One stable-baselines3 policy plays both seats of Bubble versus, through SuperSuit, then meets `random`."""

import pettingzoo
import supersuit
import torch
from stable_baselines3 import PPO

import swipegym.envs.versus  # noqa: F401
from swipegym.agents import evaluate

ENV_ID = "swipegym/BubbleVersus-v0"

env = pettingzoo.make("parallel", ENV_ID, obs_type="planes")
# Every aim is always legal, so the policy needs no mask.
env = supersuit.observation_lambda_v0(
    env, lambda obs, _: obs["observation"], lambda space: space["observation"]
)
envs = supersuit.concat_vec_envs_v1(
    supersuit.pettingzoo_env_to_vec_env_v1(env), 16, base_class="stable_baselines3"
)

torch.manual_seed(0)
model = PPO(
    "MlpPolicy",
    envs,
    n_steps=32,
    batch_size=256,
    n_epochs=1,
    policy_kwargs={"net_arch": []},
    learning_rate=1e-4,
)
for name, steps in (("untrained", 0), ("trained", 20_000)):
    model.learn(steps)
    print(f"{name}: {evaluate(ENV_ID, model, 500, versus='random')['win_rate']:.2f}")
