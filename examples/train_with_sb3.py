"""Stable-baselines3's MaskablePPO on 2048, behind its normalising and frame-stacking wrappers."""

from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

from swipegym.agents import make_vec_env

envs = VecNormalize(VecFrameStack(make_vec_env("swipegym/2048-v0", 256, seed=0, obs_type="onehot"), 2))
model = MaskablePPO("MlpPolicy", envs, 0.001, 16, batch_size=512, n_epochs=1, gae_lambda=0.8, seed=0)
for name, steps in (("untrained", 0), ("trained", 300_000)):
    envs.seed(0)
    model.learn(steps)
    envs.seed(10**9)
    envs.training = False
    print(f"{name}: {evaluate_policy(model, envs, 512, deterministic=False)[0]:.0f}")
    envs.training = True
