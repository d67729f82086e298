"""Writes a Minari dataset's episodes in a process of its own.

HDF5 crashes on a full disk, and h5py's finalizers swallow Ctrl-C, so neither may run in the user's process.
"""

import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from ..envs.system.processes import Child, Parent


@contextmanager
def episode_writer(storage: Path, dataset: Path) -> Iterator[Callable[[Any], None]]:
    """Gives a function that takes an `EpisodeBuffer`. On leaving, every episode has been written.

    Args:
        storage: The folder of a new `MinariStorage`.
        dataset: Where the dataset is to be, for an error to name.
    """
    writer = Child(_write_episodes, str(storage))
    try:
        yield writer.send
        writer.send(None)
        writer.receive()
    except ChildProcessError as error:
        if writer.process.poll() is None:  # The error is from a process of the agent's own.
            raise
        if number := re.search(r"errno[ =]+(\d+)", str(error), re.IGNORECASE):
            raise OSError(int(number[1]), os.strerror(int(number[1])), str(dataset)) from None
        raise OSError(f"{dataset} could not be written: {str(error).splitlines()[-1]}") from error
    finally:
        writer.stop()


def _give_up(error: BaseException | None) -> NoReturn:
    """At once, since HDF5 crashes as it closes a file that it has failed to write."""
    traceback.print_exception(error)
    os._exit(1)


def _write_episodes(parent: Parent) -> None:
    from minari.dataset.minari_storage import MinariStorage

    # Data is written as h5py's objects are collected, where an error would be ignored and leave a hole.
    sys.unraisablehook = lambda ignored: _give_up(ignored.exc_value)
    episodes: Any = iter(parent.receive, None)
    MinariStorage.read(sys.argv[1]).update_episodes(episodes)
    parent.send(True)
