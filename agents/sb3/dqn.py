"""Model-free DQN, with masks."""

from collections.abc import Callable
from typing import Any

from stable_baselines3.common.utils import FloatSchedule

from ...envs.game import Game
from ...envs.registry import make_game
from ..profiles import profile_of
from ..training.runs import Config, Progress, Run
from .masked_dqn import MaskedDQN
from .trainer import check_shared, model_free_settings, train_model

_SETTINGS: dict[str, Any] = {
    "n_envs": 256,
    "batch_size": 512,
    "buffer_size": 200_000,
    "train_freq": 1,
    "target_update_interval": 10_000,
    "learning_rate": 0.001,
    "gamma": 0.95,
    "exploration_fraction": 0.2,
    "final_exploration": 0.02,
}
_PICTURES_IN_BUFFER = 40_000
# Its buffer has no room for the first two, and `final_exploration` is the last.
_NOT_SETTINGS = ("n_steps", "optimize_memory_usage", "exploration_final_eps")


def default_settings(game: Game, obs_type: str = "cells") -> dict[str, Any]:
    settings = model_free_settings(MaskedDQN, game, obs_type, _SETTINGS, profile_of(game).dqn_settings())
    smaller = {} if obs_type == "cells" else {"buffer_size": _PICTURES_IN_BUFFER}
    return {name: value for name, value in (settings | smaller).items() if name not in _NOT_SETTINGS}


def check(config: Config, device: str) -> None:
    if make_game(config.env_id, **config.options).continuous:
        raise ValueError("dqn needs discrete actions: train ppo, or leave continuous off")
    check_shared(config, device)


def train(run: Run, keep_going: Callable[[Progress], bool], device: str) -> None:
    span = run.config.settings["exploration_fraction"]

    def explore(model: MaskedDQN, share: float) -> None:
        falling = model.exploration_initial_eps * (1 - share / span) if span else 0.0
        model.exploration_schedule = FloatSchedule(max(falling, run.config.settings["final_exploration"]))

    train_model(run, MaskedDQN, keep_going, device, explore, log_interval=200)
