"""Trains MaskablePPO, or PPO where the action is continuous, on the native VecEnv."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import configure
from stable_baselines3.common.utils import FloatSchedule
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper

from ..envs import checks
from ..envs.files import replacing
from .policies import policy_class, policy_options
from .runs import Config, Progress, Run
from .vec_env import GameVecEnv
from .weights import Weights, write_weights

CHECKPOINT_FILE = "checkpoint.zip"
_SECONDS_BETWEEN_CHECKPOINTS = 30

_SETTINGS: dict[str, Any] = {
    "n_envs": 512,
    "n_steps": 32,
    "batch_size": 2048,
    "n_epochs": 2,
    "learning_rate": 2e-3,
    "gamma": 0.99,
    "gae_lambda": 0.85,
    "ent_coef": 0.01,
    "reward_scale": 0.01,
    "layers": [256, 128],
}


def default_settings(env_id: str) -> dict[str, Any]:
    return dict(_SETTINGS)


def check(config: Config) -> None:
    settings = config.settings
    checks.whole_number("n_envs × n_steps", settings["n_envs"] * settings["n_steps"], 2, 2**24)
    checks.whole_number("batch_size", settings["batch_size"], 2)
    for width in settings["layers"]:
        checks.whole_number("each of layers", width, 1, 2**14)
    for name in ("gamma", "gae_lambda"):
        if settings[name] > 1:
            raise ValueError(f"{name} must be from 0 to 1, not {settings[name]}")


class _ScaledRewards(VecEnvWrapper):
    """Keeps values near 1. Episode statistics still count the real score."""

    def __init__(self, env: VecEnv, scale: float) -> None:
        super().__init__(env)
        self._scale = scale

    def reset(self) -> Any:
        return self.venv.reset()

    def step_wait(self) -> Any:
        observations, rewards, dones, infos = self.venv.step_wait()
        return observations, rewards * self._scale, dones, infos


def make_env(config: Config) -> VecEnv:
    env = GameVecEnv(config.env_id, config.settings["n_envs"], **config.options)
    return _ScaledRewards(env, config.settings["reward_scale"])


def new_model(config: Config, env: VecEnv) -> PPO | MaskablePPO:
    continuous = env.get_attr("game", 0)[0].continuous
    ours = ("n_envs", "reward_scale", "layers")
    return (PPO if continuous else MaskablePPO)(
        policy_class(continuous),  # pyright: ignore[reportArgumentType]
        env,
        policy_kwargs=policy_options(config.settings["layers"]),
        seed=config.seed,
        stats_window_size=500,
        device="cpu",
        **{name: value for name, value in config.settings.items() if name not in ours},
    )


class _Coach(BaseCallback):
    """Between updates, when the model is whole: notes progress, lowers the learning rate, saves and stops."""

    def __init__(self, run: Run, keep_going: Callable[[Progress], bool]) -> None:
        super().__init__()
        self._run, self._keep_going = run, keep_going
        self._saved_at = time.monotonic()
        self._began = self._saved_at - (run.history[-1].seconds if run.history else 0)
        self._going = True

    def _on_rollout_start(self) -> None:
        run, now = self._run, time.monotonic()
        scores = [episode["r"] for episode in self.model.ep_info_buffer or ()]
        mean_score = round(float(np.mean(scores)), 1) if scores else float("nan")
        progress = Progress(self.model.num_timesteps, round(now - self._began, 2), mean_score)
        run.history.append(progress)
        left = 1 - run.config.share_done(progress.steps, progress.seconds)
        self.model.lr_schedule = FloatSchedule(run.config.settings["learning_rate"] * left)
        self._going = self._keep_going(progress) and left > 0
        if not self._going or now - self._saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
            self._saved_at = now
            self._save()

    def _on_step(self) -> bool:
        return self._going

    def _save(self) -> None:
        run, config = self._run, self._run.config
        with replacing(run.folder / CHECKPOINT_FILE) as partial:
            self.model.save(partial)
        arrays = {name: tensor.numpy() for name, tensor in self.model.policy.state_dict().items()}
        write_weights(
            run.weights, Weights(config.env_id, config.options, config.agent, config.settings, arrays)
        )
        run.save_history()


def train(run: Run, keep_going: Callable[[Progress], bool]) -> None:
    """Until the run's budget is spent or `keep_going` says no. A run with a checkpoint goes on from it."""
    env = make_env(run.config)
    model = new_model(run.config, env)
    if (checkpoint := run.folder / CHECKPOINT_FILE).exists():
        model = type(model).load(checkpoint, env, device="cpu")
        env.seed((run.config.seed + model.num_timesteps) % 2**32)  # New games, not the first ones again.
    model.set_logger(configure(str(run.folder / "tensorboard"), ["tensorboard"]))
    try:
        model.learn(2**62, _Coach(run, keep_going), reset_num_timesteps=False)
    finally:
        model.logger.close()
