"""One stable-baselines3 policy plays both seats of Bubble versus, through SuperSuit, then meets `random`."""

import numpy as np
import pettingzoo
import supersuit
import torch
from gymnasium import spaces
from stable_baselines3 import PPO

import swipegym.envs.versus  # noqa: F401
from swipegym.agents import evaluate

ENV_ID = "swipegym/BubbleVersus-v0"
ROWS, COLUMNS = 15, 11


def features(obs):
    """For each column of the player's board: whether its lowest two bubbles have the loaded colour, and its
    length. A plain network learns from these far sooner than from the cells."""
    board, loaded = obs[: ROWS * COLUMNS].reshape(ROWS, COLUMNS), obs[ROWS * COLUMNS]
    lengths = ((board > 0) * np.arange(1, ROWS + 1)[:, None]).max(axis=0)
    lowest = board[np.maximum([lengths - 1, lengths - 2], 0), np.arange(COLUMNS)]
    return np.concatenate([*(lowest == loaded), lengths / ROWS], dtype=np.float32)


env = pettingzoo.make("parallel", ENV_ID, reward="margin")
# Every aim is always legal, so the policy needs no mask.
env = supersuit.observation_lambda_v0(
    env, lambda obs, _: features(obs["observation"]), lambda _: spaces.Box(0, 1, (3 * COLUMNS,))
)
env = supersuit.clip_reward_v0(env)  # To 1 for the player who scores more in a round.
envs = supersuit.concat_vec_envs_v1(
    supersuit.pettingzoo_env_to_vec_env_v1(env), 16, base_class="stable_baselines3"
)

envs.venv.reset(seed=0)  # SuperSuit's VecEnv takes no seed, but later episodes follow from this one.
torch.manual_seed(0)
model = PPO("MlpPolicy", envs, n_steps=128, batch_size=512, n_epochs=4, gamma=0, learning_rate=0.003)


def policy(observations):
    return model.predict(np.array([features(obs) for obs in observations]))[0]


for name, steps in (("untrained", 0), ("trained", 200_000)):
    model.learn(steps)
    print(f"{name}: {evaluate(ENV_ID, policy, 500, versus='random')['win_rate']:.2f}")
