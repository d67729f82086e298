"""Writes a Minari dataset, with its episodes in a process of its own. This needs the `data` extra.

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

from gymnasium.envs.registration import EnvSpec

from ..envs.system.extras import needs_extra
from ..envs.system.files import part_folder
from ..envs.system.processes import Child, Parent

with needs_extra("data", "collect"):
    import h5py  # noqa: F401  (Minari would ask for it only once it writes.)
    import minari
    from minari import load_dataset as load_dataset
    from minari.data_collector import EpisodeBuffer
    from minari.dataset.minari_dataset import parse_dataset_id
    from minari.dataset.minari_storage import MinariStorage
    from minari.namespace import create_namespace, list_local_namespaces
    from minari.storage import get_dataset_path

WriteEpisode = Callable[[dict[str, Any]], None]


def new_path(dataset_id: str) -> Path:
    """Return where Minari would keep a dataset, and refuse an id that is malformed or taken."""
    try:
        parse_dataset_id(dataset_id)
    except (ValueError, TypeError):  # It has no version.
        raise ValueError(f"a dataset is named as in mine/2048/expert-v0, not {dataset_id!r}") from None
    if (path := get_dataset_path(dataset_id)).exists():
        raise FileExistsError(f"{path} exists: choose another version, or run `minari delete {dataset_id}`")
    return path


@contextmanager
def new_dataset(dataset_id: str, spec: EnvSpec | None, metadata: dict[str, Any]) -> Iterator[WriteEpisode]:
    """Write a dataset in a hidden folder, and move it into place once the `with` block has ended.

    Args:
        dataset_id: The dataset's id in Minari.
        spec: The spec that makes the env again.
        metadata: What Minari stores about the dataset, besides its id and Minari's version.

    Returns:
        A context that gives a function, which writes one episode from the fields of an `EpisodeBuffer`.
    """
    path = new_path(dataset_id)
    with part_folder(get_dataset_path()) as folder:
        (partial := folder / "dataset").mkdir()
        storage = MinariStorage.new(partial / "data", env_spec=spec, jpeg_encoding=False)
        storage.update_metadata(metadata | {"dataset_id": dataset_id, "minari_version": minari.__version__})
        with _episode_writer(storage.data_path, path) as write:
            yield write
        if (namespace := parse_dataset_id(dataset_id)[0]) and namespace not in list_local_namespaces():
            create_namespace(namespace)
        partial.rename(path)


@contextmanager
def _episode_writer(storage: Path, dataset: Path) -> Iterator[WriteEpisode]:
    writer = Child(_write_episodes)
    try:
        writer.send(str(storage))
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
    # Data is written as h5py's objects are collected, where an error would be ignored and leave a hole.
    sys.unraisablehook = lambda ignored: _give_up(ignored.exc_value)
    storage = MinariStorage.read(parent.receive())
    episodes = (EpisodeBuffer(**fields) for fields in iter(parent.receive, None))
    storage.update_episodes(episodes)
    parent.send(True)
