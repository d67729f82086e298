"""Learns the values of afterstates, which it gets from the game's true rules, in MaskablePPO's loop.

The policy follows from those values. With `vf_coef` as high as it is, PPO's own loss does next to nothing.
"""

from typing import Any

from sb3_contrib import MaskablePPO

from ...envs.game import Game
from ..profiles import profile_of
from ..training.runs import Config
from . import ppo
from .trainer import library_settings

_SETTINGS: dict[str, Any] = {
    "n_envs": 512,
    "n_steps": 16,
    "batch_size": 2048,
    "n_epochs": 1,
    "learning_rate": 0.01,
    "gamma": 0.998,
    "gae_lambda": 0.5,
    "vf_coef": 300.0,
    "reward_scale": 0.002,
    "sharpness": 100.0,
    "layers": [64, 32],
}

train = ppo.train


def default_settings(game: Game, obs_type: str = "cells") -> dict[str, Any]:
    profile = profile_of(game)
    network = {"network": next(iter(profile.afterstate_networks))}
    return library_settings(MaskablePPO) | _SETTINGS | network | profile.afterstate_settings()


def check(config: Config, device: str) -> None:
    if config.obs_type != "cells":
        raise ValueError(f"afterstate sees cells, not {config.obs_type}: train ppo or dqn")
    if config.settings["sharpness"] == 0:
        raise ValueError("sharpness must be above 0")
    ppo.check(config, device)
