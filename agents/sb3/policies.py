"""The policy that each trained agent has, for training it and for loading its weights."""

from typing import Any

from stable_baselines3.dqn import MlpPolicy as QPolicy

from ...envs import checks
from ...envs.game import Game
from ..profiles import profile_of
from .afterstate_policy import AfterstatePolicy

POLICY_SETTINGS = ("layers", "reward_scale", "sharpness", "network")


def policy_for(agent: str, game: Game, settings: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Its class and its options."""
    for width in (layers := settings["layers"]):
        checks.whole_number("each of layers", width, 1, 2**14)
    checks.whole_number("the sum of layers", sum(layers), 1, 2**15)
    if checks.one_of("the agent", agent, ("ppo", "dqn")) == "dqn":
        return QPolicy, {"net_arch": layers}
    if game.continuous:
        return profile_of(game).continuous_policy(layers)
    if "network" in settings:
        checks.one_of("network", settings["network"], profile_of(game).networks)
    return AfterstatePolicy, {
        "game": game,
        **{name: settings[name] for name in POLICY_SETTINGS if name in settings},
    }
