"""A two-player game as a stable-baselines3 VecEnv, with the opponent inside it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from ...envs import checks
from ...envs.batch import Batch, Step
from ...envs.registry import players_of
from ...envs.versus.match import Match
from ..agent import Agent, Turn
from ..loading import OURS, load
from .vec_env import GameVecEnv


class MatchVecEnv(GameVecEnv):
    """A step is the learner's move and the answer to it. Unless `seat` is given, env i has seat i % 2."""

    game: Match

    def __init__(
        self,
        env_id: str,
        n_envs: int,
        opponent: Any = f"{OURS}random",
        seat: int | None = None,
        **options: Any,
    ) -> None:
        super().__init__(env_id, n_envs, **options)
        self._env_id, self.opponent = env_id, opponent
        self._seats = (
            np.arange(n_envs) % 2
            if checks.one_of("seat", seat, (None, 0, 1)) is None
            else np.full(n_envs, seat)
        )
        self._signs, self._rng = 1 - 2 * self._seats, np.random.default_rng()

    @property
    def opponent(self) -> Agent:
        """Assign whatever `load` takes. A live model plays with its latest weights."""
        return self._opponent

    @opponent.setter
    def opponent(self, opponent: Any) -> None:
        agent = load(self._env_id, opponent, **self.game.options)
        if agent.in_lockstep:
            raise ValueError(
                "an opponent's games do not begin together, so its predict can take no state or "
                "episode_start: pass a function, or a stable-baselines3 model"
            )
        self._opponent, self._memory = agent, agent.new_memory(self.num_envs)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """The opponent can be set this way too, which reaches it through wrappers."""
        if attr_name != "opponent" or indices is not None:
            super().set_attr(attr_name, value, indices)
        self.opponent = value

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        seeds = super().seed(seed)
        self._rng = np.random.default_rng(seeds[0])
        return seeds

    def _answer(self, batch: Batch, seen: np.ndarray, masks: np.ndarray, memory: np.ndarray) -> Step:
        keys = self._rng.integers(2**64, size=len(seen), dtype=np.uint64)
        return batch.step(self.opponent.act(Turn(seen, masks.astype(bool), keys, memory, batch.states)))

    def _open(self, step: Step, envs: np.ndarray) -> None:
        batch, self._memory[envs] = self._envs.batch, 0
        if len(envs := envs[self._seats[envs] == 1]):
            part, memory = batch.part(envs), self._memory[envs]
            opened = self._answer(part, step.seen[envs], step.masks[envs], memory)
            self._memory[envs] = memory
            batch.states[envs], step.seen[envs], step.masks[envs] = part.states, opened.seen, opened.masks

    def _advance(self) -> Step:
        batch, step = self._envs.batch, super()._advance()
        step = self._answer(batch, step.seen, step.masks, self._memory)
        cut_short = step.seen[:, -1] != self._seats
        step.seen[cut_short] = self.game.seen_by_other(step.seen[cut_short])
        return step._replace(
            rewards=self.game.payoffs(batch.states) * self._signs - self._returns,
            scores=batch.states["scores"][np.arange(self.num_envs), self._seats],
            won=self.game.outcomes(batch.states) == self._signs,
        )

    def _finish(self, step: Step, envs: np.ndarray, infos: list[dict[str, Any]]) -> None:
        super()._finish(step, envs, infos)
        for env in envs.tolist():  # In self-play the rewards cancel out, so this is what shows progress.
            infos[env]["episode"]["score"] = infos[env]["score"]


def vec_env_for(env_id: str, n_envs: int, **options: Any) -> GameVecEnv:
    return (MatchVecEnv if players_of(env_id) > 1 else GameVecEnv)(env_id, n_envs, **options)
