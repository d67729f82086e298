"""Agents, and the native stable-baselines3 VecEnv. Only the parts that need torch import it."""

from typing import TYPE_CHECKING, Any

from .loading import load, needs_train_extra

if TYPE_CHECKING:
    from .vec_env import GameVecEnv

__all__ = ["load", "make_vec_env"]


def make_vec_env(env_id: str, n_envs: int = 1, seed: int | None = None, **options: Any) -> "GameVecEnv":
    """A VecEnv with action masks and episode statistics. `options` are those of `gymnasium.make_vec`."""
    with needs_train_extra("make_vec_env"):
        from .vec_env import GameVecEnv

    env = GameVecEnv(env_id, n_envs, **options)
    if seed is not None:
        env.seed(seed)
    return env
