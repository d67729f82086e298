"""Loads a Minari dataset into TorchRL, and clones its moves: `python offline_with_torchrl.py DATASET`.

TorchRL's own `MinariExperienceReplay` loads it as zeros. Collect the dataset with `-o obs_type=onehot`.
"""

import sys

import minari
import torch
from tensordict import TensorDict
from torchrl.data import TensorDictReplayBuffer, TensorStorage
from torchrl.modules import MLP, MaskedCategorical


def as_transitions(episode):
    """A row for each move, with the keys of a TorchRL rollout."""
    observations, masks = episode.observations, episode.infos["action_mask"] == 1
    columns = {
        "episode": torch.full([len(episode)], episode.id),
        "observation": observations[:-1],
        "action_mask": masks[:-1],
        "action": episode.actions,
        "next": {
            "observation": observations[1:],
            "action_mask": masks[1:],
            "reward": episode.rewards[:, None].astype("float32"),
            "terminated": episode.terminations[:, None],
            "truncated": episode.truncations[:, None],
            "done": (episode.terminations | episode.truncations)[:, None],
        },
    }
    return TensorDict(columns, [len(episode)])


def load(dataset_id, batch_size=256):
    transitions = torch.cat([as_transitions(episode) for episode in minari.load_dataset(dataset_id)])
    return TensorDictReplayBuffer(storage=TensorStorage(transitions), batch_size=batch_size)


def policy(network, batch):
    return MaskedCategorical(network(batch["observation"]), mask=batch["action_mask"])


def agreement(network, batch):
    return (policy(network, batch).mode == batch["action"]).float().mean()


if __name__ == "__main__":
    torch.manual_seed(0)
    buffer = load(sys.argv[1])
    inputs, actions = buffer[0]["observation"].numel(), buffer[0]["action_mask"].numel()
    network = MLP(inputs, actions, num_cells=[256], activation_class=torch.nn.ReLU)
    optimizer = torch.optim.Adam(network.parameters(), 0.003)
    print(f"untrained: {agreement(network, buffer[:]):.2f}")
    for _ in range(1000):
        batch = buffer.sample()
        optimizer.zero_grad()
        (-policy(network, batch).log_prob(batch["action"]).mean()).backward()
        optimizer.step()
    print(f"trained: {agreement(network, buffer[:]):.2f}")
