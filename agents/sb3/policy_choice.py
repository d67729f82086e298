"""The policy that a run's settings call for, for training it and for loading its weights."""

from typing import Any

from gymnasium import Space
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.vec_env import VecTransposeImage

from ...envs import checks
from ...envs.game import Game
from ..profiles import profile_of
from .afterstate_policy import AfterstatePolicy
from .policies import BinnedPolicy, NetworkPolicy, QPolicy

STOCK = "stock"
"""As a `network`, it is the library's own MlpPolicy or CnnPolicy."""
_AFTERSTATE_SETTINGS = ("layers", "reward_scale", "sharpness", "network")


def policy_space(space: Any, settings: dict[str, Any]) -> Space:
    """The library wants pictures channels first. Our networks take them as they come, which saves a copy."""
    transposes = is_image_space(space) and settings.get("network") == STOCK
    return VecTransposeImage.transpose_space(space) if transposes else space


def policy_for(agent: str, game: Game, space: Space, settings: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Its class and its options."""
    for width in (layers := settings["layers"]):
        checks.whole_number("each of layers", width, 1, 2**14)
    checks.whole_number("the sum of layers", sum(layers), 1, 2**15)
    profile = profile_of(game)
    if checks.one_of("the agent", agent, ("ppo", "dqn", "afterstate")) == "afterstate":
        if game.continuous:
            raise ValueError("afterstate needs discrete actions: use ppo, or leave continuous off")
        checks.one_of(
            "network", settings.get("network", profile.unnamed_network), profile.afterstate_networks
        )
        own = {name: settings[name] for name in _AFTERSTATE_SETTINGS if name in settings}
        return AfterstatePolicy, {"game": game, **own}
    others = [STOCK, "gaussian"] if game.continuous and not is_image_space(space) else [STOCK]
    network = checks.one_of("network", settings["network"], [*profile.networks_for(space), *others])
    if network == "gaussian":
        return profile.gaussian_policy(layers)
    if network == STOCK:
        algorithm = DQN if agent == "dqn" else PPO if game.continuous else MaskablePPO
        name = "CnnPolicy" if is_image_space(space) else "MlpPolicy"
        return algorithm.policy_aliases[name], {"net_arch": layers}
    policy = QPolicy if agent == "dqn" else BinnedPolicy if game.continuous else NetworkPolicy
    return policy, {"game": game, "network": network, "layers": layers}
