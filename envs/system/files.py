"""Atomic writes, which either finish or leave the old file as it was."""

import itertools
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# Files with this mark in their names get deleted, so no user may be likely to choose it.
_PART_MARK = "swipegym-part"
_PART_NAME = re.compile(rf"\..+\.{_PART_MARK}-[0-9a-f]{{8}}(\.[^.]*)?")


def _part_path(path: Path) -> Path:
    return path.with_name(f".{path.stem}.{_PART_MARK}-{uuid.uuid4().hex[:8]}{path.suffix}")


def is_part_file(path: Path) -> bool:
    """Return whether a path is the temporary file of a write. Only a killed process leaves one behind."""
    return bool(_PART_NAME.fullmatch(path.name)) and not path.is_dir()


def free_path(folder: Path, stem: str, suffix: str) -> Path:
    """Return the first numbered path in a folder that does not exist yet."""
    return next(path for n in itertools.count(1) if not (path := folder / f"{stem}-{n}{suffix}").exists())


def check_new_file(path: Path, force: bool) -> None:
    """Check that a file can be written, before any work is spent on its contents."""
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
    """Yield a temporary path with the same suffix, which replaces `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = _part_path(path)
    try:
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def _owning(folder: Path) -> Iterator[None]:
    """Lock a temporary folder, and remove the folder and lock afterwards. A dead process's lock is freed."""
    from filelock import FileLock

    lock_file = folder.with_name(f"{folder.name}.lock")
    lock = FileLock(lock_file)
    lock.acquire(timeout=0)
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        lock.release()
        lock_file.unlink(missing_ok=True)


@contextmanager
def part_folder(parent: Path) -> Iterator[Path]:
    """Yield a hidden temporary folder in `parent`, after removing those that killed processes left there."""
    for path in [*parent.iterdir()]:
        if _PART_NAME.fullmatch(path.name) and path.is_dir():
            with suppress(OSError), _owning(path):  # It may be in use, or another user's.
                pass
    with _owning(folder := _part_path(parent / "folder")):
        folder.mkdir()  # Lock first, or another process could delete the folder as abandoned.
        yield folder
