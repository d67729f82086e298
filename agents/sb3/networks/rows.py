"""Linear layers on the CPU that add up a row of weights for each input that is not zero.

Few one-hot inputs are on, and a ReLU turns off most of the others, so this beats a product of matrices. The
outputs are taken 32 at a time. Their sums then stay in registers, and their weights in the nearest cache.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch.autograd.function import once_differentiable

from ....envs.compiling import rule
from ....envs.compiling.lanes import add_scaled, floats_from, load, store
from .parts import as_array, in_parts, parts_for, share_of

Finder = Callable[[torch.Tensor, int], tuple[np.ndarray, np.ndarray]]
"""Lists the inputs that are on, as `OneHotInputs.find` does."""
# For each sample: the indices of the inputs that count, how many those are, and the values of all inputs.
_Inputs = tuple[np.ndarray, np.ndarray, np.ndarray]

_LANES = 32
# Weights are transposed this many rows at a time, which stay in the nearest cache meanwhile.
_CACHED_ROWS = 128
_NONE, _NO_BIAS = np.empty((0, 0), np.float32), np.empty(0, np.float32)

# Once glibc has freed a block this large, it keeps smaller ones. Otherwise it may return the layers' arrays
# to the system after every call, and paging them in again takes a fifth of the time.
np.empty(30_000_000, np.uint8)


def _unlisted(amounts: np.ndarray, width: int) -> _Inputs:
    return np.empty((len(amounts), width), np.uint32), np.empty(len(amounts), np.uint32), amounts


def _padded(width: int) -> int:
    return width + -width % _LANES


def _forward(
    given: torch.Tensor, first: Finder | bool, parameters: Sequence[torch.Tensor], tape: list[Any]
) -> torch.Tensor:
    """Do as `run_layers` does, and note in `tape` what the gradients need."""
    parts, arrays, outputs = parts_for(given.shape[0]), [*map(as_array, parameters)], _NONE
    for weight, bias in zip(arrays[::2], arrays[1::2], strict=True):
        height, width = weight.shape
        if len(bias) != height or (tape and width != len(tape[-1][-1])):
            raise ValueError(f"layer {len(tape)} does not fit its bias, or the layer before it")
        if tape or not callable(first):
            inputs, rectify = _unlisted(outputs if tape else as_array(given), width), bool(tape or first)
        else:
            inputs, rectify = (*first(given, parts), _NONE), False
        outputs = np.empty((len(inputs[0]), _padded(height)), np.float32)
        rows = np.empty((parts, width + 1, _LANES), np.float32)
        _add_rows(parts, inputs, rectify, weight, False, bias, rows, outputs, _NONE)
        tape.append((inputs, rectify, weight))
    return torch.from_numpy(np.ascontiguousarray(outputs[:, : len(arrays[-1])])).to(parameters[0])


class _Layers(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, given: torch.Tensor, first: Finder | bool, *parameters: torch.Tensor
    ) -> torch.Tensor:
        context.tape, context.parts = [], parts_for(given.shape[0])
        context.save_for_backward(given, *parameters)  # So that torch notices a change to them in place.
        return _forward(given, first, parameters, context.tape)

    @staticmethod
    @once_differentiable
    def backward(context: Any, given: torch.Tensor) -> Any:  # pyright: ignore
        grads, parts, results, (first, like, *_) = as_array(given), context.parts, [], context.saved_tensors
        if (width := grads.shape[1]) % _LANES:
            grads = np.zeros((len(grads), _padded(width)), np.float32)
            grads[:, :width] = as_array(given)
        for depth, (inputs, rectify, weight) in reversed([*enumerate(context.tape)]):
            height, width = weight.shape
            totals = np.empty((parts, _padded(height) // _LANES, width + 1, _LANES), np.float32)
            results[:0] = np.empty_like(weight), np.empty(height, np.float32)
            _add_grads(parts, inputs, grads, totals)
            _collect_grads(parts, totals, *results[:2])
            if depth or context.needs_input_grad[0]:
                # The inputs' gradients are the transposed layer's outputs.
                later, grads = _unlisted(grads, height), np.empty((len(grads), _padded(width)), np.float32)
                rows = np.empty((parts, height + 1, _LANES), np.float32)
                _add_rows(
                    parts, later, False, weight, True, _NO_BIAS, rows, grads, inputs[2] if rectify else _NONE
                )
        at_inputs = torch.from_numpy(grads[:, :width]).to(first) if context.needs_input_grad[0] else None
        return at_inputs, None, *(torch.from_numpy(each).to(like) for each in results)


def runs_in_rows(given: torch.Tensor, weight: torch.Tensor) -> bool:
    """Return whether these layers can be used, and torch is not recording its own operations."""
    is_recorded = torch.jit.is_tracing() or torch.compiler.is_compiling()  # pyright: ignore
    return not is_recorded and given.is_cpu and weight.dtype == torch.float32


def run_layers(given: torch.Tensor, first: Finder | bool, parameters: Sequence[torch.Tensor]) -> torch.Tensor:
    """Run linear layers with a ReLU between each two. They run on the CPU, wherever their weights are.

    Args:
        given: A batch of observations, or a matrix of inputs.
        first: For observations, what lists their inputs. For a matrix, whether it goes through a ReLU first.
        parameters: Each layer's weight and bias in turn.

    Returns:
        The last layer's outputs.
    """
    if not callable(first) and given.shape[1:] != parameters[0].shape[1:]:
        raise ValueError(f"the layer takes rows of {parameters[0].shape[1]}, not shape {tuple(given.shape)}")
    if torch.is_grad_enabled():
        return _Layers.apply(given, first, *parameters)  # pyright: ignore[reportReturnType]
    return _forward(given, first, parameters, [])


@rule
def _list_active(found: np.ndarray, amounts: np.ndarray, rectify: bool) -> np.uint64:
    """List the inputs that count. NaN does, so that it reaches the outputs."""
    count, lowest = np.uint64(0), np.float32(-np.inf if rectify else 0)
    for index in range(np.uint64(len(found))):
        found[count] = index
        count += np.uint64(not (amounts[index] <= np.float32(0)) & (amounts[index] >= lowest))
    return count


@rule
def _lay_rows(weight: np.ndarray, transposed: bool, bias: np.ndarray, first: int, rows: np.ndarray) -> None:
    """Make the rows of 32 outputs from `first` on, with the bias as the last row."""
    for lane in range(np.uint64(_LANES)):
        output = np.uint64(first) + lane
        rows[-1, lane] = bias[output] if output < len(bias) else 0
    for start in range(0, len(rows) - 1, _CACHED_ROWS):
        for lane in range(np.uint64(_LANES)):
            output = np.uint64(first) + lane
            is_used = output < weight.shape[1 if transposed else 0]
            for index in range(np.uint64(start), np.uint64(min(start + _CACHED_ROWS, len(rows) - 1))):
                rows[index, lane] = (
                    (weight[index, output] if transposed else weight[output, index]) if is_used else 0
                )


@in_parts
@rule
def _add_rows(
    part: int,
    parts: int,
    inputs: _Inputs,
    rectify: bool,
    weight: np.ndarray,
    transposed: bool,
    bias: np.ndarray,
    all_rows: np.ndarray,
    outputs: np.ndarray,
    gates: np.ndarray,
) -> None:
    """Compute a layer. Inputs with no values are listed already, and are 1. `gates` <= 0 zero the outputs."""
    active, counts, amounts = inputs
    rows = all_rows[part]  # Reading another core's copy takes as long as making one.
    for sample in share_of(len(amounts), part, parts):
        counts[sample] = _list_active(active[sample], amounts[sample], rectify)
    for first in range(0, outputs.shape[1], _LANES):
        _lay_rows(weight, transposed, bias, first, rows)
        for sample in share_of(len(active), part, parts):
            total, picks = load(rows[-1], _LANES), active[sample]
            if len(amounts):
                for pick in range(np.uint64(counts[sample])):
                    total = add_scaled(total, amounts[sample, picks[pick]], load(rows[picks[pick]], _LANES))
            else:
                for pick in range(np.uint64(counts[sample])):
                    total = add_scaled(total, 1, load(rows[picks[pick]], _LANES))
            store(floats_from(outputs[sample], first), total)
    for sample in share_of(len(gates), part, parts):
        for index in range(np.uint64(gates.shape[1])):
            outputs[sample, index] *= np.float32(gates[sample, index] > np.float32(0))


@rule
def _add_to(row: np.ndarray, scale: float, lanes: Any) -> None:
    store(row, add_scaled(load(row, _LANES), scale, lanes))


@in_parts
@rule
def _add_grads(part: int, parts: int, inputs: _Inputs, grads: np.ndarray, totals: np.ndarray) -> None:
    """Add up the gradients of each block's rows."""
    active, counts, amounts = inputs
    for block in range(totals.shape[1]):
        rows = totals[part, block]
        for index in range(len(rows)):
            for lane in range(_LANES):
                rows[index, lane] = 0
        for sample in share_of(len(active), part, parts):
            grad, picks = load(floats_from(grads[sample], block * _LANES), _LANES), active[sample]
            _add_to(rows[-1], 1, grad)
            if len(amounts):
                for pick in range(np.uint64(counts[sample])):
                    _add_to(rows[picks[pick]], amounts[sample, picks[pick]], grad)
            else:
                for pick in range(np.uint64(counts[sample])):
                    _add_to(rows[picks[pick]], 1, grad)


@in_parts
@rule
def _collect_grads(part: int, parts: int, totals: np.ndarray, weight: np.ndarray, bias: np.ndarray) -> None:
    """Add up the parts' totals, and undo `_lay_rows`."""
    for block in share_of(totals.shape[1], part, parts):
        rows, first = totals[0, block], np.int64(block) * _LANES
        for other in range(1, len(totals)):
            for index in range(len(rows)):
                _add_to(rows[index], 1, load(totals[other, block, index], _LANES))
        for start in range(0, weight.shape[1], _CACHED_ROWS):
            for lane in range(min(_LANES, len(bias) - first)):
                for index in range(np.uint64(start), np.uint64(min(start + _CACHED_ROWS, weight.shape[1]))):
                    weight[first + lane, index] = rows[index, lane]
        for lane in range(min(_LANES, len(bias) - first)):
            bias[first + lane] = rows[-1, lane]
