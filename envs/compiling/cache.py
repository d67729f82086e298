"""Keeps a compiled kernel on disk, in the folder that numba chooses."""

import hashlib
import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

from ..system.files import replacing
from ..system.notices import COMPILING, announce

_DIGEST_BYTES = hashlib.sha256().digest_size


class KernelCache(FunctionCache):
    """One file with a checksum, since damaged machine code could do anything. It needs no index: a kernel's
    name is its fingerprint."""

    def _path(self, codegen: Any) -> Path:
        machine = hashlib.sha256(repr((numba.__version__, codegen.magic_tuple())).encode()).hexdigest()[:8]
        return Path(self.cache_path, f"{self._impl.filename_base}.{machine}.nbc")

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        try:
            content = self._path(target_context.codegen()).read_bytes()
        except OSError:
            return announce(COMPILING)
        digest, data = content[:_DIGEST_BYTES], content[_DIGEST_BYTES:]
        whole = hashlib.sha256(data).digest() == digest
        return self._impl.rebuild(target_context, pickle.loads(data)) if whole else announce(COMPILING)

    def save_overload(self, sig: Any, data: Any) -> None:
        if self._impl.check_cachable(data):
            content = dumps(self._impl.reduce(data))
            # On a full disk, the next process compiles again.
            with suppress(OSError), replacing(self._path(data.codegen)) as partial:
                partial.write_bytes(hashlib.sha256(content).digest() + content)
