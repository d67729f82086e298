"""A small dense network, for those that work from facts about a board."""

import itertools

import numpy as np
import torch
from torch import nn


def dense_layers(*widths: int) -> nn.Sequential:
    """They begin by valuing every board at zero, so the policy begins as `greedy`."""
    hidden = [part for pair in itertools.pairwise(widths) for part in (nn.Linear(*pair), nn.ReLU())]
    last = nn.Linear(widths[-1], 1)
    nn.init.zeros_(last.weight)
    return nn.Sequential(*hidden, last, nn.Flatten(0))


def run_layers(layers: nn.Module, inputs: np.ndarray) -> torch.Tensor:
    return layers(torch.from_numpy(inputs).to(next(layers.parameters()).device))
