"""Writes that either finish or leave the old file as it was."""

import itertools
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def is_part_file(path: Path) -> bool:
    """Only a process that was killed outright leaves one behind."""
    return bool(re.fullmatch(r"\..+-[0-9a-f]{8}(\.\w+)?", path.name))


def free_path(folder: Path, stem: str, suffix: str) -> Path:
    return next(path for n in itertools.count(1) if not (path := folder / f"{stem}-{n}{suffix}").exists())


def check_new_file(path: Path, force: bool) -> None:
    """Before any work goes into it."""
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder: name a file")
    if path.exists() and not force:
        raise FileExistsError(f"{path} exists: choose another name, or pass --force to replace it")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise PermissionError(
            f"{path} cannot be written, since {folder} is not a folder that you can write in"
        )


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Write to the path that this gives, which has the same suffix. It then takes `path`'s place."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.stem}-{uuid.uuid4().hex[:8]}{path.suffix}")
    try:
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
