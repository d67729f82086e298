"""The Gymnasium environment for one game."""

from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..batch import Afterstates, Step
from ..game import Game
from ..state.describer import Describer
from .base import OneGameEnv, Reseeding
from .display import RENDER_FPS, RENDER_MODES
from .text import reply_info


class GameEnv(OneGameEnv, Reseeding, gym.Env):
    """A Gymnasium environment for one game. Make one with `gymnasium.make`.

    `help(env)` describes the game's observation, actions, reward, endings and options.

    Args:
        rules: The game's class, or its "module:Class" path. The env's id sets this argument.
        **options: The game's own options, and the shared options that `BatchEnv` lists.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(self, rules: str | type[Game], **options: Any) -> None:
        self._set_up(rules, {"when_over": "refuse", "copy": False}, **options)
        if self.game.players > 1:
            raise ValueError(
                f"{self.game.title} is for two players: register it with players=2, for PettingZoo"
            )
        self.observation_space = self._observer.space()
        self.action_space = self._observer.action_space()
        self._describes_moves = type(self._describer).move_info is not Describer.move_info

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """Start a new episode.

        Args:
            seed: The seed of the env's RNG. With None, the RNG continues from the last episode.
            options: A position to start from. The key "observation" takes an observation, and the key "board"
                takes an integer array of the board's shape.

        Returns:
            The first observation and its `info`.
        """
        if options is not None:
            options = self.start_options(options)
        if seed is None:
            self._seed_once()
        else:
            seed = checks.whole_number("seed", seed, 0)
        step = self.batch.reset(seed, options)
        super().reset(seed=seed)
        return self._observe(step)

    def step(self, action: ArrayLike) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        """Play one move.

        Args:
            action: An action in the action space, or a reply if `obs_type="text"`.

        Returns:
            The observation, the reward, `terminated`, `truncated` and `info`. The keys of `info` are
            "action_mask", "score", "won", "ending", "cause" and any that the game adds. Text adds "move",
            "unreadable" and "illegal".

        Raises:
            ValueError: The action is outside the action space.
            gymnasium.error.ResetNeeded: The episode has not started, or is over.
        """
        if self._is_text:
            actions = self._observer.read_replies([action], 1)
            replies = reply_info(actions.item(), self.batch.states["legal"][0])
            step = self.batch.step(actions)
        else:
            step, replies = self.batch.step_one(action), None
        observation, info = self._observe(step, replies)
        return observation, step.rewards.item(), step.terminated.item(), step.truncated.item(), info

    def _observe(
        self, step: Step, replies: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        describer, ending = self._describer, step.endings.item()
        info = {
            "action_mask": step.masks[0],
            "score": step.scores.item(),
            "won": step.won.item(),
            "ending": ending,
            "cause": describer.causes[ending],
        }
        if describer.progress_name:
            info[describer.progress_name] = step.progress.item()
        if self._describes_moves:
            info.update(describer.move_info(self.batch.states))
        if self._is_text:
            info.update(replies or reply_info())
        if self._replaces_illegal:
            info.update({key: column.item() for key, column in self.batch.last_moves.items()})
        return self._observer.encode(step.obs, self.batch.states)[0], info

    def wait_for_action(self) -> float | np.ndarray | str | None:
        """Wait for a person to make a move in the window of `render_mode="human"`.

        Returns:
            The action to pass to `step`, or None if the window has been closed.
        """
        action = self._display.wait_for_action()
        if action is not None and self._is_text:
            return self._observer.reply_for(action)
        return np.array([action], np.float32) if self.game.continuous and action is not None else action

    def action_masks(self) -> np.ndarray:
        """Find the legal actions. MaskablePPO calls this method.

        Returns:
            A boolean array that is true for each legal action.
        """
        self.batch.require_started()
        return self.batch.states["legal"][0].astype(bool)

    def set_state(self, state: np.ndarray) -> tuple[np.ndarray, dict[str, Any]]:
        """Continue from a saved state.

        Args:
            state: A state from `get_state`, of the same game. If the state has no RNG, the env keeps its own.

        Returns:
            The observation and `info`, as from `reset`.
        """
        return self._observe(self.batch.set_state(state))

    def afterstates(self) -> Afterstates:
        """Find the result of each discrete action before chance acts. The episode does not advance.

        Returns:
            The afterstates, in arrays that have a row for each action.
        """
        return Afterstates._make([None if part is None else part[0] for part in self.batch.afterstates()])  # pyright: ignore
