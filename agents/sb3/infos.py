"""The `info` of each env of the native VecEnv."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ...envs.batch import Step

Info = dict[str, Any]


def make_infos(step: Step, more: Mapping[str, np.ndarray], stepped: bool, envs: Any) -> list[Info]:
    """Make the infos of some envs, which are a slice or indices. `more` has further keys' columns."""
    rows = zip(step.masks[envs], step.scores[envs].tolist(), step.won[envs].tolist(), strict=True)
    if stepped:
        infos = [{"action_mask": m, "score": s, "won": w, "TimeLimit.truncated": False} for m, s, w in rows]
    else:
        infos = [{"action_mask": mask, "score": score, "won": won} for mask, score, won in rows]
    for key, column in more.items():
        for info, value in zip(infos, column[envs].tolist(), strict=True):
            info[key] = value
    return infos


class LazyInfos(Sequence[Info]):
    """A step's infos, each made when it is first read. Making all takes ten times as long as the step."""

    def __init__(self, make: Callable[[slice], list[Info]], num_envs: int) -> None:
        self._make, self._envs = make, range(num_envs)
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
