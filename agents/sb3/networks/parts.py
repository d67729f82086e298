"""Splits a compiled loop into parts, which run on torch's own threads."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from ....envs.compiling import from_python, rule
from ....envs.compiling.engine import Engine
from ....envs.compiling.openmp import ONE_THREAD, run_parts, runtime_of

# Torch on Windows has another kind of OpenMP, so there the loops use one thread.
_RUNTIME = runtime_of(torch._C.__file__)
_FEWEST_SAMPLES = 64
# Each part adds up gradients of its own, so more parts cost more memory and more adding.
MOST_PARTS = 8


def parts_for(samples: int) -> int:
    """Return how many parts to split a batch into."""
    return max(1, min(torch.get_num_threads(), samples // _FEWEST_SAMPLES, MOST_PARTS))


@rule
def share_of(count: int, part: int, parts: int) -> range:
    """Return one part's share of `range(count)`."""
    return range(np.uint64(part * count // parts), np.uint64((part + 1) * count // parts))


@rule
def _launch(rules: Any, runtime: Any, threads: int, parts: int, arguments: tuple[Any, ...]) -> int:
    return run_parts(rules.span, runtime, threads, parts, arguments)


@rule
def _launch_with_rules(rules: Any, runtime: Any, threads: int, parts: int, arguments: tuple[Any, ...]) -> int:
    return run_parts(rules.span, runtime, threads, parts, (rules, *arguments))


def in_parts(span: Callable[..., None], engine: Engine | None = None) -> Callable[..., None]:
    """Wrap the rule `span(part, parts, *arguments)` as a function of `(parts, *arguments)`.

    As with `from_python`, the arguments must always have the types of the first call. With a game's
    `engine`, the rule gets that game's rules before them.
    """
    launch = engine.bind(_launch_with_rules, span=span) if engine else from_python(_launch, {"span": span})

    def call(parts: int, *arguments: Any) -> None:
        # A team of another size than torch's would make OpenMP end threads, and start them again.
        if launch(_RUNTIME if parts > 1 else ONE_THREAD, torch.get_num_threads(), parts, arguments):
            raise IndexError(f"{span.__name__} went out of bounds")

    return call


def as_array(tensor: torch.Tensor) -> np.ndarray:
    """Return a tensor's numbers as a contiguous array of `float32`, with no copy if they are that already."""
    return np.ascontiguousarray(tensor.numpy(force=True), np.float32)
