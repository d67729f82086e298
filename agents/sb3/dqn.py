"""Model-free DQN, with masks."""

from collections.abc import Callable
from typing import Any

from gymnasium import Space
from stable_baselines3.common.utils import FloatSchedule

from ...envs.game import Game
from ...envs.registry import make_game
from ..training.runs import Config, Progress, Run
from ..training.weights import Weights
from .masked_dqn import MaskedDQN
from .network_agent import NetworkAgent, from_weights
from .policies import QPolicy
from .policy_choice import Policy, model_free_policy
from .trainer import check_shared, model_free_settings, train_model

# MaskedDQN's buffer cannot honour the first two, and `final_exploration` takes the place of the last.
_NOT_SETTINGS = ("n_steps", "optimize_memory_usage", "exploration_final_eps")


def default_settings(game: Game, obs_type: str = "cells") -> dict[str, Any]:
    settings = model_free_settings(MaskedDQN, "dqn", game, obs_type)
    return {name: value for name, value in settings.items() if name not in _NOT_SETTINGS}


def policy_for(game: Game, space: Space, settings: dict[str, Any]) -> Policy:
    return model_free_policy(MaskedDQN, QPolicy, game, space, settings)


def load(game: Game, weights: Weights) -> NetworkAgent:
    return from_weights(game, weights, policy_for)


def check(config: Config, device: str) -> None:
    if make_game(config.env_id, **config.options).continuous:
        raise ValueError("dqn needs discrete actions: train ppo, or leave continuous off")
    check_shared(config, policy_for, device)


def train(run: Run, keep_going: Callable[[Progress], bool], device: str) -> None:
    span = run.config.settings["exploration_fraction"]

    def explore(model: MaskedDQN, share: float) -> None:
        falling = model.exploration_initial_eps * (1 - share / span) if span else 0.0
        model.exploration_schedule = FloatSchedule(max(falling, run.config.settings["final_exploration"]))

    train_model(run, MaskedDQN, policy_for, keep_going, device, explore, log_interval=200)
