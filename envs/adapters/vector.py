"""The native Gymnasium vector env. It behaves as `SyncVectorEnv` does, with no Python loop over envs."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from .. import checks
from ..batch import Afterstates, Step
from ..game import Game
from ..state.stream import Seeds
from .base import Reseeding
from .display import RENDER_FPS, RENDER_MODES, Frames
from .text import reply_columns

Results = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]

_MOST_FRAMES_AT_ONCE = 16
_WHEN_OVER = {
    AutoresetMode.NEXT_STEP: "restart",
    AutoresetMode.SAME_STEP: "wait",
    AutoresetMode.DISABLED: "refuse",
}


class GameVectorEnv(Reseeding, VectorEnv):
    """A Gymnasium vector environment that steps all its envs in one call. `gymnasium.make_vec` makes it.

    `help(envs)` describes the game's observation, actions, reward, endings and options.

    Args:
        rules: The game's class, or its "module:Class" path. The env's id sets this argument.
        num_envs: The number of envs, at most 16,777,216.
        autoreset_mode: When a finished episode restarts, as in `SyncVectorEnv`: "NextStep", "SameStep" or
            "Disabled".
        max_episode_steps: The number of steps after which an episode is truncated, or -1 for no limit.
            `gymnasium.make_vec` passes the id's registered limit by default.
        render_envs: The number of envs that `render` draws. None means all of them.
        **options: The game's own options, and the shared options that `BatchEnv` lists.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        rules: str | type[Game],
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        render_envs: int | None = None,
        **options: Any,
    ) -> None:
        if not isinstance(autoreset_mode, AutoresetMode):
            names = [mode.value for mode in AutoresetMode]
            autoreset_mode = AutoresetMode(checks.one_of("autoreset_mode", autoreset_mode, names))
        self.autoreset_mode = autoreset_mode
        self._render_envs = (
            None if render_envs is None else checks.whole_number("render_envs", render_envs, 1)
        )
        batch_options = {
            "num_envs": num_envs,
            "max_episode_steps": max_episode_steps,
            "when_over": _WHEN_OVER[autoreset_mode],
        }
        self._set_up(rules, batch_options, **options)
        self.num_envs, self.metadata["autoreset_mode"] = self.batch.num_envs, autoreset_mode
        self.single_observation_space = self._observer.space()
        self.single_action_space = self._observer.action_space()
        self._every_env, name = np.ones(self.num_envs, bool), self._describer.progress_name
        self._progress_keys = (name, f"_{name}") if name else ()
        self._restarts_at_once = autoreset_mode is AutoresetMode.SAME_STEP

    # The batched spaces are made lazily, because their bounds take more memory than the states do.
    @cached_property
    def observation_space(self) -> Space:  # pyright: ignore[reportIncompatibleVariableOverride]
        """The space of a batch of observations."""
        return batch_space(self.single_observation_space, self.num_envs)

    @cached_property
    def action_space(self) -> Space:  # pyright: ignore[reportIncompatibleVariableOverride]
        """The space of a batch of actions."""
        return batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """Start new episodes.

        Args:
            seed: An integer, from which env `i` gets `seed + i`, or a list with a seed or None for each env.
                An env with no seed continues with its RNG.
            options: "observation" or "board" gives one starting position for all envs, or one for each.
                "reset_mask" is a boolean array that selects the envs to reset.

        Returns:
            The observations and `info`.
        """
        start, chosen = self.start_options(options, "reset_mask"), self._every_env
        if options and "reset_mask" in options:
            chosen = self._check_mask(options["reset_mask"])
        envs = None if chosen.all() else chosen.nonzero()[0]
        if seed is None:
            self._seed_once()
        step = self.batch.reset(seed, start, envs)
        if isinstance(seed, int):
            super().reset(seed=seed)
        return self.observe(step), self._infos(step) if envs is None else _only(self._infos(step), chosen)

    def _check_mask(self, mask: Any) -> np.ndarray:
        if not (isinstance(mask, np.ndarray) and mask.dtype == bool and mask.shape == (self.num_envs,)):
            raise ValueError(f"reset_mask must be a bool array of shape ({self.num_envs},), not {mask!r}")
        return mask

    def step(self, actions: ArrayLike) -> Results:
        """Play one move in each env. If any action is outside the action space, no env moves.

        Args:
            actions: An action for each env, or a list of replies if `obs_type="text"`.

        Returns:
            The observations, rewards, terminations, truncations and `info`. `info` has arrays under
            "action_mask", "score", "won", "ending" and the game's progress key, if it has one.
        """
        step, replies = self._step_replies(actions) if self._is_text else (self.batch.step(actions), None)
        info = self._infos(step)
        if replies:
            info |= replies
        if self._restarts_at_once:
            return self._restart(step, step.rewards, info)
        return self.observe(step), step.rewards, step.terminated, step.truncated, info

    def _step_replies(self, replies: Any) -> tuple[Step, dict[str, np.ndarray]]:
        actions = self._observer.read_replies(replies, self.num_envs)
        info = reply_columns(self.batch.states, actions)
        return self.batch.step(actions), info

    def _restart(self, step: Step, rewards: np.ndarray, info: dict[str, Any]) -> Results:
        """Restart the episodes that the step ended, and return the step's results."""
        terminated, truncated = step.terminated.copy(), step.truncated.copy()
        if len(envs := np.flatnonzero(over := terminated | truncated)):
            final_obs = np.empty(self.num_envs, object)
            final_obs[envs] = np.fromiter(self.observe(step, envs), object, len(envs))
            final = {
                "final_obs": final_obs,
                "_final_obs": over,
                "final_info": _only(info, over),
                "_final_info": over,
            }
            self.batch.restart(step, envs)
            if self._is_text:  # As after any reset, a new episode has had no reply.
                none = reply_columns(self.batch.states)
                final |= {key: np.where(over, none[key], info[key]) for key in none}
            info = self._infos(step) | final
        return self.observe(step), rewards, terminated, truncated, info

    def _infos(self, step: Step) -> dict[str, Any]:
        present = self._every_env.copy()
        info = {
            "action_mask": step.masks,
            "_action_mask": present,
            "score": step.scores,
            "_score": present,
            "won": step.won,
            "_won": present,
            "ending": step.endings,
            "_ending": present,
        }
        if keys := self._progress_keys:
            info[keys[0]], info[keys[1]] = step.progress, present
        if self._replaces_illegal or self._is_text:
            more = self.batch.last_moves if self._replaces_illegal else {}
            for key, column in (more | reply_columns(self.batch.states) if self._is_text else more).items():
                info[key], info[f"_{key}"] = column, present
        return info

    def observe(self, step: Step, envs: np.ndarray | None = None) -> np.ndarray:
        """Encode the observations of the batch's latest step in the env's `obs_type`.

        Args:
            step: The latest step.
            envs: The indices of the envs to observe, or None for all.

        Returns:
            An observation for each of those envs.
        """
        if envs is None:
            obs = self._observer.encode(step.obs, self.batch.states)
            return self._observer.batched(obs) if self._is_text else obs
        return self._observer.encode_some(step.obs, self.batch.states, envs)

    def render(self) -> Sequence[np.ndarray | str | None]:  # pyright: ignore[reportIncompatibleMethodOverride]
        """Render every env, or the first `render_envs` envs.

        Returns:
            A frame for each env. With more than 16 envs and no `render_envs`, frames are rendered lazily.
        """
        self.batch.require_started()
        frames = Frames(self._display, self.batch.states[: self._render_envs].copy())
        return tuple(frames) if self._render_envs or len(frames) <= _MOST_FRAMES_AT_ONCE else frames

    def close_extras(self, **kwargs: Any) -> None:
        """Close any window, and stop any worker processes. Gymnasium's `close` calls this method.

        Args:
            **kwargs: The arguments of `close`, which are ignored.
        """
        self._display.close()
        self.batch.release_workers()

    def action_masks(self) -> np.ndarray:
        """Find the legal actions.

        Returns:
            A boolean array of shape (envs, actions) that is true for each legal action.
        """
        self.batch.require_started()
        return self.batch.states["legal"].astype(bool)

    def get_state(self, include_rng: bool = False) -> np.ndarray:
        """Copy the state of every env, for `set_state`.

        Args:
            include_rng: Whether to include the random number generators. Restoring such states repeats the
                episodes exactly, so a planner should leave the generators out.

        Returns:
            A structured array with a record for each env.
        """
        return self.batch.get_state(include_rng)

    def set_state(self, states: np.ndarray) -> tuple[np.ndarray, dict[str, Any]]:
        """Continue from saved states.

        Args:
            states: One state from `get_state` for all envs, or one for each. If the states have no RNGs, each
                env keeps its own.

        Returns:
            The observations and `info`, as from `reset`.
        """
        step = self.batch.set_state(states)
        return self.observe(step), self._infos(step)

    def afterstates(self) -> Afterstates:
        """Find the result of each discrete action before chance acts. The episodes do not advance.

        Returns:
            The afterstates, in arrays whose first two axes are the env and the action.
        """
        return self.batch.afterstates()


def _only(info: dict[str, Any], present: np.ndarray) -> dict[str, Any]:
    """Copy `info`, with zeros in the rows of the envs that are not `present`."""
    envs, kept = present.nonzero()[0], dict.fromkeys(info, present.copy())
    for name, column in info.items():
        if not name.startswith("_"):
            kept[name] = np.zeros(column.shape, column.dtype)
            kept[name][envs] = column.take(envs, axis=0)
    return kept
