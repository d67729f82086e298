"""Times one stable-baselines3 PPO for the same steps, on our 2048 and on gymnasium-2048's.

Run it as `python -m swipegym.scripts.timing.race`. The peer has no masks, so neither run uses any.
"""

from time import perf_counter
from typing import Any

import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common import env_util
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

from ...agents import make_vec_env

_STEPS, _ENVS = 500_000, 256
_SETTINGS: dict[str, Any] = {
    "n_steps": 16,
    "batch_size": 1024,
    "n_epochs": 1,
    "learning_rate": 0.002,
    "gae_lambda": 0.8,
    "ent_coef": 0.01,
    "stats_window_size": _ENVS,
}


def _learn(name: str, envs: VecEnv) -> None:
    model, began = PPO("MlpPolicy", VecNormalize(envs, norm_obs=False), seed=0, **_SETTINGS), perf_counter()
    scores = [episode["r"] for episode in model.learn(_STEPS).ep_info_buffer or ()]
    seconds = perf_counter() - began
    print(
        f"{name}: {np.mean(scores):,.0f} over its last {len(scores)} games, after {seconds:.1f} s", flush=True
    )


def race() -> None:
    _learn("swipegym", make_vec_env("swipegym/2048-v0", _ENVS, obs_type="onehot"))
    _learn(
        "gymnasium-2048", env_util.make_vec_env("gymnasium_2048:gymnasium_2048/TwentyFortyEight-v0", _ENVS)
    )


if __name__ == "__main__":
    race()
