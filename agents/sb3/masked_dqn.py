"""Stable-baselines3's DQN with action masks, in its targets and in its exploration.

Runs' checkpoints name the buffer's class by its path, so that must stay.
"""

from contextlib import nullcontext
from functools import cached_property
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3 import DQN
from stable_baselines3.common.buffers import ReplayBuffer
from stable_baselines3.common.type_aliases import RolloutReturn
from stable_baselines3.common.utils import obs_as_tensor
from stable_baselines3.common.vec_env import VecEnv

from ...envs.adapters.observations import make_observer, obs_types
from ...envs.game import Game
from ..agent import Agent
from ..scripted import any_of
from .descent import descend
from .infos import LazyInfos
from .softmax import ILLEGAL
from .training_wrappers import wrappers_of
from .vec_env import native_env_of


class MaskedReplayBuffer(ReplayBuffer):
    """A replay buffer that also keeps the mask of each next observation, from `info["action_mask"]`."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.next_masks = np.zeros((self.buffer_size, self.n_envs, self.action_space.n), bool)  # pyright: ignore

    @property
    def _columns(self) -> tuple[np.ndarray, ...]:
        transitions = (self.observations, self.actions, self.rewards, self.next_observations)
        return (*transitions, self.next_masks, self.dones, self.timeouts)

    def add(self, obs: Any, next_obs: Any, action: Any, reward: Any, done: Any, infos: Any) -> None:
        masks = infos.masks if isinstance(infos, LazyInfos) else [info["action_mask"] for info in infos]
        timeouts = np.zeros(self.n_envs)
        for env in np.flatnonzero(done).tolist() if self.handle_timeout_termination else ():
            timeouts[env] = infos[env].get("TimeLimit.truncated", False)
        for column, row in zip(
            self._columns, (obs, action, reward, next_obs, masks, done, timeouts), strict=True
        ):
            column[self.pos] = np.reshape(row, column.shape[1:])
        self.pos = (self.pos + 1) % self.buffer_size
        self.full |= self.pos == 0

    def _get_samples(self, batch_inds: np.ndarray, env: Any = None) -> Any:
        """Return observations as tensors, and the other columns as arrays."""
        rows = batch_inds * self.n_envs + np.random.randint(self.n_envs, size=len(batch_inds))  # noqa: NPY002
        obs, actions, rewards, next_obs, masks, dones, timeouts = (
            column.reshape(-1, *column.shape[2:]).take(rows, 0) for column in self._columns
        )
        obs, next_obs = (
            obs_as_tensor(self._normalize_obs(each, env), self.device) for each in (obs, next_obs)
        )
        return obs, actions, self._normalize_reward(rewards, env), next_obs, masks, dones > timeouts


class MaskedDQN(DQN):
    """Stable-baselines3's DQN, which takes the same arguments, for an env with action masks.

    The env needs `action_masks()`, and "action_mask" in `info`, as all of swipegym's have.
    """

    game: Game | None = None
    """The env's game, by whose rules `predict` works out the masks that it is not given."""

    def _setup_model(self) -> None:
        if self.n_steps != 1 or self.optimize_memory_usage:
            raise ValueError("MaskedDQN takes neither n_steps nor optimize_memory_usage")
        self.replay_buffer_class = self.replay_buffer_class or MaskedReplayBuffer
        super()._setup_model()
        if self.env is not None:
            self.game = self.env.get_attr("game", 0)[0] if self.env.has_attr("game") else None

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_rules"]

    @cached_property
    def _rules(self) -> Agent:
        """Make what works out the legal moves, for callers such as `EvalCallback` that pass no masks."""
        game, normaliser = self.game or self.policy_kwargs.get("game"), self.get_vec_normalize_env()
        spaces = [make_observer(game, name).space() for name in obs_types(game)] if game else []
        changed = any(effect for _, effect in wrappers_of(self.env)) or (normaliser and normaliser.norm_obs)
        if not game or changed or self.observation_space not in spaces:
            raise ValueError(
                "MaskedDQN cannot tell the legal moves from these observations: pass action_masks to "
                "predict, as sb3-contrib's MaskableEvalCallback and evaluate_policy do"
            )
        return Agent(game)

    def _best(self, observations: Any, masks: np.ndarray) -> np.ndarray:
        with torch.no_grad():
            values = self.q_net(self.policy.obs_to_tensor(observations)[0]).cpu().numpy()
        return np.where(masks, values, -np.inf).argmax(axis=1)

    def _explore(self, actions: np.ndarray, masks: np.ndarray, rate: float) -> np.ndarray:
        """Explore in each env independently, with the generator that stable-baselines3 seeds."""
        coins, keys = np.random.random((2, len(masks)))  # noqa: NPY002
        return np.where(coins < rate, any_of(masks, (keys * 2**53).astype(np.uint64)), actions)

    def predict(  # pyright: ignore[reportIncompatibleMethodOverride]
        self,
        observation: np.ndarray,
        state: tuple[np.ndarray, ...] | None = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool = False,
        action_masks: np.ndarray | None = None,
    ) -> tuple[np.ndarray, tuple[np.ndarray, ...] | None]:
        """Choose legal actions.

        Args:
            observation: One observation, or a batch of them.
            state: Unused, as in DQN.
            episode_start: Unused, as in DQN.
            deterministic: Whether to take the best action always, or to explore at the current rate.
            action_masks: Which actions are legal. By default, the game's rules work that out.

        Returns:
            The actions, and `state`.
        """
        if action_masks is None:
            action_masks = self._rules.action_masks(observation)
        masks = np.atleast_2d(action_masks) != 0
        actions = self._best(observation, masks)
        actions = actions if deterministic else self._explore(actions, masks, self.exploration_rate)
        return actions.reshape(np.shape(action_masks)[:-1]), state

    def collect_rollouts(self, env: VecEnv, *args: Any, **kwargs: Any) -> RolloutReturn:
        with native.lazy_infos() if (native := native_env_of(env)) else nullcontext():
            return super().collect_rollouts(env, *args, **kwargs)

    def _update_info_buffer(self, infos: Any, dones: Any = None) -> None:
        if isinstance(infos, LazyInfos):
            infos, dones = [infos[env] for env in np.flatnonzero(dones).tolist()], dones[dones]
        super()._update_info_buffer(infos, dones)

    def _sample_action(self, learning_starts: int, action_noise: Any = None, n_envs: int = 1) -> Any:
        env: Any = self.env
        masks = native.action_masks() if (native := native_env_of(env)) else get_action_masks(env)
        rate = 1.0 if self.num_timesteps < learning_starts else self.exploration_rate
        return (self._explore(self._best(self._last_obs, masks), masks, rate),) * 2

    def train(self, gradient_steps: int, batch_size: int = 100) -> None:
        self.policy.set_training_mode(True)
        self._update_learning_rate(optimizer := self.policy.optimizer)
        for _ in range(gradient_steps):
            sample: Any = self.replay_buffer.sample(batch_size, self._vec_normalize_env)  # pyright: ignore
            observations, actions, rewards, following, masks, terminated = sample
            with torch.no_grad():
                best = np.where(masks, self.q_net_target(following).numpy(force=True), ILLEGAL).max(1)
            values, chosen = self.q_net(observations), (np.arange(len(actions)), actions[:, 0])
            errors = values.numpy(force=True)[chosen] - rewards - self.gamma * best * ~terminated
            # The Huber loss, and its gradient.
            grads, slopes = np.zeros(values.shape, np.float32), errors.clip(-1, 1)
            grads[chosen] = slopes / len(errors)
            descend(optimizer, [values], [torch.from_numpy(grads).to(values)], self.max_grad_norm)
            self.logger.record_mean("train/loss", float((slopes * (errors - slopes / 2)).mean()))
        self._n_updates += gradient_steps
        self.logger.record("train/n_updates", self._n_updates, exclude="tensorboard")
