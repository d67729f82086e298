"""Model-free MaskablePPO, or plain PPO where the action is continuous."""

from collections.abc import Callable
from typing import Any

from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO

from ...envs import checks
from ...envs.game import Game
from ...envs.registry import make_game
from ..profiles import profile_of
from ..training.runs import Config, Progress, Run
from .policy_choice import STOCK
from .trainer import check_shared, model_free_settings, train_model

_SETTINGS: dict[str, Any] = {
    "n_envs": 512,
    "n_steps": 16,
    "batch_size": 1024,
    "n_epochs": 1,
    "learning_rate": 0.002,
    "gamma": 0.99,
    "gae_lambda": 0.8,
    "ent_coef": 0.01,
    "vf_coef": 1.0,
}


def algorithm_for(game: Game) -> type[PPO | MaskablePPO]:
    return PPO if game.continuous else MaskablePPO


def default_settings(game: Game, obs_type: str = "cells") -> dict[str, Any]:
    tuned = profile_of(game).ppo_settings()
    return model_free_settings(algorithm_for(game), game, obs_type, _SETTINGS, tuned)


def check(config: Config, device: str) -> None:
    settings = config.settings
    checks.whole_number("n_envs × n_steps", settings["n_envs"] * settings["n_steps"], 2, 2**24)
    if settings.get("clip_range_vf") == 0:
        raise ValueError("clip_range_vf must be above 0, or none")
    if settings.get("use_sde") and settings["network"] not in (STOCK, "gaussian"):
        raise ValueError(f"use_sde needs a Gaussian policy: set network={STOCK}")
    if (game := make_game(config.env_id, **config.options)).players > 1 and game.continuous:
        raise ValueError("self-play needs discrete actions: leave continuous off")
    check_shared(config, device)


def train(run: Run, keep_going: Callable[[Progress], bool], device: str) -> None:
    train_model(run, algorithm_for(make_game(run.config.env_id, **run.config.options)), keep_going, device)
