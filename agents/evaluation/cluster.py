"""Spreads an evaluation's games over a Ray cluster. This needs the `ray` extra."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from ...envs.system.extras import needs_extra
from ..agent import Agent
from ..search.expectimax import Searcher
from .games import OnFinished, Play, in_parts, play_out

# Games vary in length, so several parts for each core keep them all busy to the end.
_PARTS_PER_CORE = 4
_KNOCK_SECONDS = 10


def _play_part(agent: Agent, seeds: range, max_steps: int | None) -> np.ndarray:
    Searcher.threads = 1  # A task has one core.
    return play_out(agent, seeds, max_steps, lambda count: None)


def _knock(address: str) -> None:
    """Ray itself would go on trying a wrong address for minutes."""
    place = urlsplit(address if "://" in address else f"//{address}")
    if not (place.hostname and place.port):
        raise ValueError(f"--ray needs a cluster's address, such as auto or 127.0.0.1:6379, not {address!r}")
    try:
        socket.create_connection((place.hostname, place.port), _KNOCK_SECONDS).close()
    except OSError as error:
        raise ConnectionError(f"no Ray cluster answers at {address}: {error}") from error


@contextmanager
def cluster(address: str) -> Iterator[Play]:
    """Gives a `play` for `evaluate`. The agent travels with its weights, so workers need only swipegym."""
    with needs_extra("ray", "--ray"):
        ray: Any = import_module("ray")
    if address != "auto":
        _knock(address)

    def play(agent: Agent, seeds: range, max_steps: int | None, on_finished: OnFinished) -> np.ndarray:
        cores = max(int(ray.cluster_resources().get("CPU", 0)), 1)
        parts = in_parts(agent, seeds, -(-len(seeds) // (_PARTS_PER_CORE * cores)))
        sent, task = ray.put(agent), ray.remote(_play_part)
        tasks = waiting = [task.remote(sent, part, max_steps) for part in parts]
        while waiting:
            done, waiting = ray.wait(waiting)
            on_finished(len(ray.get(done[0])))
        return np.concatenate(ray.get(tasks), dtype=agent.game.state_type)

    try:
        ray.init(address, logging_level="ERROR", log_to_driver=False)
        yield play
    except ray.exceptions.AuthenticationError as error:
        raise PermissionError(f"the Ray cluster at {address} needs its token: {error}") from error
    except ray.exceptions.RayError as error:
        cause = str(error).strip().splitlines()[-1]
        raise ChildProcessError(
            f"the Ray cluster failed, and each node needs this swipegym: {cause}"
        ) from error
    finally:
        ray.shutdown()
