"""sb3-contrib's MaskablePPO, with rollouts that do no Python work for each env."""

from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import obs_as_tensor
from stable_baselines3.common.vec_env import VecEnv

from .vec_env import native_env_of


class MaskedPPO(MaskablePPO):
    """sb3-contrib's MaskablePPO, which takes the same arguments, and is faster on the native VecEnv.

    It learns exactly what MaskablePPO does, and each loads the other's files. In a callback,
    `self.locals["infos"]` is a sequence that makes an env's `info` only when it is read.
    """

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
        # The names are those that callbacks find in `self.locals` under MaskablePPO.
        for n_steps in range(n_rollout_steps):  # noqa: B007
            obs_tensor, action_masks = obs_as_tensor(self._last_obs, self.device), native.action_masks()  # pyright: ignore
            with torch.no_grad():
                actions, values, log_probs = self.policy(obs_tensor, action_masks=action_masks)
            with native.lazy_infos():
                new_obs, rewards, dones, infos = env.step(actions := actions.cpu().numpy())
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

    @torch.no_grad()
    def _value_of(self, obs: Any) -> torch.Tensor:
        return self.policy.predict_values(self.policy.obs_to_tensor(obs)[0])
