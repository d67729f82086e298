"""The native stable-baselines3 VecEnv. It behaves as `DummyVecEnv` over `Monitor` does."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import ArrayLike
from stable_baselines3.common.monitor import Monitor, ResultsWriter
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from ...envs import checks
from ...envs.adapters.base import help_for
from ...envs.adapters.help_text import InstanceDoc
from ...envs.adapters.observations import TEXT_TYPES
from ...envs.adapters.vector import GameVectorEnv
from ...envs.batch import Step
from ...envs.registry import find_env_spec
from ...envs.state.describer import describer_of
from ..seeds import training_seed
from .infos import LazyInfos, make_infos

# Stable-baselines3 tiles every frame that it is given into one picture.
_RENDERING = {"render_mode": "rgb_array", "render_envs": 16}


class GameVecEnv(VecEnv):
    """A stable-baselines3 VecEnv that steps all its envs in one call. `make_vec_env` makes it.

    Args:
        env_id: A one-player game's id or short name.
        n_envs: How many envs to step at once.
        **options: The options of `gymnasium.make_vec`.
    """

    _is_lazy = False
    _writer: ResultsWriter | None = None
    _info_keywords: tuple[str, ...] = ()

    def __init__(self, env_id: str, n_envs: int, **options: Any) -> None:
        spec = find_env_spec(env_id)
        # As in stable-baselines3's own `make_vec_env`. Nothing is loaded until a frame is asked for.
        options = {"max_episode_steps": spec.max_episode_steps, **_RENDERING, **options}
        if options.get("obs_type") in TEXT_TYPES:
            raise ValueError("stable-baselines3 takes no text: for prompts, use gymnasium.make_vec")
        self._envs = GameVectorEnv(num_envs=n_envs, autoreset_mode="SameStep", **spec.kwargs | options)
        self._envs.spec = spec
        self.game = self._envs.game
        super().__init__(n_envs, self._envs.single_observation_space, self._envs.single_action_space)
        self.metadata = {**self._envs.metadata}
        self._returns = np.zeros(n_envs)
        self._began, self._total_steps = time.time(), 0

    def __getstate__(self) -> dict[str, Any]:
        """A copy writes nothing to this env's monitor file."""
        return vars(self) | {"_writer": None}

    def log_episodes(
        self,
        folder: str | os.PathLike[str] | None,
        info_keywords: Sequence[str] = (),
        override_existing: bool = True,
        **others: Any,
    ) -> None:
        """Write each finished episode to a file, as `Monitor` does.

        Args:
            folder: The folder of the file `0.monitor.csv`, or None for no file.
            info_keywords: Keys of an episode's last `info` to add to its statistics.
            override_existing: Whether to replace an existing file, rather than add to it.
            **others: `Monitor`'s other arguments, which are refused.
        """
        for name in others:
            checks.one_of("each of monitor_kwargs", name, ("info_keywords", "override_existing"))
        known = ["score", "won", "cause", *filter(None, [describer_of(self.game).progress_name])]
        self._info_keywords = tuple(checks.one_of("each of info_keywords", k, known) for k in info_keywords)
        if folder is not None:
            path = Path(folder, f"0.{Monitor.EXT}")
            header = {"t_start": self._began, "env_id": self.get_attr("spec", 0)[0].id}
            columns = (*self._info_keywords, *self._clock())
            self._writer = ResultsWriter(str(path), header, columns, override_existing or not path.exists())

    def _clock(self) -> dict[str, int]:
        """With several envs in one file, the finished episodes' lengths do not add up to the steps taken."""
        return {"total_steps": self._total_steps} if self.num_envs > 1 else {}

    def _repr_html_(self) -> str:
        return self._envs._repr_html_()

    def seed(self, seed: int | None = None, steps_done: int = 0) -> Sequence[int | None]:
        """Choose the episodes from the next reset on. No other seed, and no evaluation, has any of them.

        Args:
            seed: Any whole number from 0. By default, one is drawn as stable-baselines3 draws it.
            steps_done: For a run that is resumed, how long it has trained, so that it gets new episodes.

        Returns:
            Each env's own seed, with which a single env plays the same episodes.
        """
        seed = super().seed()[0] if seed is None else checks.whole_number("seed", seed, 0)
        return super().seed(training_seed(seed or 0, steps_done))

    def reset(self) -> np.ndarray:
        options, read = self._options, self._envs.start_options
        # `set_options` repeats one dict for every env, and that may hold a start for each.
        shared = len({*map(id, options)}) == 1 or not any(options)
        step = self._envs.batch.reset(self._seeds, read(options[0]) if shared else [*map(read, options)])
        self._reset_seeds()
        self._reset_options()
        self._returns[:] = 0
        self._open(step, np.arange(self.num_envs))
        self.reset_infos = make_infos(step, self._envs.batch.last_moves, False, slice(None))
        return self._envs.observe(step)

    def _open(self, step: Step, envs: np.ndarray) -> None:
        """Bring new episodes to the learner's first move, and rewrite their rows of `step`."""

    def _advance(self) -> Step:
        return self._envs.batch.step(self._actions)

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        step = self._advance()
        self._returns += step.rewards
        self._total_steps += self.num_envs
        dones, masks = step.terminated | step.truncated, step.masks.copy()
        make = partial(make_infos, step._replace(masks=masks), self._envs.batch.last_moves, True)
        infos: Any = LazyInfos(make, masks) if self._is_lazy else make(slice(None))
        if dones.any():
            self._finish(step, np.flatnonzero(dones), infos)
        return self._envs.observe(step), step.rewards.astype(np.float32), dones, infos

    def _finish(self, step: Step, envs: np.ndarray, infos: list[dict[str, Any]]) -> None:
        batch, seconds = self._envs.batch, round(time.time() - self._began, 6)
        states = batch.states[envs]
        endings = zip(
            envs.tolist(),
            describer_of(self.game).ending_infos(step.endings[envs], step.progress[envs]),
            self._envs.observe(step, envs),
            (~step.terminated[envs]).tolist(),
            self._returns[envs].round(6).tolist(),
            (-(-states["steps"] // self.game.players)).tolist(),
            strict=True,
        )
        for env, info, observation, cut_short, total, length in endings:
            info["episode"] = {"r": total, "l": length, "t": seconds}
            infos[env].update({**info, "terminal_observation": observation, "TimeLimit.truncated": cut_short})
            if self._info_keywords:
                info["episode"] |= {key: infos[env][key] for key in self._info_keywords}
            if self._writer:
                self._writer.write_row(info["episode"] | self._clock())
        self._returns[envs] = 0
        batch.restart(step, envs)
        self._open(step, envs)
        restarted = make_infos(step, batch.last_moves, False, envs)
        for env, info in zip(envs.tolist(), restarted, strict=True):
            self.reset_infos[env] = info

    @contextmanager
    def lazy_infos(self) -> Iterator[None]:
        """Meanwhile, `step` returns its infos as a sequence that makes each one only when it is read."""
        self._is_lazy = True
        try:
            yield
        finally:
            self._is_lazy = False

    def action_masks(self) -> np.ndarray:
        """Return a row of booleans for each env, which says which actions are legal."""
        return self._envs.action_masks()

    def set_starts(self, starts: ArrayLike | None, weights: ArrayLike | None = None) -> None:
        """Begin every later episode from a position that is drawn from a pool.

        Args:
            starts: A batch of observations or states, or None to begin episodes as usual again.
            weights: How likely each start is, in proportion. By default, all are as likely.
        """
        self._envs.set_starts(starts, weights)

    def close(self) -> None:
        self._envs.close()
        if self._writer:
            self._writer.close()

    def get_images(self) -> Sequence[np.ndarray | None]:
        """Return the frames of the first `render_envs` envs."""
        return self._envs.render() or ()  # pyright: ignore[reportReturnType]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """Get an attribute for each env. The envs are one object, so they share their attributes."""
        value = getattr(self._envs, _SINGLE_NAMES.get(attr_name, attr_name))
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"cannot set {attr_name!r}: pass options to make_vec_env instead")

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        checks.one_of("the method", method_name, ("action_masks", "get_state", "render", "set_starts"))
        if method_name == "set_starts":
            checks.one_of("indices, since the envs share their starts,", indices, [None])
            self.set_starts(*args, **kwargs)
            return [None] * self.num_envs
        results = getattr(self._envs, method_name)(*args, **kwargs)
        return list(results) if indices is None else [results[env] for env in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type[gym.Wrapper], indices: VecEnvIndices = None) -> list[bool]:
        """Claim `Monitor` alone, since this env does `Monitor`'s work and `evaluate_policy` asks."""
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]


def native_env_of(env: VecEnv) -> GameVecEnv | None:
    """Find the native VecEnv under any wrappers, unless one is a user's, which may change masks or infos."""
    while isinstance(env, VecEnvWrapper) and type(env).__module__.startswith(
        ("swipegym.", "stable_baselines3.")
    ):
        env = env.venv
    return env if isinstance(env, GameVecEnv) and type(env).__module__.startswith("swipegym.") else None


InstanceDoc.install(GameVecEnv, lambda env: help_for(env._envs, "num_envs", "autoreset_mode", **_RENDERING))

_SINGLE_NAMES = {"observation_space": "single_observation_space", "action_space": "single_action_space"}
