"""One step of gradient descent, as PPO and DQN take it.

For our small networks, torch takes as long to clip the gradients and step Adam as to compute a layer. So on
the CPU, two compiled loops do both, on the optimizer's own state.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from ...envs.compiling import rule
from ...envs.compiling.lanes import dot, floats_at, load
from .networks.parts import in_parts, parts_for, share_of

_OTHER_KINDS_OF_ADAM = ("weight_decay", "amsgrad", "maximize")
_LANES, _WEIGHTS_PER_SAMPLE = 32, 128
# A mean this small moves no weight, and smaller floats are many times slower on some processors.
_TINY = np.float32(1e-30)


def descend(
    optimizer: torch.optim.Optimizer,
    outputs: Sequence[torch.Tensor],
    grads: Sequence[torch.Tensor],
    max_grad_norm: float,
) -> None:
    """Carry the loss's gradients at a network's outputs back to its parameters, clip them, and step."""
    parameters = [parameter for group in optimizer.param_groups for parameter in group["params"]]
    for parameter in parameters:
        parameter.grad = None
    learnt = [place for place, output in enumerate(outputs) if output.requires_grad]
    torch.autograd.backward([outputs[place] for place in learnt], [grads[place] for place in learnt])
    parameters = [parameter for parameter in parameters if parameter.grad is not None]
    if (table := _addresses(optimizer, parameters)) is None:
        torch.nn.utils.clip_grad_norm_(parameters, max_grad_norm)
        optimizer.step()
        return
    group, parts = optimizer.param_groups[0], parts_for(int(table[:, 0].sum()) // _WEIGHTS_PER_SAMPLE)
    _count_and_square(parts, table, squares := np.zeros(parts))
    scale = min(max_grad_norm / (math.sqrt(squares.sum()) + 1e-6), 1.0)
    _adam(parts, table, tuple(map(float, (scale, group["lr"], *group["betas"], group["eps"]))))
    torch.autograd.graph.increment_version(parameters)


def _addresses(optimizer: Any, parameters: list[Any]) -> np.ndarray | None:
    """List each parameter's size and addresses, if the optimizer is a plain Adam that has taken a step."""
    first, *others = optimizer.param_groups
    if type(optimizer) is not torch.optim.Adam or others or any(map(first.get, _OTHER_KINDS_OF_ADAM)):
        return None
    rows = []
    for parameter in parameters:
        if not (state := optimizer.state.get(parameter)):
            return None
        size, moments = parameter.numel(), (state["exp_avg"], state["exp_avg_sq"])
        tensors = (parameter, parameter.grad, *moments, state["step"])
        # A checkpoint can hold a state of any size, and compiled code checks no index.
        if [each.numel() for each in tensors] != [size] * 4 + [1]:
            raise ValueError("the optimizer's state does not fit the network")
        if not all(each.is_cpu and each.dtype is torch.float32 and each.is_contiguous() for each in tensors):
            return None
        rows.append([size, *(each.data_ptr() for each in tensors)])
    return np.array(rows, np.int64).reshape(-1, 6)


@in_parts
@rule
def _count_and_square(part: int, parts: int, table: np.ndarray, squares: np.ndarray) -> None:
    total = 0.0
    for row in table:
        grads, whole = floats_at(row[2], row[0]), row[0] // _LANES
        for block in share_of(whole, part, parts):
            lanes = load(grads[block * np.uint64(_LANES) :], _LANES)
            total += dot(lanes, lanes)
        if part == 0:
            floats_at(row[5], 1)[0] += 1
            for grad in grads[whole * _LANES :]:
                total += grad * grad
    squares[part] = total


@in_parts
@rule
def _adam(part: int, parts: int, table: np.ndarray, settings: tuple[float, ...]) -> None:
    scale, learning_rate, first_beta, second_beta, eps = settings
    for row in table:
        weights, grads = floats_at(row[1], row[0]), floats_at(row[2], row[0])
        means, squares = floats_at(row[3], row[0]), floats_at(row[4], row[0])
        steps = float(floats_at(row[5], 1)[0])
        root = math.sqrt(1 - second_beta**steps)
        rate, floor = np.float32(learning_rate * root / (1 - first_beta**steps)), np.float32(eps * root)
        for at in share_of(row[0], part, parts):
            grad = grads[at] * np.float32(scale)
            mean = means[at] + (grad - means[at]) * np.float32(1 - first_beta)
            means[at] = mean = np.float32(0) if abs(mean) < _TINY else mean
            squares[at] = square = squares[at] + (grad * grad - squares[at]) * np.float32(1 - second_beta)
            weights[at] -= rate * mean / (np.sqrt(square) + floor)
