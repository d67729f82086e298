"""Times one MaskablePPO to one score, on our 2048 and on gymnasium-2048's.

Run it as `python -m swipegym.scripts.timing.race`.
"""

from time import perf_counter
from typing import Any

import numpy as np
from sb3_contrib import MaskablePPO
from sb3_contrib.common.wrappers import ActionMasker
from stable_baselines3.common import env_util
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

from ...agents import make_vec_env

_SCORE, _MOST_STEPS, _ENVS = 3000, 3_000_000, 256
_PEER = "gymnasium_2048:gymnasium_2048/TwentyFortyEight-v0"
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
    model = MaskablePPO("MlpPolicy", VecNormalize(envs, norm_obs=False), seed=0, **_SETTINGS)
    began, score = perf_counter(), 0.0
    while score < _SCORE and model.num_timesteps < _MOST_STEPS:
        model.learn(_ENVS * model.n_steps, reset_num_timesteps=False)
        score = sum(episode["r"] for episode in model.ep_info_buffer or ()) / _ENVS
    print(
        f"{name}: {score:,.0f} after {model.num_timesteps:,} steps and {perf_counter() - began:.1f} s",
        flush=True,
    )


def _peers_mask(env: Any) -> np.ndarray:
    """Make a mask for gymnasium-2048, which has none, but can say whether a move is legal."""
    return np.array([env.unwrapped.apply_action(env.unwrapped.board, action)[2] for action in range(4)])


def race() -> None:
    _learn("swipegym", make_vec_env("swipegym/2048-v0", _ENVS, obs_type="onehot"))
    masking: dict[str, Any] = {
        "wrapper_class": ActionMasker,
        "wrapper_kwargs": {"action_mask_fn": _peers_mask},
    }
    _learn("gymnasium-2048", env_util.make_vec_env(_PEER, _ENVS, **masking))


if __name__ == "__main__":
    race()
