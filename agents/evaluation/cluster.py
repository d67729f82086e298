"""Spreads an evaluation's episodes over a Ray cluster. This needs the `ray` extra."""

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
from ..actor import Pair, by_seat
from ..agent import Agent
from ..custom import CustomAgent
from ..search.searcher import Searcher
from .episodes import Episodes, OnProgress, Play, Schedule, in_parts

# Episodes vary in length, so several parts for each core keep them all busy to the end.
_PARTS_PER_CORE = 4
_KNOCK_SECONDS = 10


def _play_part(play: Play, agents: Agent | Pair, seeds: range) -> Episodes:
    Searcher.threads = 1  # A task has one core.
    return play(agents, seeds)


def _knock(address: str) -> None:
    """Check that something listens at the address. Ray would go on trying a wrong one for minutes."""
    place = urlsplit(address if "://" in address else f"//{address}")
    if not (place.hostname and place.port):
        raise ValueError(f"--ray needs a cluster's address, such as auto or 127.0.0.1:6379, not {address!r}")
    try:
        socket.create_connection((place.hostname, place.port), _KNOCK_SECONDS).close()
    except OSError as error:
        raise ConnectionError(f"no Ray cluster answers at {address}: {error}") from error


@contextmanager
def _sending_own_code(pickler: Any, agents: Agent | Pair) -> Iterator[None]:
    """Send the module of a user's agent to the workers with the agent, unless it is an installed module."""
    policies = [each.policy for each in by_seat(agents) if isinstance(each, CustomAgent)]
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
def cluster(address: str) -> Iterator[Schedule]:
    """Connect to a cluster. An agent travels there with its weights, so the workers need only swipegym."""
    with needs_extra("ray", "--ray"):
        ray: Any = import_module("ray")
    if address != "auto":
        _knock(address)

    def schedule(
        play: Play, agents: Agent | Pair, seeds: range, batch_size: int, on_progress: OnProgress
    ) -> Iterator[Episodes]:
        # An agent with a batch size of its own gets the same batches here as on one machine.
        if all(agent.batch_size == Agent.batch_size for agent in by_seat(agents)):
            cores = max(int(ray.cluster_resources().get("CPU", 0)), 1)
            batch_size = min(-(-len(seeds) // (_PARTS_PER_CORE * cores)), batch_size)
        with _sending_own_code(import_module("ray.cloudpickle"), agents):
            sent, task = (ray.put(play), ray.put(agents)), ray.remote(_play_part)
        tasks = waiting = [task.remote(*sent, part) for part in in_parts(seeds, batch_size)]
        while waiting:
            done, waiting = ray.wait(waiting)
            finals = ray.get(done[0]).finals
            on_progress(len(finals), int(finals["steps"].sum()))
        return map(ray.get, tasks)

    try:
        ray.init(address, logging_level="ERROR", log_to_driver=False)
        yield schedule
    except ray.exceptions.AuthenticationError as error:
        raise PermissionError(f"the Ray cluster at {address} needs its token: {error}") from error
    except ray.exceptions.RayError as error:
        cause = str(error).strip().splitlines()[-1]
        raise ChildProcessError(
            f"the Ray cluster failed, and each node needs swipegym and the agent's libraries: {cause}"
        ) from error
    finally:
        ray.shutdown()
