"""A two-player game as a stable-baselines3 VecEnv, with the opponent inside it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from ...envs import checks
from ...envs.batch import Batch, Step
from ...envs.game import PLAYING
from ...envs.registry import MATCHES, find_env_spec
from ...envs.versus.match import Match
from ..actor import Actor
from ..agent import Agent
from ..loading import OURS, AgentSource, load
from .vec_env import GameVecEnv


class MatchVecEnv(GameVecEnv):
    """A VecEnv of matches, in which a step is the learner's move and the opponent's answer.

    Args:
        env_id: A two-player game's id or short name.
        n_envs: How many matches to step at once.
        opponent: Whatever `swipegym.load` takes.
        seat: The learner's seat, 0 or 1. By default, env `i` has seat `i % 2`.
        **options: The match's options.
    """

    game: Match

    def __init__(
        self,
        env_id: str,
        n_envs: int,
        opponent: AgentSource = f"{OURS}random",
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
        """The opponent. Assign whatever `load` takes; a live model plays with its latest weights."""
        return self._opponent

    @opponent.setter
    def opponent(self, opponent: AgentSource) -> None:
        agent = load(self._env_id, opponent, **self.game.options)
        if getattr(getattr(agent, "agent", agent), "keeps_rows", False):
            raise ValueError(
                "an opponent's episodes do not begin together, so its predict can take no state or "
                "episode_start: pass a function, or a stable-baselines3 model"
            )
        self._opponent, self._actor = agent, Actor(agent, self.num_envs)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Set the `opponent`, the one attribute that can be set. This reaches it through wrappers."""
        if attr_name != "opponent" or indices is not None:
            super().set_attr(attr_name, value, indices)
        self.opponent = value

    def seed(self, seed: int | None = None, steps_done: int = 0) -> Sequence[int | None]:
        seeds = super().seed(seed, steps_done)
        self._rng = np.random.default_rng(seeds[0])
        return seeds

    def _answer(self, batch: Batch, envs: np.ndarray, cells: np.ndarray, masks: np.ndarray) -> Step:
        """Step a batch that holds `envs` by the opponent's moves. Finished matches are not shown to the
        opponent.
        """
        keys = self._rng.integers(2**64, size=len(envs), dtype=np.uint64)
        actions = np.zeros((len(envs), 1), np.float32) if self.game.continuous else np.zeros(len(envs), int)
        if len(rows := np.flatnonzero(batch.states["ending"] == PLAYING)):
            columns = (each.take(rows, 0) for each in (envs, cells, masks, keys, batch.states))
            actions[rows] = self._actor.act(*columns)
        return batch.step(actions)

    def _open(self, step: Step, envs: np.ndarray) -> None:
        batch = self._envs.batch
        self._actor.restart(envs)
        if len(envs := envs[self._seats[envs] == 1]):
            opened = self._answer(part := batch.part(envs), envs, step.obs[envs], step.masks[envs])
            batch.states[envs], step.obs[envs], step.masks[envs] = part.states, opened.obs, opened.masks

    def _advance(self) -> Step:
        batch, step = self._envs.batch, super()._advance()
        step = self._answer(batch, np.arange(self.num_envs), step.obs, step.masks)
        cut_short = step.obs[:, -1] != self._seats
        step.obs[cut_short] = self.game.opponent_obs(step.obs[cut_short])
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
    return (MatchVecEnv if find_env_spec(env_id).id in MATCHES else GameVecEnv)(env_id, n_envs, **options)
