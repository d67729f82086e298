"""MaskablePPO on afterstates, or plain PPO where the action is continuous. In a match, it plays itself."""

from collections.abc import Callable
from typing import Any

from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv

from ...envs import checks
from ...envs.game import Game
from ...envs.registry import make_game
from ..profiles import profile_of
from ..training.runs import Config, Progress, Run
from .match_vec_env import MatchVecEnv
from .policies import POLICY_SETTINGS, policy_for
from .trainer import check_shared, train_model

_ON_AFTERSTATES: dict[str, Any] = {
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
_NOT_FOR_THE_ALGORITHM = ("n_envs", *POLICY_SETTINGS)


def default_settings(game: Game) -> dict[str, Any]:
    profile = profile_of(game)
    defaults = _CONTINUOUS if game.continuous else _ON_AFTERSTATES | {"network": next(iter(profile.networks))}
    return defaults | profile.ppo_settings()


def check(config: Config, device: str) -> None:
    checks.whole_number("n_envs × n_steps", config.settings["n_envs"] * config.settings["n_steps"], 2, 2**24)
    if config.settings.get("sharpness") == 0:
        raise ValueError("sharpness must be above 0")
    if (game := make_game(config.env_id, **config.options)).players > 1 and game.continuous:
        raise ValueError("self-play needs discrete actions: leave continuous off")
    check_shared(config, device)


def new_model(config: Config, env: VecEnv, device: str = "cpu") -> PPO | MaskablePPO:
    game = env.get_attr("game", 0)[0]
    policy, policy_options = policy_for("ppo", game, config.settings)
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
        if isinstance(env, MatchVecEnv) and getattr(env.opponent, "model", None) is not model:
            env.opponent = model

    train_model(run, new_model, keep_going, device, face_itself)
