"""The policy that a run's settings call for, for training it and for loading its weights."""

from collections.abc import Callable
from typing import Any

from gymnasium import Space
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.vec_env import VecTransposeImage

from ...envs import checks
from ...envs.game import Game
from ..profiles import profile_of

STOCK = "stock"
"""As a `network`, this name means stable-baselines3's own MlpPolicy or CnnPolicy."""
Policy = tuple[Any, dict[str, Any]]
"""A policy's class, and its `policy_kwargs`."""
PolicyChooser = Callable[[Game, Space, dict[str, Any]], Policy]
"""Chooses a learner's policy from the game, the observation space and a run's settings."""


def policy_space(space: Any, settings: dict[str, Any]) -> Space:
    """Put a picture's channels first for stock policies. Our networks take them last, which saves a copy."""
    transposes = is_image_space(space) and settings.get("network") == STOCK
    return VecTransposeImage.transpose_space(space) if transposes else space


def checked_layers(settings: dict[str, Any]) -> list[int]:
    for width in (layers := settings["layers"]):
        checks.whole_number("each of layers", width, 1, 2**14)
    checks.whole_number("the sum of layers", sum(layers), 1, 2**15)
    return layers


def model_free_policy(
    algorithm: type[BaseAlgorithm], own_policy: type, game: Game, space: Space, settings: dict[str, Any]
) -> Policy:
    """Choose `own_policy` around one of the game's networks, or else one of the library's policies."""
    profile, layers = profile_of(game), checked_layers(settings)
    others = [STOCK, "gaussian"] if game.continuous and not is_image_space(space) else [STOCK]
    network = checks.one_of("network", settings["network"], [*profile.networks_for(space), *others])
    if network == "gaussian":
        return profile.gaussian_policy(layers)
    if network == STOCK:
        return algorithm.policy_aliases["CnnPolicy" if is_image_space(space) else "MlpPolicy"], {
            "net_arch": layers
        }
    return own_policy, {"game": game, "network": network, "layers": layers}
