"""Makes compiled loops into a step of a network, which torch can differentiate.

Such a step always runs on the CPU. In a network on a GPU, its weights and results are copied across.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch.autograd.function import once_differentiable

from ....envs.compiling import rule
from .parts import as_array, in_parts, parts_for, share_of

Given = tuple[Any, ...]
CompiledStep = Callable[[Given, torch.Tensor, tuple[int, int]], torch.Tensor]
# Checking fewer entries than this takes less time than most layers take for one sample.
_ENTRIES_PER_SAMPLE = 256


def checked_entries(obs: torch.Tensor, counts: np.ndarray) -> np.ndarray:
    """Convert a batch of "cells" observations to bytes, since compiled code checks no index itself.

    Args:
        obs: The observations.
        counts: Each entry's number of values, which is at most 256, as an array of `int64`.

    Returns:
        A new array of `uint8`.
    """
    if torch.jit.is_tracing():  # pyright: ignore[reportPrivateImportUsage]
        raise RuntimeError('torch cannot trace this network, which has compiled loops: use network="mlp"')
    given, faults = obs.numpy(force=True), np.zeros(1, bool)
    entries = np.empty(given.shape, np.uint8)
    if fits := given.shape[1:] == counts.shape and (given.dtype.kind in "iu" or (given % 1 == 0).all()):
        _narrow(
            parts_for(given.size // _ENTRIES_PER_SAMPLE),
            np.ascontiguousarray(given, np.int64),
            counts,
            entries,
            faults,
        )
    if not fits or faults[0]:
        raise ValueError(f'these are not "cells" observations of {len(counts)} entries within their space')
    return entries


@in_parts
@rule
def _narrow(
    part: int, parts: int, obs: np.ndarray, counts: np.ndarray, entries: np.ndarray, faults: np.ndarray
) -> None:
    outside = False
    for sample in share_of(len(obs), part, parts):
        for entry in range(np.uint64(len(counts))):
            entries[sample, entry] = obs[sample, entry]
            outside |= np.uint64(obs[sample, entry]) >= np.uint64(counts[entry])
    if outside:
        faults[0] = True


@in_parts
@rule
def _add_parts(part: int, parts: int, totals: np.ndarray) -> None:
    for other in range(1, len(totals)):
        for at in share_of(totals.shape[1], part, parts):
            totals[0, at] += totals[other, at]


class _Step(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, weights: torch.Tensor, loops: Any, given: Given, shape: tuple[int, int]
    ) -> torch.Tensor:
        context.save_for_backward(weights)
        context.loop, context.given = loops[1], given
        loops[0](parts_for(shape[0]), given, as_array(weights), outputs := np.empty(shape, np.float32))
        return torch.from_numpy(outputs).to(weights)

    @staticmethod
    @once_differentiable
    def backward(context: Any, grads: torch.Tensor) -> Any:  # pyright: ignore
        (weights,), parts = context.saved_tensors, parts_for(grads.shape[0])
        totals = np.empty((parts, weights.numel()), np.float32)
        context.loop(parts, context.given, as_array(weights), as_array(grads), totals)
        _add_parts(parts, totals)
        return torch.from_numpy(totals[0]).to(weights), None, None, None


def compiled_step(forward: Callable[..., None], backward: Callable[..., None]) -> CompiledStep:
    """Make a step from two rules, each of which works on one sample.

    Args:
        forward: `forward(given, part, sample, weights, outputs)` fills a sample's row of zeros.
        backward: `backward(given, part, sample, weights, grads, totals)` takes the gradients at that row,
            and adds those of the weights to `totals`.

    Returns:
        A function of `given`, a flat tensor of weights and the outputs' shape. `given` is a tuple of
        arrays and numbers. `part` tells threads apart, and is below `MOST_PARTS`.
    """

    @rule
    def forward_all(part: int, parts: int, given: Given, weights: np.ndarray, outputs: np.ndarray) -> None:
        for sample in share_of(len(outputs), part, parts):
            for at in range(np.uint64(outputs.shape[1])):
                outputs[sample, at] = 0
            forward(given, part, sample, weights, outputs[sample])

    @rule
    def backward_all(
        part: int, parts: int, given: Given, weights: np.ndarray, grads: np.ndarray, totals: np.ndarray
    ) -> None:
        for at in range(np.uint64(len(weights))):
            totals[part, at] = 0
        for sample in share_of(len(grads), part, parts):
            backward(given, part, sample, weights, grads[sample], totals[part])

    loops = in_parts(forward_all), in_parts(backward_all)
    return torch.compiler.disable(lambda given, weights, shape: _Step.apply(weights, loops, given, shape))  # pyright: ignore


@rule
def _add_product(tape: Any, output: int, factors: tuple[int, ...]) -> None:
    weights, outputs = tape
    product = np.float32(1)
    for factor in factors:
        product *= weights[np.uint64(factor)]
    outputs[np.uint64(output)] += product


@rule
def _add_its_grads(tape: Any, output: int, factors: tuple[int, ...]) -> None:
    weights, grads, totals = tape
    for own in range(len(factors)):
        grad = grads[np.uint64(output)]
        for other in range(len(factors)):
            if other != own:
                grad *= weights[np.uint64(factors[other])]
        totals[np.uint64(factors[own])] += grad


def sum_of_products(terms: Callable[..., None]) -> CompiledStep:
    """Make a step whose outputs are sums of products of weights. Its gradient follows from the same rule.

    Args:
        terms: The rule `terms(given, sample, add, tape)`. For each product, it calls
            `add(tape, output, factors)` with the index of the output, and a tuple of the weights' indices.

    Returns:
        A step, as from `compiled_step`.
    """

    @rule
    def forward(given: Given, part: int, sample: int, weights: np.ndarray, outputs: np.ndarray) -> None:
        terms(given, sample, _add_product, (weights, outputs))

    @rule
    def backward(
        given: Given, part: int, sample: int, weights: np.ndarray, grads: np.ndarray, totals: np.ndarray
    ) -> None:
        terms(given, sample, _add_its_grads, (weights, grads, totals))

    return compiled_step(forward, backward)
