"""Behaviour cloning from a Minari dataset, scored by the protocol: `python clone_behaviour.py DATASET`."""

import sys

import minari
import numpy as np
import torch
from torch import nn

from swipegym.agents import evaluate

dataset = minari.load_dataset(sys.argv[1])
env_id, counts = dataset.env_spec.id, dataset.observation_space.nvec.astype(int)
moves = [(game.observations[:-1], game.infos["action_mask"][:-1] == 1, game.actions) for game in dataset]
observations, masks, actions = (np.concatenate(column) for column in zip(*moves, strict=True))

torch.manual_seed(0)
network = nn.Sequential(
    nn.EmbeddingBag(counts.sum(), 128),
    nn.ReLU(),
    nn.Linear(128, 64),
    nn.ReLU(),
    nn.Linear(64, masks.shape[1]),
)
optimizer = torch.optim.Adam(network.parameters(), 0.005)


def logits(observations, masks):
    places = torch.as_tensor(observations + counts.cumsum() - counts)
    return network(places).masked_fill(~torch.as_tensor(masks), -1e8)


def policy(observations, masks):
    return logits(observations, masks).argmax(dim=1)


def report(name, agent):
    result = evaluate(env_id, agent)
    print(f"{name}: {result['mean_score']:.0f} ± {result['margin_95']:.0f}")


report("greedy", "greedy")
report("untrained", policy)
for rows in torch.randint(len(actions), (2000, 512)).numpy():
    optimizer.zero_grad()
    nn.functional.cross_entropy(
        logits(observations[rows], masks[rows]), torch.as_tensor(actions[rows])
    ).backward()
    optimizer.step()
report("trained", policy)
