"""Times one stable-baselines3 PPO to one score, on our 2048 and on gymnasium-2048's.

Run it as `python -m swipegym.scripts.timing.race`. The peer has no masks, so neither run uses any.
"""

from time import perf_counter
from typing import Any

import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common import env_util
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

from ...agents import make_vec_env

_GOAL, _MOST_STEPS, _ENVS = 2500, 5_000_000, 256
_SETTINGS: dict[str, Any] = {
    "n_steps": 16,
    "batch_size": 1024,
    "n_epochs": 1,
    "learning_rate": 0.002,
    "gae_lambda": 0.8,
    "ent_coef": 0.01,
    "stats_window_size": _ENVS,
}


def _time_to_goal(name: str, envs: VecEnv) -> None:
    model, score = PPO("MlpPolicy", VecNormalize(envs, norm_obs=False), seed=0, **_SETTINGS), 0.0
    began = perf_counter()
    while score < _GOAL and model.num_timesteps < _MOST_STEPS:
        model.learn(1, reset_num_timesteps=False)
        score = np.sum([episode["r"] for episode in model.ep_info_buffer or ()]) / _ENVS
    print(f"{name}: {score:,.0f} after {model.num_timesteps:,} steps and {perf_counter() - began:.1f} s")


def race() -> None:
    _time_to_goal("swipegym", make_vec_env("swipegym/2048-v0", _ENVS, obs_type="onehot"))
    _time_to_goal(
        "gymnasium-2048", env_util.make_vec_env("gymnasium_2048:gymnasium_2048/TwentyFortyEight-v0", _ENVS)
    )


if __name__ == "__main__":
    race()
