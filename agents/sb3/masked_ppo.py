"""sb3-contrib's MaskablePPO, with no Python work for each env, and a compiled loss for our own policies."""

import math
from statistics import fmean
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import explained_variance, obs_as_tensor
from stable_baselines3.common.vec_env import VecEnv

from .descent import descend
from .policies import SoftmaxPolicy
from .rollout_buffer import LeanRolloutBuffer
from .softmax import STATISTICS, Coefficients, ppo_grads, sample
from .vec_env import native_env_of

_POLICY_METHODS = ("forward", "evaluate_actions", "log_probs_and_values")


class MaskedPPO(MaskablePPO):
    """sb3-contrib's MaskablePPO, which takes the same arguments, and is faster on the native VecEnv.

    It has MaskablePPO's loss and logs, and each loads the other's files. In a callback,
    `self.locals["infos"]` is a sequence that makes an env's `info` only when it is read.
    """

    policy: Any

    def _setup_model(self) -> None:
        super()._setup_model()
        if type(self.rollout_buffer) is MaskableRolloutBuffer:
            # `rollout_buffer_class` stays as it is, so that a saved file names no class of ours for it.
            self.rollout_buffer.__class__ = LeanRolloutBuffer

    @property
    def _is_compiled(self) -> bool:
        """Whether the policy is a softmax of ours on the CPU, and no subclass has changed what that means."""
        kind = type(self.policy)
        is_ours = all(getattr(kind, name, None) is getattr(SoftmaxPolicy, name) for name in _POLICY_METHODS)
        return is_ours and self.device.type == "cpu"

    def collect_rollouts(  # pyright: ignore[reportIncompatibleMethodOverride]
        self,
        env: VecEnv,
        callback: BaseCallback,
        rollout_buffer: Any,
        n_rollout_steps: int,
        use_masking: bool = True,
    ) -> bool:
        if not (use_masking and (native := native_env_of(env))):
            return super().collect_rollouts(env, callback, rollout_buffer, n_rollout_steps, use_masking)
        self.policy.set_training_mode(False)
        rollout_buffer.reset()
        callback.on_rollout_start()
        is_compiled = self._is_compiled
        # The names are those that callbacks find in `self.locals` under MaskablePPO.
        for n_steps in range(n_rollout_steps):  # noqa: B007
            obs_tensor, action_masks = obs_as_tensor(self._last_obs, self.device), native.action_masks()  # pyright: ignore
            with torch.no_grad():
                if is_compiled:
                    logits, values = self.policy.logits_and_values(obs_tensor, action_masks)
                    (actions, log_probs), values = sample(logits, action_masks), values[:, None]
                else:
                    actions, values, log_probs = self.policy(obs_tensor, action_masks=action_masks)
                    actions = actions.cpu().numpy()
            with native.lazy_infos():
                new_obs, rewards, dones, infos = env.step(actions)
            self.num_timesteps += env.num_envs
            callback.update_locals(locals())
            if not callback.on_step():
                return False
            finished = {index: infos[index] for index in np.flatnonzero(dones).tolist()}
            self._update_info_buffer([*finished.values()], dones[dones])
            for index, info in finished.items():
                if info["TimeLimit.truncated"]:
                    rewards[index] += self.gamma * self._value_of(info["terminal_observation"])[0]
            starts = self._last_episode_starts
            rollout_buffer.add(
                self._last_obs, actions, rewards, starts, values, log_probs, action_masks=action_masks
            )
            self._last_obs, self._last_episode_starts = new_obs, dones  # pyright: ignore
        rollout_buffer.compute_returns_and_advantage(
            self._value_of(self._last_obs), self._last_episode_starts
        )
        callback.on_rollout_end()
        return True

    def train(self) -> None:
        if not self._is_compiled:
            return super().train()
        self.policy.set_training_mode(True)
        self._update_learning_rate(self.policy.optimizer)
        schedules: Any = (self.clip_range, self.clip_range_vf or (lambda _: math.inf))
        clip, clip_vf = (schedule(self._current_progress_remaining) for schedule in schedules)
        coefficients = Coefficients(clip, clip_vf, self.vf_coef, self.ent_coef, self.normalize_advantage)
        history, epoch_began, keep_going = [], 0, True
        for _ in range(self.n_epochs):
            epoch_began = len(history)
            for batch in self.rollout_buffer.get(self.batch_size):
                outputs = self.policy.logits_and_values(batch.observations, batch.action_masks)
                grads, statistics = ppo_grads(*outputs, batch, coefficients)
                history.append(dict(zip(STATISTICS, statistics.tolist(), strict=True)))
                if not (
                    keep_going := self.target_kl is None or history[-1]["approx_kl"] <= 1.5 * self.target_kl
                ):
                    break
                descend(self.policy.optimizer, outputs, grads, self.max_grad_norm)
            self._n_updates += 1
            if not keep_going:
                break
        self._log_update(history, epoch_began, coefficients)

    def _log_update(
        self, history: list[dict[str, float]], epoch_began: int, coefficients: Coefficients
    ) -> None:
        """Log what MaskablePPO does. Its `approx_kl` is the last epoch's, and its `loss` the last batch's."""
        buffer, last = self.rollout_buffer, history[-1]
        logs = {name: fmean(row[name] for row in history) for name in STATISTICS} | {
            "approx_kl": fmean(row["approx_kl"] for row in history[epoch_began:]),
            "loss": last["policy_gradient_loss"]
            + self.ent_coef * last["entropy_loss"]
            + self.vf_coef * last["value_loss"],
            "explained_variance": explained_variance(buffer.values.ravel(), buffer.returns.ravel()),
            "clip_range": coefficients.clip_range,
            **({"clip_range_vf": coefficients.clip_range_vf} if self.clip_range_vf else {}),
        }
        for name, value in logs.items():
            self.logger.record(f"train/{name}", value)
        self.logger.record("train/n_updates", self._n_updates, exclude="tensorboard")

    @torch.no_grad()
    def _value_of(self, obs: Any) -> torch.Tensor:
        return self.policy.predict_values(self.policy.obs_to_tensor(obs)[0])
