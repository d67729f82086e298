"""Spreads an evaluation's games over a Ray cluster. This needs the `ray` extra."""

import socket
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ...envs.system.extras import needs_extra
from ..agent import Agent
from ..outside import OutsideAgent
from ..search.searcher import Searcher
from .games import Games, OnProgress, Play, in_parts, play_out

# Games vary in length, so several parts for each core keep them all busy to the end.
_PARTS_PER_CORE = 4
_KNOCK_SECONDS = 10


def _play_part(agent: Agent, seeds: range, max_steps: int | None, keep_moves: bool) -> Games:
    Searcher.threads = 1  # A task has one core.
    return play_out(agent, seeds, max_steps, keep_moves=keep_moves)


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
def _sending_own_code(pickler: Any, agent: Agent) -> Iterator[None]:
    """The module of a user's agent travels with it, unless it is an installed one."""
    policies = [each.policy for each in getattr(agent, "agents", [agent]) if isinstance(each, OutsideAgent)]
    modules = {sys.modules.get(getattr(policy, "__module__", "")) for policy in policies}
    files = {module: getattr(module, "__file__", None) for module in modules}
    own = [module for module, file in files.items() if file and not _is_installed(Path(file))]
    for module in own:
        pickler.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in own:
            pickler.unregister_pickle_by_value(module)


def _is_installed(file: Path) -> bool:
    return any(file.is_relative_to(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib"))


@contextmanager
def cluster(address: str, most: int) -> Iterator[Play]:
    """Gives a `play` for `evaluate`. The agent travels with its weights, so workers need only swipegym."""
    with needs_extra("ray", "--ray"):
        ray: Any = import_module("ray")
    if address != "auto":
        _knock(address)

    def play(
        agent: Agent, seeds: range, max_steps: int | None, on_progress: OnProgress, keep_moves: bool
    ) -> Iterator[Games]:
        cores = max(int(ray.cluster_resources().get("CPU", 0)), 1)
        parts = in_parts(agent, seeds, min(-(-len(seeds) // (_PARTS_PER_CORE * cores)), most))
        with _sending_own_code(import_module("ray.cloudpickle"), agent):
            sent, task = ray.put(agent), ray.remote(_play_part)
        tasks = waiting = [task.remote(sent, part, max_steps, keep_moves) for part in parts]
        while waiting:
            done, waiting = ray.wait(waiting)
            finals = ray.get(done[0]).finals
            on_progress(len(finals), int(finals["steps"].sum()))
        return map(ray.get, tasks)

    try:
        ray.init(address, logging_level="ERROR", log_to_driver=False)
        yield play
    except ray.exceptions.AuthenticationError as error:
        raise PermissionError(f"the Ray cluster at {address} needs its token: {error}") from error
    except ray.exceptions.RayError as error:
        cause = str(error).strip().splitlines()[-1]
        raise ChildProcessError(
            f"the Ray cluster failed, and each node needs swipegym and the agent's libraries: {cause}"
        ) from error
    finally:
        ray.shutdown()
