"""A two-player game as a stable-baselines3 VecEnv, with the opponent inside it."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..envs import checks
from ..envs.batch import Batch, Step
from ..envs.registry import MATCHES, find_spec
from ..envs.versus.match import Match
from .agent import Agent
from .loading import load
from .vec_env import GameVecEnv


class MatchVecEnv(GameVecEnv):
    """A step is the learner's move and the answer to it. Unless `seat` is given, env i has seat i % 2."""

    game: Match

    def __init__(
        self,
        env_id: str,
        n_envs: int,
        opponent: Agent | str | os.PathLike[str] = "random",
        seat: int | None = None,
        **options: Any,
    ) -> None:
        super().__init__(env_id, n_envs, **options)
        self.opponent = (
            opponent if isinstance(opponent, Agent) else load(env_id, opponent, **self.game.options)
        )
        self._seats = (
            np.arange(n_envs) % 2
            if checks.one_of("seat", seat, (None, 0, 1)) is None
            else np.full(n_envs, seat)
        )
        self._signs, self._luck = 1 - 2 * self._seats, Agent(self.game)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        seeds = super().seed(seed)
        self._luck.seed(seeds[0] or 0)
        return seeds

    def _answer(self, batch: Batch, seen: np.ndarray, masks: np.ndarray) -> Step:
        return batch.step(self.opponent.choose(seen, masks.astype(bool), self._luck.luck(len(seen))))

    def _open(self, step: Step, envs: np.ndarray) -> None:
        batch = self._envs.batch
        if len(envs := envs[self._seats[envs] == 1]):
            opened = self._answer(part := batch.part(envs), step.seen[envs], step.masks[envs])
            batch.states[envs], step.seen[envs], step.masks[envs] = part.states, opened.seen, opened.masks

    def _advance(self) -> Step:
        batch, step = self._envs.batch, super()._advance()
        step = self._answer(batch, step.seen, step.masks)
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
    return (MatchVecEnv if find_spec(env_id).id in MATCHES else GameVecEnv)(env_id, n_envs, **options)
