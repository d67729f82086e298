"""A small dense network, for the `afterstate` networks that work from counted features."""

import itertools

import numpy as np
import torch
from torch import nn


def dense_layers(*widths: int) -> nn.Sequential:
    """Make layers that begin by valuing every board at zero, so that the policy begins as `greedy`."""
    hidden = [part for pair in itertools.pairwise(widths) for part in (nn.Linear(*pair), nn.ReLU())]
    last = nn.Linear(widths[-1], 1)
    nn.init.zeros_(last.weight)
    return nn.Sequential(*hidden, last, nn.Flatten(0))


def run_layers(layers: nn.Module, inputs: np.ndarray) -> torch.Tensor:
    return layers(torch.from_numpy(inputs).to(next(layers.parameters()).device))
