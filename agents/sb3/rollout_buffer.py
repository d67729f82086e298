"""MaskablePPO's rollout buffer, with fewer copies of the observations."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples

_ADDED = ("observations", "actions", "rewards", "episode_starts", "values", "log_probs", "action_masks")
_SAMPLED = ("observations", "actions", "values", "log_probs", "advantages", "returns", "action_masks")
# From this many bytes a row, as in a picture, torch's threads copy faster than numpy does.
_LONG_ROW = 2048


def _take(column: np.ndarray, rows: np.ndarray) -> torch.Tensor:
    if column.strides[0] < _LONG_ROW:
        return torch.from_numpy(column.take(rows, 0))
    return torch.from_numpy(column).index_select(0, torch.from_numpy(rows))


class LeanRolloutBuffer(MaskableRolloutBuffer):
    """Gives the same minibatches as its base class. Its arrays always have the shape (steps, envs, ...)."""

    def reset(self) -> None:
        # A rollout overwrites every entry, and new arrays would each have to be paged in.
        self.pos, self.full = 0, False

    def add(
        self,
        obs: Any,
        action: Any,
        reward: Any,
        episode_start: Any,
        value: Any,
        log_prob: Any,
        action_masks: Any = None,
    ) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        masks = np.ones(self.action_masks.shape[1:]) if action_masks is None else action_masks
        rows = (
            obs,
            action,
            reward,
            episode_start,
            value.numpy(force=True),
            log_prob.numpy(force=True),
            masks,
        )
        for name, row in zip(_ADDED, rows, strict=True):
            column = getattr(self, name)
            column[self.pos] = row.reshape(column.shape[1:])
        self.pos += 1
        self.full = self.pos == self.buffer_size

    def get(self, batch_size: int | None = None) -> Iterator[MaskableRolloutBufferSamples]:  # pyright: ignore
        count = self.buffer_size * self.n_envs
        envs, steps = np.divmod(np.random.permutation(count), self.buffer_size)  # noqa: NPY002
        columns = [getattr(self, name) for name in _SAMPLED]
        columns = [column.reshape(count, *column.shape[2:]) for column in columns]
        for rows in np.split(
            steps * self.n_envs + envs, range(batch_size or count, count, batch_size or count)
        ):
            yield MaskableRolloutBufferSamples(*(_take(column, rows).to(self.device) for column in columns))
