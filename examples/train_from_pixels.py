"""Trains stock PPO on 84 × 84 frames of Black To White: `python examples/train_from_pixels.py [STEPS]`."""

import sys

import gymnasium as gym
from gymnasium.wrappers import AddRenderObservation, TransformObservation
from scipy import stats
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

import swipegym.envs  # noqa: F401


def make_env() -> gym.Env:
    env = gym.make(
        "swipegym/BlackToWhiteGrid-v0", render_mode="rgb_array", render_size=(90, 160), start_level=6
    )
    # The box alone, in one channel, since the game has no colour.
    box = gym.spaces.Box(0, 255, (84, 84, 1), "uint8")  # pyright: ignore
    return Monitor(
        TransformObservation(AddRenderObservation(env), lambda frame: frame[46:130, 4:88, :1], box)
    )


envs = VecNormalize(DummyVecEnv([make_env] * 8), norm_obs=False, gamma=0.9)
model = PPO("CnnPolicy", envs, n_steps=64, batch_size=128, n_epochs=1, gamma=0.9, seed=0)
for steps in (0, int(sys.argv[1]) if sys.argv[1:] else 20_000):
    model.learn(steps)
    envs.seed(10**10)
    mean, spread = evaluate_policy(model, model.get_env(), 200, deterministic=False)  # pyright: ignore
    print(f"after {steps:,} steps: {mean:,.0f} ± {stats.t.ppf(0.975, 199) * spread / 199**0.5:,.0f}")  # pyright: ignore
