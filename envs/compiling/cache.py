"""Caches compiled kernels on disk, in the folder that numba chooses. Read-only caches are used too."""

import hashlib
import inspect
import pickle
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, config
from numba.core.serialize import dumps

from ..system.files import replacing
from ..system.notices import COMPILING, announce

_DIGEST_BYTES = hashlib.sha256().digest_size
_LATE_SYMBOLS = (b"NRT_", b"_numba_hashsecret")
_config: Any = config


class _LastResort(caching.InTreeCacheLocator):
    """A locator that accepts a read-only folder, which numba's own locators refuse even to read from."""

    def ensure_cache_path(self) -> None:
        pass


class _KernelFormat(caching.CompileResultCacheImpl):
    _locator_classes = [*caching.CompileResultCacheImpl._locator_classes, _LastResort]  # noqa: RUF012


@cache
def _warn_unsaved(folder: Path, cause: str | None) -> None:
    warnings.warn(
        f"swipegym cannot save compiled rules in {folder} ({cause}), so every process compiles them again. "
        "Set NUMBA_CACHE_DIR to a folder that can be written.",
        RuntimeWarning,
        stacklevel=1,
    )


class KernelCache(caching.FunctionCache):
    """A cache with one file for each kernel, and no index, because a kernel's name is its fingerprint.

    Each file has a checksum, because damaged machine code could do anything.
    """

    _impl_class = _KernelFormat

    def _path(self, codegen: Any) -> Path:
        machine = hashlib.sha256(repr((numba.__version__, codegen.magic_tuple())).encode()).hexdigest()[:8]
        return Path(self.cache_path, f"{self._impl.filename_base}.{machine}.nbc")

    def _copies(self, path: Path) -> Iterator[Path]:
        """Yield the file in the chosen folder, then its copies in folders that numba refuses as read-only."""
        yield path
        kinds: list[Any] = [caching.UserProvidedCacheLocator] if _config.CACHE_DIR else []
        for kind in (*kinds, caching.InTreeCacheLocator, caching.UserWideCacheLocator):
            locator = kind(self._py_func, inspect.getfile(self._py_func))
            copy = Path(locator.get_cache_path(), path.name)
            try:
                if copy.exists():
                    locator.ensure_cache_path()
            except OSError:
                yield copy

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        for path in self._copies(self._path(target_context.codegen())):
            content = b""
            with suppress(OSError):
                content = path.read_bytes()
            digest, data = content[:_DIGEST_BYTES], content[_DIGEST_BYTES:]
            if hashlib.sha256(data).digest() == digest:
                # Loading all of numba's library is half of a start, and only these symbols come with it.
                if any(symbol in data for symbol in _LATE_SYMBOLS):
                    target_context.refresh()
                return self._impl.rebuild(target_context, pickle.loads(data))
        return announce(COMPILING)

    def save_overload(self, sig: Any, data: Any) -> None:
        if self._impl.check_cachable(data):
            content, path = dumps(self._impl.reduce(data)), self._path(data.codegen)
            try:
                with replacing(path) as partial:
                    partial.write_bytes(hashlib.sha256(content).digest() + content)
            except OSError as error:
                _warn_unsaved(path.parent, error.strerror)
