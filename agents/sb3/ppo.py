"""MaskablePPO on afterstates, or plain PPO where the action is continuous. In a match, it plays itself."""

from collections.abc import Callable
from typing import Any

from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv

from ...envs import checks
from ...envs.game import Game
from ...envs.registry import MATCHES
from ..runs import Config, Progress, Run
from .afterstate_policy import AfterstatePolicy
from .aim_policy import AimPolicy, aim_policy_options
from .coaching import check_shared, coach

_SHARED: dict[str, Any] = {
    "n_envs": 512,
    "n_steps": 16,
    "batch_size": 2048,
    "n_epochs": 1,
    "learning_rate": 0.01,
    "gamma": 0.998,
    "gae_lambda": 0.5,
    "ent_coef": 0.0,
    "vf_coef": 300.0,
    "reward_scale": 0.002,
    "sharpness": 100.0,
    "layers": [64, 32],
}
_TUNED: dict[str, dict[str, Any]] = {
    "Words": {"learning_rate": 0.001, "gamma": 0.98, "reward_scale": 0.02, "sharpness": 50.0},
    "Black To White": {
        "n_steps": 8,
        "batch_size": 512,
        "learning_rate": 0.002,
        "gamma": 0.95,
        "sharpness": 500.0,
    },
    "Bubble Shooter": {
        "vf_coef": 10.0,
        "n_envs": 128,
        "batch_size": 512,
        "learning_rate": 0.002,
        "gamma": 0.99,
        "gae_lambda": 0.8,
        "reward_scale": 0.0001,
        "sharpness": 500.0,
    },
}
_PHYSICS = {"n_envs": 32, "batch_size": 128, "n_epochs": 2, "learning_rate": 0.001}
_CONTINUOUS = {
    "n_envs": 512,
    "n_steps": 32,
    "batch_size": 2048,
    "n_epochs": 2,
    "learning_rate": 0.002,
    "gamma": 0.9,
    "gae_lambda": 0.8,
    "ent_coef": 0.0,
    "vf_coef": 0.5,
    "reward_scale": 0.01,
    "layers": [128, 64],
}
_NOT_FOR_THE_ALGORITHM = ("n_envs", "reward_scale", "sharpness", "layers")


def default_settings(game: Game) -> dict[str, Any]:
    if game.continuous:
        return dict(_CONTINUOUS)
    return _SHARED | _TUNED.get(getattr(game, "base", game).title, {}) | ({} if game.compiled else _PHYSICS)


def check(config: Config, device: str) -> None:
    checks.whole_number("n_envs × n_steps", config.settings["n_envs"] * config.settings["n_steps"], 2, 2**24)
    if config.settings.get("sharpness") == 0:
        raise ValueError("sharpness must be above 0")
    if config.env_id in MATCHES and config.options.get("continuous"):
        raise ValueError("self-play needs discrete actions: leave continuous off")
    check_shared(config, device)


def policy_for(game: Game, settings: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    if game.continuous:
        return AimPolicy, aim_policy_options(settings["layers"])
    return AfterstatePolicy, {"game": game, **{name: settings[name] for name in _NOT_FOR_THE_ALGORITHM[1:]}}


def new_model(config: Config, env: VecEnv, device: str = "cpu") -> PPO | MaskablePPO:
    game = env.get_attr("game", 0)[0]
    policy, policy_options = policy_for(game, config.settings)
    return (PPO if game.continuous else MaskablePPO)(
        policy,
        env,
        policy_kwargs=policy_options,
        seed=config.seed,
        stats_window_size=200,
        device=device,
        **{name: value for name, value in config.settings.items() if name not in _NOT_FOR_THE_ALGORITHM},
    )


def train(run: Run, keep_going: Callable[[Progress], bool], device: str) -> None:
    def face_itself(model: MaskablePPO, share: float) -> None:
        env: Any = model.env and model.env.unwrapped
        if env.game.players > 1 and getattr(env.opponent, "model", None) is not model:
            env.opponent = model

    coach(run, new_model, keep_going, device, face_itself)
