"""A first layer for one-hot inputs, which adds up the weights of the few inputs that are on."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import nn

from ....envs.compiling import rule
from .compiled import checked_entries
from .parts import in_parts, share_of
from .rows import run_layers, runs_in_rows

MOST_VALUES = 256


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
        self._counts, self._tables = (
            counts.astype(np.int64),
            [np.array(each, np.int32) for each in (features, offsets)],
        )
        self.features, self.offsets = (
            nn.Buffer(torch.tensor(each), persistent=False) for each in self._tables
        )

    def forward(self, obs: torch.Tensor) -> torch.Tensor:
        first, second, table, start = self.features.long().unbind(1)
        offsets = self.offsets[table, obs.long()[:, first], obs.long()[:, second]]
        inputs = torch.zeros(obs.shape[0], self.width + 1, device=obs.device)
        return inputs.scatter_(1, torch.where(offsets < 0, self.width, start + offsets), 1.0)[:, :-1]

    def find(self, obs: torch.Tensor, parts: int) -> tuple[np.ndarray, np.ndarray]:
        """List the inputs that are on, on the CPU.

        Args:
            obs: A batch of observations.
            parts: How many threads may share the work.

        Returns:
            A row for each observation that begins with the indices of those inputs, and how many there are.
        """
        entries, (features, offsets) = checked_entries(obs, self._counts), self._tables
        found = np.empty((len(entries), len(features)), np.uint32), np.empty(len(entries), np.uint32)
        _find(parts, entries, features, offsets, *found)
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
        if runs_in_rows(input, self.weight):
            return run_layers(input, self.inputs.find, (self.weight, self.bias))
        return super().forward(self.inputs(input).to(self.weight.dtype))


@in_parts
@rule
def _find(
    part: int,
    parts: int,
    obs: np.ndarray,
    features: np.ndarray,
    offsets: np.ndarray,
    active: np.ndarray,
    counts: np.ndarray,
) -> None:
    for sample in share_of(len(obs), part, parts):
        entries, found, count = obs[sample], active[sample], np.uint64(0)
        for feature in features:
            offset = offsets[
                np.uint32(feature[2]), entries[np.uint32(feature[0])], entries[np.uint32(feature[1])]
            ]
            found[count] = feature[3] + offset
            count += np.uint64(offset >= 0)
        counts[sample] = count
