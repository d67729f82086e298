"""Agents, their evaluation, and the native stable-baselines3 VecEnv. Only what needs torch imports it."""

from typing import TYPE_CHECKING, Any

from ..envs.system.extras import needs_extra
from .evaluation.protocol import evaluate
from .loading import load

if TYPE_CHECKING:
    from .sb3.vec_env import GameVecEnv

__all__ = ["evaluate", "load", "make_vec_env"]


def make_vec_env(env_id: str, n_envs: int = 1, seed: int | None = None, **options: Any) -> "GameVecEnv":
    """Make a native stable-baselines3 VecEnv, with action masks and `Monitor`'s episode statistics.

    Args:
        env_id: The game's id or short name, such as `"swipegym/2048-v0"` or `"2048"`.
        n_envs: How many envs to step at once.
        seed: The seed of the episodes. Different seeds share no episode.
        **options: The options of `gymnasium.make_vec`. A two-player game also takes an `opponent`, which
            is whatever `load` takes, and the learner's `seat`.

    Returns:
        The VecEnv.
    """
    with needs_extra("train", "make_vec_env"):
        from .sb3.match_vec_env import vec_env_for

    env = vec_env_for(env_id, n_envs, **options)
    if seed is not None:
        env.seed(seed)
    return env
