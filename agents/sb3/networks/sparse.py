"""A first layer for one-hot inputs, which adds up the weights of the few inputs that are on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import nn
from torch.autograd.function import once_differentiable

from ....envs.compiling import from_python, rule

MOST_VALUES = 256
_AT_ONCE = 8


class OneHotInputs(nn.Module):
    """Describes a layer's inputs of zeros and ones, for `"cells"` observations. Calling it computes them.

    The first inputs are the one-hot encoding of each entry. Then, for each relation in turn, there is one
    input for each pair of entries, which is on if the pair has that relation.

    Args:
        counts: Each entry's number of values, as in `game.value_counts`. Each is at most 256.
        pairs: The indices of the two entries of each pair.
        relation: A square table. Where a pair's values are `a` and `b`, `relation[a, b]` is the number of
            their relation, from 0, or −1 for none.

    Attributes:
        width: The number of inputs.
    """

    def __init__(
        self, counts: ArrayLike, pairs: Sequence[tuple[int, int]] = (), relation: ArrayLike = ((-1,),)
    ) -> None:
        super().__init__()
        counts, relation = np.asarray(counts, int), np.asarray(relation, int)
        if not 1 <= counts.min() <= counts.max() <= MOST_VALUES:
            raise ValueError(f"each entry must have 1 to {MOST_VALUES} values, not {counts.tolist()}")
        paired = np.array(pairs, int).reshape(-1, 2)
        if paired.min(initial=0) < 0 or min(relation.shape) < counts[paired].max(initial=1):
            raise ValueError("pairs must be indices from 0, and relation must cover all their values")
        side, starts = max(len(relation), counts.max()), np.cumsum([0, *counts])
        # A feature reads two entries, and looks up which of its inputs is on in one of these tables.
        offsets = np.stack([np.indices((side, side))[0], np.full((side, side), -1)])
        offsets[1, : len(relation), : len(relation)] = np.where(relation < 0, -1, relation * len(paired))
        features = [(entry, entry, 0, starts[entry]) for entry in range(len(counts))]
        features += [(*pair, 1, starts[-1] + place) for place, pair in enumerate(paired)]
        self.width = int(starts[-1] + (max(relation.max(), -1) + 1) * len(paired))
        self.counts, self.features, self.offsets = (
            nn.Buffer(torch.tensor(np.array(each, np.int32)), persistent=False)
            for each in (counts, features, offsets)
        )

    def forward(self, obs: torch.Tensor) -> torch.Tensor:
        first, second, table, start = self.features.long().unbind(1)
        offsets = self.offsets[table, obs.long()[:, first], obs.long()[:, second]]
        inputs = torch.zeros(obs.shape[0], self.width + 1, device=obs.device)
        return inputs.scatter_(1, torch.where(offsets < 0, self.width, start + offsets), 1.0)[:, :-1]

    def find(self, obs: torch.Tensor) -> tuple[np.ndarray, np.ndarray]:
        """List the inputs that are on, on the CPU.

        Args:
            obs: A batch of observations.

        Returns:
            A row for each observation that begins with the indices of those inputs, and how many there are.
        """
        entries, counts = np.ascontiguousarray(obs.numpy(), np.int64), self.counts.numpy()
        found = np.empty((len(obs), len(self.features)), np.uint32), np.empty(len(obs), np.uint32)
        fits = entries.shape[1:] == counts.shape and not obs.is_floating_point()
        if not (fits and _find(entries, counts, self.features.numpy(), self.offsets.numpy(), *found)):
            raise ValueError(
                f'these are not "cells" observations of {len(counts)} entries within their space'
            )
        return found


class SparseLinear(nn.Linear):
    """A linear layer that takes observations, and has the weights and results of one on their inputs.

    On the CPU it is several times as fast. On a GPU, or when torch traces or compiles it, it is that layer.

    Args:
        inputs: How observations become inputs.
        out_features: The number of outputs.
    """

    def __init__(self, inputs: OneHotInputs, out_features: int) -> None:
        super().__init__(inputs.width, out_features)
        self.inputs = inputs

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        is_recorded = torch.jit.is_tracing() or torch.compiler.is_compiling()  # pyright: ignore
        if is_recorded or not input.is_cpu or self.weight.dtype != torch.float32:
            return super().forward(self.inputs(input).to(self.weight.dtype))
        return _SumOfRows.apply(self.weight, self.bias, *self.inputs.find(input))  # pyright: ignore


class _SumOfRows(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, weight: Any, bias: Any, active: np.ndarray, counts: np.ndarray) -> torch.Tensor:
        context.found, context.width = (active, counts), weight.shape[1]
        outputs, rows = weight.new_empty(len(active), len(weight)), weight.detach().T.contiguous()
        _sum_by_sample(active, counts, rows.numpy(), bias.detach().contiguous().numpy(), outputs.numpy())
        return outputs

    @staticmethod
    @once_differentiable
    def backward(context: Any, grads: torch.Tensor) -> Any:  # pyright: ignore
        totals = grads.new_zeros(context.width, grads.shape[1])
        waiting = np.empty((len(totals), _AT_ONCE), np.uint32), np.zeros(len(totals), np.uint32)
        _sum_by_input(*context.found, grads.contiguous().numpy(), *waiting, totals.numpy())
        return totals.T, grads.sum(0), None, None


@from_python
@rule
def _find(
    obs: np.ndarray,
    value_counts: np.ndarray,
    features: np.ndarray,
    offsets: np.ndarray,
    active: np.ndarray,
    counts: np.ndarray,
) -> bool:
    """Return False if an entry is out of range, since compiled code checks no index."""
    for sample in range(len(obs)):
        entries, found, count, in_range = obs[sample], active[sample], np.uint64(0), True
        for entry in range(np.uint64(len(entries))):
            in_range &= np.uint64(entries[entry]) < np.uint64(value_counts[entry])
        if not in_range:
            return False
        for feature in features:
            first, second = entries[np.uint32(feature[0])], entries[np.uint32(feature[1])]
            offset = offsets[np.uint32(feature[2]), np.uint32(first), np.uint32(second)]
            found[count] = feature[3] + offset
            count += np.uint64(offset >= 0)
        counts[sample] = count
    return True


@rule
def _add_rows(total: np.ndarray, rows: np.ndarray, picks: np.ndarray) -> None:
    """Add the picked rows to the total. Taking eight in one pass saves most of its loads and stores."""
    whole = len(picks) - len(picks) % _AT_ONCE
    for at in range(0, whole, _AT_ONCE):
        own = picks[at:]
        a, b, c, d = rows[own[0]], rows[own[1]], rows[own[2]], rows[own[3]]
        e, f, g, h = rows[own[4]], rows[own[5]], rows[own[6]], rows[own[7]]
        for i in range(np.uint64(len(total))):
            total[i] += ((a[i] + b[i]) + (c[i] + d[i])) + ((e[i] + f[i]) + (g[i] + h[i]))
    for pick in picks[whole:]:
        for i in range(np.uint64(len(total))):
            total[i] += rows[pick, i]


@from_python
@rule
def _sum_by_sample(
    active: np.ndarray, counts: np.ndarray, rows: np.ndarray, bias: np.ndarray, outputs: np.ndarray
) -> None:
    for sample in range(len(active)):
        for i in range(np.uint64(len(bias))):
            outputs[sample, i] = bias[i]
        _add_rows(outputs[sample], rows, active[sample, : counts[sample]])


@from_python
@rule
def _sum_by_input(
    active: np.ndarray,
    counts: np.ndarray,
    grads: np.ndarray,
    waiting: np.ndarray,
    filled: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Add an input's samples as soon as there are eight, while their gradients are still in the cache."""
    for sample in range(len(active)):
        for row in active[sample, : counts[sample]]:
            waiting[row, filled[row]] = sample
            filled[row] += 1
            if filled[row] == _AT_ONCE:
                _add_rows(totals[row], grads, waiting[row, :_AT_ONCE])
                filled[row] = 0
    for row in range(len(totals)):
        _add_rows(totals[row], grads, waiting[row, : filled[row]])
