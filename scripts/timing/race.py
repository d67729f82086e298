"""Races `swipegym train` to a mean of 4,000 on 2048 against stock PPO on gymnasium-2048.

Run it as `python -m swipegym.scripts.timing.race`.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

_OUR_STEPS = 250_000
_HANDICAP = 5


def race() -> None:
    with tempfile.TemporaryDirectory() as folder:
        began = perf_counter()
        command = ["train", "2048", "--steps", str(_OUR_STEPS), "--no-video", "--out", folder]
        subprocess.run([sys.executable, "-m", "swipegym.scripts", *command], check=True, capture_output=True)
        ours = perf_counter() - began
        score = json.loads(Path(folder, "evaluation.json").read_text())["mean_score"]
    print(f"swipegym train: {score:,.0f} after {ours:.1f} s, start-up and evaluation included")

    model = PPO(
        "MlpPolicy", make_vec_env("gymnasium_2048:gymnasium_2048/TwentyFortyEight-v0", 8, seed=0), seed=0
    )
    began = perf_counter()
    while perf_counter() - began < _HANDICAP * ours:
        model.learn(1, reset_num_timesteps=False)
    score = np.mean([episode["r"] for episode in model.ep_info_buffer or ()])
    print(
        f"stock PPO: {score:,.0f} over its last 100 games, after {perf_counter() - began:.1f} s of training"
    )


if __name__ == "__main__":
    race()
