"""MaskedPPO learns what sb3-contrib's MaskablePPO does."""

import copy

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common import env_util
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecEnvWrapper, VecFrameStack, VecNormalize

from swipegym import make_vec_env
from swipegym.agents.sb3.descent import descend
from swipegym.agents.sb3.masked_ppo import MaskedPPO
from swipegym.agents.sb3.policies import NetworkPolicy
from swipegym.agents.sb3.softmax import sample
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


@pytest.mark.parametrize(
    "options",
    [
        {"ent_coef": 0.05, "clip_range": 0.05},
        {"clip_range_vf": 0.01, "normalize_advantage": False, "max_grad_norm": 1e9},
        {"target_kl": 1e-3},
    ],
)
def test_the_compiled_update_has_the_librarys_weights_and_logs(options):
    def new(algorithm):
        env, sizes = make_vec_env("2048", 20, **SMALL), {"n_steps": 16, "batch_size": 150, "n_epochs": 4}
        network = {"game": env.game, "layers": [16, 8], "optimizer_kwargs": {"eps": 1e-4}}
        return algorithm(NetworkPolicy, env, 0.01, policy_kwargs=network, seed=0, **sizes, **options).learn(0)

    ours, theirs = new(MaskedPPO), new(MaskablePPO)
    theirs.collect_rollouts(theirs.env, theirs._init_callback(None), theirs.rollout_buffer, 16)
    vars(ours.rollout_buffer).update(copy.deepcopy(vars(theirs.rollout_buffer)))
    for model in (ours, theirs):
        np.random.seed(0)  # noqa: NPY002
        model.train()
    assert ours._is_compiled and (theirs._n_updates < 4) == ("target_kl" in options)
    assert theirs.logger.name_to_value["train/clip_fraction"] > 0 or "clip_range" not in options
    torch.testing.assert_close(ours.policy.state_dict(), theirs.policy.state_dict(), atol=1e-4, rtol=0)
    assert dict(ours.logger.name_to_value) == pytest.approx(
        dict(theirs.logger.name_to_value), rel=1e-3, abs=1e-6
    )


def test_a_policy_that_overrides_its_distribution_is_asked_for_it():
    class Counting(NetworkPolicy):
        calls = 0

        def evaluate_actions(self, *args, **kwargs):
            self.calls += 1
            return super().evaluate_actions(*args, **kwargs)

    env = make_vec_env("2048", 8)
    model = MaskedPPO(Counting, env, n_steps=8, n_epochs=3, policy_kwargs={"game": env.game}).learn(1)
    assert model.policy.calls == 3


def test_draws_follow_the_masked_softmax():
    torch.manual_seed(0)
    logits, masks = (
        torch.tensor([9.0, 0, 1, 9, 2, 9]).repeat(40_000, 1),
        np.tile([0, 1, 1, 0, 1, 0], (40_000, 1)),
    )
    (actions, log_probs), probs = sample(logits, masks), np.exp([0, 1, 2]) / np.exp([0, 1, 2]).sum()
    assert {*actions} == {1, 2, 4}
    assert np.bincount(actions)[[1, 2, 4]] / len(actions) == pytest.approx(probs, abs=0.01)
    assert log_probs.exp().numpy() == pytest.approx(probs[actions // 2], rel=1e-5)
    with pytest.raises(ValueError, match="diverged"):
        sample(logits * torch.nan, masks)


@pytest.mark.parametrize("options", [{}, {"fused": True, "betas": (0.5, 0.9)}, {"weight_decay": 0.1}])
def test_a_step_of_descent_is_torchs_clipping_and_adam(options):
    torch.manual_seed(0)
    ours = [torch.randn(size, requires_grad=True) for size in (1, 33, 20_001)]
    theirs = copy.deepcopy(ours)
    fast, stock = (torch.optim.Adam(each, 0.1, **options) for each in (ours, theirs))
    for scale in (1, 1e-4, 1, 1e-4, 1):  # Only the large gradients are clipped.
        grads = [torch.randn_like(each) * scale for each in ours]
        descend(fast, [each * 1 for each in ours], copy.deepcopy(grads), 5.0)
        for weights, grad in zip(theirs, grads, strict=True):
            weights.grad = grad
        torch.nn.utils.clip_grad_norm_(theirs, 5.0)
        stock.step()
    torch.testing.assert_close([ours, fast.state_dict()["state"]], [theirs, stock.state_dict()["state"]])
