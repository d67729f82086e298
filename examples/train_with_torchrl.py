"""TorchRL's PPO on 2048, with action masks."""

import gymnasium as gym
import torch
from tensordict.nn import TensorDictModule, TensorDictSequential
from torchrl.collectors import Collector
from torchrl.envs import ExplorationType, GymWrapper, set_exploration_type
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import swipegym.envs  # noqa: F401


def make_envs(seed):
    envs = gym.make_vec("swipegym/2048-v0", 256, obs_type="onehot", autoreset_mode="SameStep")
    wrapped = GymWrapper(envs, categorical_action_encoding=True)  # It reads the masks from `info`.
    wrapped.set_seed(seed)
    return wrapped


torch.manual_seed(0)
actor = ProbabilisticActor(
    TensorDictSequential(
        TensorDictModule(MLP(288, 4, num_cells=[64]), "observation", "logits"),
        TensorDictModule(torch.Tensor.bool, "action_mask", "mask"),
    ),
    in_keys=["logits", "mask"],
    distribution_class=MaskedCategorical,
    return_log_prob=True,
)
critic = ValueOperator(MLP(288, 1, num_cells=[64]))
loss, advantage = (
    ClipPPOLoss(actor, critic, normalize_advantage=True),
    GAE(gamma=0.99, lmbda=0.8, value_network=critic),
)
optimizer = torch.optim.Adam(loss.parameters(), 0.003)


@torch.no_grad()
@set_exploration_type(ExplorationType.RANDOM)
def mean_score():
    """Of each env's first game."""
    steps = make_envs(10**9).rollout(600, actor, break_when_any_done=False)["next"]
    return (steps["reward"] * (steps["done"].cumsum(1) - steps["done"].int() == 0)).sum(1).mean()


print(f"untrained: {mean_score():.0f}")
for batch in Collector(make_envs(0), actor, frames_per_batch=4096, total_frames=75 * 4096):
    batch["next", "reward"] = batch["next", "reward"].sqrt() * 0.02
    with torch.no_grad():
        rows = advantage(batch).reshape(-1)
    for minibatch in rows[torch.randperm(len(rows))].split(512):
        optimizer.zero_grad()
        sum(value for name, value in loss(minibatch).items() if name.startswith("loss")).backward()
        optimizer.step()
print(f"trained: {mean_score():.0f}")
