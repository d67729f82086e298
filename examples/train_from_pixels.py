"""Stable-baselines3's CnnPolicy on some themes, tested on others: `python train_from_pixels.py [STEPS]`."""

import sys

from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecNormalize, VecTransposeImage

from swipegym.agents import make_vec_env


def pictures(themes, seed):
    options = {"obs_type": "pixels", "grayscale": True, "themes": themes, "start_level": 6}
    return VecTransposeImage(make_vec_env("swipegym/BlackToWhiteGrid-v0", 64, seed, **options))


envs = VecNormalize(pictures(range(200), seed=0), norm_obs=False, gamma=0.9)
model = PPO("CnnPolicy", envs, n_steps=8, batch_size=128, n_epochs=1, gamma=0.9, seed=0)
for name, steps in (("untrained", 0), ("trained", int(sys.argv[1]) if sys.argv[1:] else 30_000)):
    model.learn(steps)
    mean, _ = evaluate_policy(model, pictures(range(200, 300), seed=10**9), 512, deterministic=False)
    print(f"{name}: {mean:.0f}")
