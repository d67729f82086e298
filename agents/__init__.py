"""Agents, their evaluation, and the native stable-baselines3 VecEnv. Only what needs torch imports it."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ..envs.system.extras import needs_extra
from .evaluation.protocol import evaluate
from .loading import load

if TYPE_CHECKING:
    from .sb3.vec_env import GameVecEnv

__all__ = ["evaluate", "load", "make_vec_env"]


# The other arguments of stable-baselines3's function, which are about its envs of one episode each.
_NO_SINGLE_ENVS = (
    "a native VecEnv has no single envs in it. Wrap it in a VecEnvWrapper, such as VecFrameStack or "
    "VecNormalize, or pass the id to stable_baselines3.common.env_util.make_vec_env, which is slower"
)
_NATIVE_WAYS = {
    "wrapper_class": _NO_SINGLE_ENVS,
    "wrapper_kwargs": _NO_SINGLE_ENVS,
    "vec_env_cls": "it makes its own VecEnv, which steps all envs in one call and uses the cores itself",
    "vec_env_kwargs": "it makes its own VecEnv, whose options are plain keywords or env_kwargs",
    "start_index": "pass another seed, since different seeds share no episode",
}


def make_vec_env(
    env_id: str,
    n_envs: int = 1,
    seed: int | None = None,
    *,
    env_kwargs: Mapping[str, Any] | None = None,
    monitor_dir: str | os.PathLike[str] | None = None,
    monitor_kwargs: Mapping[str, Any] | None = None,
    **options: Any,
) -> "GameVecEnv":
    """Make a native stable-baselines3 VecEnv, with action masks and `Monitor`'s episode statistics.

    Args:
        env_id: The game's id or short name, such as `"swipegym/2048-v0"` or `"2048"`, or its flat id.
        n_envs: How many envs to step at once.
        seed: The seed of the episodes. Different seeds share no episode.
        env_kwargs: More `options`, as stable-baselines3's function of this name takes them.
        monitor_dir: A folder in which to list every finished episode, in the file `0.monitor.csv`.
        monitor_kwargs: `Monitor`'s `info_keywords`, which are keys of `info` to add to each episode's
            statistics, and its `override_existing`, which is False to add to an existing file.
        **options: The options of `gymnasium.make_vec`. A two-player game also takes an `opponent`, which
            is whatever `load` takes, and the learner's `seat`.

    Returns:
        The VecEnv.

    Raises:
        ValueError: For `wrapper_class`, `vec_env_cls` and the like. The message names the native way.
    """
    with needs_extra("train", "make_vec_env"):
        from .sb3.match_vec_env import vec_env_for

    for name, native_way in _NATIVE_WAYS.items():
        if options.pop(name, None):
            raise ValueError(f"swipegym's make_vec_env takes no {name}: {native_way}")
    if twice := options.keys() & (env_kwargs or {}):
        raise ValueError(f"{min(twice)} is given both as a keyword and in env_kwargs")
    env = vec_env_for(env_id, n_envs, **options, **env_kwargs or {})
    if monitor_dir is not None or monitor_kwargs:
        env.log_episodes(monitor_dir, **monitor_kwargs or {})
    if seed is not None:
        env.seed(seed)
    return env
