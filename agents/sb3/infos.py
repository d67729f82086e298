"""The `info` of each env of the native VecEnv."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from ...envs.batch import Step

Info = dict[str, Any]


def make_infos(step: Step, more: Mapping[str, np.ndarray], stepped: bool, envs: Any) -> list[Info]:
    """Make the infos of some envs, which are a slice or indices. `more` has further keys' columns."""
    masks, blank = step.masks[envs], {"action_mask": None, "score": 0, "won": False}
    # Copying a dict is quicker than building one.
    infos = [
        *map(dict.copy, repeat(blank | {"TimeLimit.truncated": False} if stepped else blank, len(masks)))
    ]
    for info, mask, score in zip(infos, masks, step.scores[envs].tolist(), strict=True):
        info["action_mask"], info["score"] = mask, score
    for place in step.won[envs].nonzero()[0].tolist():
        infos[place]["won"] = True
    for key, column in more.items():
        for info, value in zip(infos, column[envs].tolist(), strict=True):
            info[key] = value
    return infos


class LazyInfos(Sequence[Info]):
    """A step's infos, each made when it is first read. Making all takes ten times as long as the step."""

    def __init__(self, make: Callable[[slice], list[Info]], masks: np.ndarray) -> None:
        self._make, self._envs = make, range(len(masks))
        self.masks = masks
        """Every info's "action_mask", as one array."""
        self._made: dict[int, Info] = {}

    def __len__(self) -> int:
        return len(self._envs)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [*self][index]
        if (env := self._envs[index]) not in self._made:
            (self._made[env],) = self._make(slice(env, env + 1))
        return self._made[env]

    def __iter__(self) -> Iterator[Info]:
        if len(self._made) < len(self):
            self._made = dict(enumerate(self._make(slice(None)))) | self._made
        return map(self._made.__getitem__, self._envs)
