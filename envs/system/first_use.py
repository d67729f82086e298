"""Caches a slow result in a folder, so that only one process computes it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock
from rich.progress import Progress

from .files import is_part_file
from .progress import progress_bar

Made = TypeVar("Made")


def made_once(folder: Path, read: Callable[[], Made | None], make: Callable[[Progress], Any]) -> Made:
    """Return the result of `read`, calling `make` under a file lock first if `read` returns None.

    `read` must return None for a missing or damaged result. The system frees the lock of a process that dies.
    """
    if (made := read()) is not None:
        return made
    folder.mkdir(parents=True, exist_ok=True)
    with progress_bar() as bar:
        waiting = bar.add_task("waiting for another process that is solving it", total=None, note="")
        with FileLock(folder / ".lock"):
            bar.remove_task(waiting)
            if (made := read()) is not None:
                return made
            for path in filter(is_part_file, [*folder.iterdir()]):
                path.unlink()
            make(bar)
    if (made := read()) is None:
        raise OSError(f"the files that were just written in {folder} cannot be read back")
    return made
