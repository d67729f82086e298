"""MaskedPPO learns exactly what sb3-contrib's MaskablePPO does."""

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common import env_util
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecEnvWrapper, VecFrameStack, VecNormalize

from swipegym import make_vec_env
from swipegym.agents.sb3.masked_ppo import MaskedPPO
from swipegym.envs.conformance.random_play import assert_same

SMALL = {"size": 3, "max_episode_steps": 30}  # So that some episodes end, and some are truncated.


class NeverUp(VecEnvWrapper):
    def reset(self):
        return self.venv.reset()

    def step_wait(self):
        return self.venv.step_wait()

    def env_method(self, name, *args, **kwargs):
        return [mask & [not mask[1:].any(), True, True, True] for mask in self.venv.env_method(name)]


class Watcher(BaseCallback):
    def __init__(self):
        super().__init__()
        self.notes = []

    def _on_step(self):
        infos, names = (
            self.locals["infos"],
            ("n_steps", "actions", "rewards", "dones", "action_masks", "new_obs"),
        )
        last = infos[-1]
        assert last is infos[len(infos) - 1] is infos[1:][-1]
        read = [{key: value for key, value in info.items() if key != "episode"} for info in infos]
        self.notes.append([read, *(np.copy(self.locals[name]) for name in names)])
        return len(self.notes) < 70


ENVS = {
    "native": lambda: make_vec_env("2048", 6, **SMALL),
    "wrapped": lambda: VecNormalize(VecFrameStack(make_vec_env("2048", 6, obs_type="onehot", **SMALL), 2)),
    "match": lambda: make_vec_env("duel", 6, size=3),
    "users_masks": lambda: NeverUp(make_vec_env("2048", 6, **SMALL)),
    "not_native": lambda: env_util.make_vec_env("swipegym/2048-v0", 2, env_kwargs=SMALL),
}


@pytest.mark.parametrize("name", ENVS)
def test_weights_statistics_and_what_a_callback_sees_are_the_same(name, tmp_path):
    def trained(algorithm):
        options = {"n_steps": 16, "batch_size": 32, "n_epochs": 1, "policy_kwargs": {"net_arch": [8]}}
        model = algorithm("MlpPolicy", ENVS[name](), seed=0, **options).learn(10**6, watcher := Watcher())
        return model, [watcher.notes, [(each["r"], each["l"]) for each in model.ep_info_buffer]]

    (ours, found), (theirs, expected) = trained(MaskedPPO), trained(MaskablePPO)
    assert_same(found, expected)
    assert len(found[1]) > 3 and ours.num_timesteps == theirs.num_timesteps
    ours.save(tmp_path / "model")
    loaded = MaskablePPO.load(tmp_path / "model")
    torch.testing.assert_close(loaded.policy.state_dict(), theirs.policy.state_dict(), atol=0, rtol=0)
    assert type(ours.env.step(np.ones(ours.n_envs, int))[3]) is list
