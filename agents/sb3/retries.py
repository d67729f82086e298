"""A VecEnv for training, in which a learner practises the moves before an episode's end."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...envs.batch import Step
from .vec_env import GameVecEnv

# Each env remembers this many positions, with this many moves between each two.
_REMEMBERED, _MOVES_BETWEEN = 12, 32


class RetryingVecEnv(GameVecEnv):
    """Often starts an episode from a position of the last 384 moves, with new draws, and not afresh.

    A strong player's mistakes are rare, so most of a whole episode teaches it little. A retry has no
    "episode" in its last `info`, so a learning curve counts only the episodes that were played whole.

    Args:
        env_id: A one-player game's id or short name.
        n_envs: How many envs to step at once.
        share: The probability of a retry after each episode that is not truncated.
        **options: The options of `gymnasium.make_vec`.
    """

    def __init__(self, env_id: str, n_envs: int, share: float, **options: Any) -> None:
        super().__init__(env_id, n_envs, **options)
        self._share, self._rng = share, np.random.default_rng()
        self._memory = np.zeros((_REMEMBERED, n_envs), self.game.state_type)
        self._is_retry, self._moves = np.zeros(n_envs, bool), 0

    def seed(self, seed: int | None = None, steps_done: int = 0) -> Sequence[int | None]:
        seeds = super().seed(seed, steps_done)
        self._rng = np.random.default_rng(seeds[0])
        return seeds

    def reset(self) -> np.ndarray:
        self._is_retry[:] = False
        return super().reset()

    def _advance(self) -> Step:
        if self._moves % _MOVES_BETWEEN == 0:
            self._memory[self._moves // _MOVES_BETWEEN % _REMEMBERED] = self._envs.batch.states
        self._moves += 1
        return super()._advance()

    def _finish(self, step: Step, envs: np.ndarray, infos: list[dict[str, Any]]) -> None:
        retried = envs[self._is_retry[envs]]
        self._is_retry[envs] = step.terminated[envs] & (self._rng.random(len(envs)) < self._share)
        super()._finish(step, envs, infos)
        for env in retried.tolist():
            del infos[env]["episode"]

    def _open(self, step: Step, envs: np.ndarray) -> None:
        batch, fresh, again = self._envs.batch, envs[~self._is_retry[envs]], envs[self._is_retry[envs]]
        self._memory[:, fresh] = batch.states[fresh]
        if len(again):
            earlier: Any = self._memory[self._rng.integers(_REMEMBERED, size=len(again)), again]
            earlier["stream"] = batch.states["stream"][again]
            batch.states[again] = earlier
            seen = batch.look()
            step.obs[again], step.masks[again] = seen.obs[again], seen.masks[again]
