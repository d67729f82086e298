"""Stable-baselines3's DQN with action masks, in its targets and in its exploration.

Runs' checkpoints name the buffer's class by its path, so that must stay.
"""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3 import DQN
from stable_baselines3.common.buffers import ReplayBuffer
from stable_baselines3.common.utils import obs_as_tensor

from ...envs.adapters.observations import make_observer, obs_types
from ...envs.game import Game
from ..agent import Agent
from ..scripted import any_of
from .policies import ILLEGAL
from .training_wrappers import wrappers_of


class MaskedReplayBuffer(ReplayBuffer):
    """A replay buffer that also keeps the mask of each next observation, from `info["action_mask"]`."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.next_masks = np.zeros((self.buffer_size, self.n_envs, self.action_space.n), bool)  # pyright: ignore

    def add(self, obs: Any, next_obs: Any, action: Any, reward: Any, done: Any, infos: Any) -> None:
        self.next_masks[self.pos] = [info["action_mask"] for info in infos]
        super().add(obs, next_obs, action, reward, done, infos)

    def _get_samples(self, batch_inds: np.ndarray, env: Any = None) -> Any:
        rows = batch_inds, np.random.randint(self.n_envs, size=len(batch_inds))  # noqa: NPY002
        columns = (
            self._normalize_obs(self.observations[rows], env),
            self.actions[rows],
            self._normalize_reward(self.rewards[rows], env),
            self._normalize_obs(self.next_observations[rows], env),
            self.next_masks[rows],
            self.dones[rows] > self.timeouts[rows],
        )
        return [obs_as_tensor(column, self.device) for column in columns]  # pyright: ignore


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

    def _sample_action(self, learning_starts: int, action_noise: Any = None, n_envs: int = 1) -> Any:
        masks = get_action_masks(self.env)  # pyright: ignore[reportArgumentType]
        rate = 1.0 if self.num_timesteps < learning_starts else self.exploration_rate
        return (self._explore(self._best(self._last_obs, masks), masks, rate),) * 2

    def train(self, gradient_steps: int, batch_size: int = 100) -> None:
        self.policy.set_training_mode(True)
        self._update_learning_rate(optimizer := self.policy.optimizer)
        for _ in range(gradient_steps):
            sample: Any = self.replay_buffer.sample(batch_size, self._vec_normalize_env)  # pyright: ignore
            observations, actions, rewards, following, masks, terminated = sample
            with torch.no_grad():
                best = self.q_net_target(following).masked_fill(~masks, ILLEGAL).amax(1)
                targets = rewards + self.gamma * best.masked_fill(terminated, 0)
            values = self.q_net(observations).gather(1, actions.long())[:, 0]
            loss = torch.nn.functional.smooth_l1_loss(values, targets)
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.policy.parameters(), self.max_grad_norm)
            optimizer.step()
            self.logger.record_mean("train/loss", loss.item())
        self._n_updates += gradient_steps
        self.logger.record("train/n_updates", self._n_updates, exclude="tensorboard")
