"""Learns the values of afterstates, which it gets from the game's true rules, in MaskablePPO's loop.

The policy follows from those values. With `vf_coef` as high as it is, PPO's own loss does next to nothing.
"""

from collections.abc import Callable
from typing import Any

from gymnasium import Space

from ...envs import checks
from ...envs.game import Game
from ..profiles import profile_of
from ..training.runs import Config, Progress, Run
from ..training.weights import Weights
from . import ppo
from .afterstate_policy import AfterstatePolicy
from .masked_ppo import MaskedPPO
from .network_agent import NetworkAgent, from_weights
from .policy_choice import Policy, checked_layers
from .trainer import library_settings, train_model, with_reward_scale


def default_settings(game: Game, obs_type: str = "cells") -> dict[str, Any]:
    profile = profile_of(game)
    settings = library_settings(MaskedPPO) | {"network": next(iter(profile.afterstate_networks))}
    return with_reward_scale(settings | profile.hyperparameters("afterstate"), game)


def policy_for(game: Game, space: Space, settings: dict[str, Any]) -> Policy:
    if game.continuous:
        raise ValueError("afterstate needs discrete actions: use ppo, or leave continuous off")
    profile, own = profile_of(game), {name: settings[name] for name in ("reward_scale", "sharpness")}
    network = checks.one_of(
        "network", settings.get("network", profile.unnamed_network), profile.afterstate_networks
    )
    return AfterstatePolicy, {"game": game, "network": network, "layers": checked_layers(settings), **own}


def load(game: Game, weights: Weights) -> NetworkAgent:
    return from_weights(game, weights, policy_for)


def check(config: Config, device: str) -> None:
    if config.obs_type != "cells":
        raise ValueError(f"afterstate sees cells, not {config.obs_type}: train ppo or dqn")
    if config.settings["sharpness"] == 0:
        raise ValueError("sharpness must be above 0")
    ppo.check(config, device, policy_for)


def train(run: Run, keep_going: Callable[[Progress], bool], device: str) -> None:
    train_model(run, MaskedPPO, policy_for, keep_going, device)
