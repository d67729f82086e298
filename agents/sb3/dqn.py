"""Stable-baselines3's DQN, which has no masks: in training, an illegal move simply earns nothing."""

from collections.abc import Callable
from typing import Any

from stable_baselines3 import DQN
from stable_baselines3.common.utils import FloatSchedule
from stable_baselines3.common.vec_env import VecEnv

from ...envs.game import Game
from ...envs.registry import make_game
from ..profiles import profile_of
from ..training.runs import Config, Progress, Run
from .policies import policy_for
from .trainer import check_shared, train_model

_SETTINGS: dict[str, Any] = {
    "n_envs": 128,
    "batch_size": 256,
    "buffer_size": 200_000,
    "target_update_interval": 10_000,
    "learning_rate": 0.001,
    "gamma": 0.95,
    "final_exploration": 0.05,
    "reward_scale": 0.01,
    "layers": [256, 128],
}
_NOT_FOR_THE_ALGORITHM = ("n_envs", "final_exploration", "reward_scale", "layers")
_EXPLORING_SHARE = 0.2


def default_settings(game: Game) -> dict[str, Any]:
    return _SETTINGS | profile_of(game).dqn_settings()


def check(config: Config, device: str) -> None:
    if (game := make_game(config.env_id, **config.options)).continuous:
        raise ValueError("dqn needs discrete actions: train ppo, or leave continuous off")
    if game.players > 1:
        raise ValueError("dqn has no masks, and an illegal action forfeits a match: train ppo")
    check_shared(config, device)


def new_model(config: Config, env: VecEnv, device: str = "cpu") -> DQN:
    policy, policy_options = policy_for("dqn", env.get_attr("game", 0)[0], config.settings)
    return DQN(
        policy,
        env,
        policy_kwargs=policy_options,
        train_freq=1,
        seed=config.seed,
        stats_window_size=200,
        device=device,
        **{name: value for name, value in config.settings.items() if name not in _NOT_FOR_THE_ALGORITHM},
    )


def train(run: Run, keep_going: Callable[[Progress], bool], device: str) -> None:
    def explore(model: DQN, share: float) -> None:
        rate = max(1 - share / _EXPLORING_SHARE, run.config.settings["final_exploration"])
        model.exploration_schedule = FloatSchedule(rate)

    train_model(run, new_model, keep_going, device, explore, log_interval=200)
