"""Model-free MaskablePPO, or plain PPO where the action is continuous."""

from collections.abc import Callable
from typing import Any

from gymnasium import Space
from stable_baselines3 import PPO

from ...envs import checks
from ...envs.game import Game
from ...envs.registry import make_game
from ..training.runs import Config, Progress, Run
from ..training.weights import Weights
from .masked_ppo import MaskedPPO
from .network_agent import NetworkAgent, from_weights
from .policies import BinnedPolicy, NetworkPolicy
from .policy_choice import STOCK, Policy, PolicyChooser, model_free_policy
from .trainer import check_shared, model_free_settings, train_model


def algorithm_for(game: Game) -> type[PPO | MaskedPPO]:
    return PPO if game.continuous else MaskedPPO


def default_settings(game: Game, obs_type: str = "cells") -> dict[str, Any]:
    return model_free_settings(algorithm_for(game), "ppo", game, obs_type)


def policy_for(game: Game, space: Space, settings: dict[str, Any]) -> Policy:
    own_policy = BinnedPolicy if game.continuous else NetworkPolicy
    return model_free_policy(algorithm_for(game), own_policy, game, space, settings)


def load(game: Game, weights: Weights) -> NetworkAgent:
    return from_weights(game, weights, policy_for)


def check(config: Config, device: str, policy_for: PolicyChooser = policy_for) -> None:
    settings = config.settings
    checks.whole_number("n_envs × n_steps", settings["n_envs"] * settings["n_steps"], 2, 2**24)
    if settings.get("clip_range_vf") == 0:
        raise ValueError("clip_range_vf must be above 0, or none")
    if settings.get("use_sde") and settings["network"] not in (STOCK, "gaussian"):
        raise ValueError(f"use_sde needs a Gaussian policy: set network={STOCK}")
    if (game := make_game(config.env_id, **config.options)).players > 1 and game.continuous:
        raise ValueError("self-play needs discrete actions: leave continuous off")
    if game.players > 1 and settings.get("retries"):
        raise ValueError("retries are for one-player games: leave retries at 0")
    check_shared(config, policy_for, device)


def train(run: Run, keep_going: Callable[[Progress], bool], device: str) -> None:
    settings, algorithm = run.config.settings, algorithm_for(run.config.make_game())

    def cool(model: PPO | MaskedPPO, share: float) -> None:
        model.ent_coef = settings["ent_coef"] * (1 - settings.get("ent_decay", 0.0) * share)

    train_model(run, algorithm, policy_for, keep_going, device, cool)
