"""The Gymnasium env: a batch of one."""

from typing import Any

import gymnasium as gym
import numpy as np

from .. import checks
from ..batch import Afterstates, Step
from ..game import Game
from ..state.describer import Describer
from .base import OneGameEnv, Reseeding
from .display import RENDER_FPS, RENDER_MODES


class GameEnv(OneGameEnv, Reseeding, gym.Env):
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
        if options is not None:
            options = self.start_options(options)
        if seed is None:
            self._seed_once()
        else:
            seed = checks.whole_number("seed", seed, 0)
        step = self.batch.reset(seed, options)
        super().reset(seed=seed)
        return self._observe(step)

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if self._is_text:
            step = self.batch.step(self._observer.read_replies([action], 1))
        else:
            step = self.batch.step_one(action)
        observation, info = self._observe(step)
        return observation, step.rewards.item(), step.terminated.item(), step.truncated.item(), info

    def _observe(self, step: Step) -> tuple[np.ndarray, dict[str, Any]]:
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
        return self._observer.encode(step.obs, self.batch.states)[0], info

    def wait_for_action(self) -> Any:
        """In "human" mode, the person's next swipe or shot, or None once the window is closed."""
        action = self._display.wait_for_action()
        if action is not None and self._is_text:
            return self._observer.reply_for(action)
        return np.array([action], np.float32) if self.game.continuous and action is not None else action

    def action_masks(self) -> np.ndarray:
        """Which actions are legal, for MaskablePPO."""
        self.batch.require_started()
        return self.batch.states["legal"][0].astype(bool)

    def set_state(self, state: np.ndarray) -> tuple[np.ndarray, dict[str, Any]]:
        """Go on from a state that `get_state` gave. Returns the observation and info, as `reset` does."""
        return self._observe(self.batch.set_state(state))

    def afterstates(self) -> Afterstates:
        return Afterstates._make([None if part is None else part[0] for part in self.batch.afterstates()])  # pyright: ignore
