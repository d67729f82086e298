"""A digest of all the code and constants that a kernel uses.

Numba's own cache misses edits to helpers in other files, never hits for a closure over compiled functions,
and can mix up two variants of a function that are saved at the same moment. So each variant takes its name,
and with it a cache file, from its fingerprint.
"""

import hashlib
import inspect
import re
from collections.abc import Iterator, Mapping
from enum import EnumType
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np


def fingerprint(value: Any, with_lines: bool) -> str:
    """Digest a value. `with_lines` includes line numbers, for code whose errors quote their lines."""
    return hashlib.sha256(b"\0".join(_describe(value, set(), with_lines))).hexdigest()[:20]


def plain_repr(value: Any) -> str:
    """Return a value's `repr` without memory addresses, which differ between processes."""
    return re.sub(r" at 0x[0-9a-fA-F]+>", ">", repr(value))


def _is_editable(module: str) -> bool:
    return module.partition(".")[0] not in ("numba", "llvmlite", "numpy")


def _describe(value: Any, visited: set[int], with_lines: bool) -> Iterator[bytes]:
    """Yield everything about a value that numba freezes into compiled code."""
    parts: Any = ()
    if isinstance(value, np.ndarray | np.void):
        yield f"{value.dtype}{value.shape}".encode() + value.tobytes()
    elif isinstance(value, tuple):
        yield f"{getattr(value, '_fields', len(value))}".encode()
        parts = value
    elif isinstance(value, frozenset):
        yield repr(sorted(map(repr, value))).encode()
    elif isinstance(value, CodeType):
        yield value.co_code + value.co_exceptiontable + repr((value.co_names, value.co_varnames)).encode()
        parts = (value.co_consts, with_lines and (value.co_filename, tuple(value.co_lines())))
    elif isinstance(value, EnumType):
        yield repr(list(value)).encode()
    elif isinstance(function := inspect.unwrap(value), FunctionType):
        # Cached code imports its functions' modules by name as it loads.
        yield f"{function.__module__}.{function.__qualname__}{getattr(value, 'targetoptions', '')}".encode()
        if id(function) not in visited and _is_editable(function.__module__):
            visited.add(id(function))
            enclosed = (cell.cell_contents for cell in function.__closure__ or ())
            reached = _reached(_names(function.__code__), function.__globals__, set())
            defaults = (function.__defaults__, *(function.__kwdefaults__ or {}).items())
            parts = (function.__code__, defaults, *enclosed, *reached)
    elif not isinstance(value, list | dict | set):  # Numba cannot use these, so their contents never matter.
        yield plain_repr(value).encode()
    for part in parts:
        yield from _describe(part, visited, with_lines)


def _names(code: CodeType) -> list[str]:
    inner = [name for const in code.co_consts if isinstance(const, CodeType) for name in _names(const)]
    return [*code.co_names, *inner]


def _reached(names: list[str], scope: Mapping[str, Any], visited: set[str]) -> Iterator[Any]:
    """Yield the values of `names` in a scope, and in the modules that they name, as in `sliding.slide`."""
    for value in (scope[name] for name in names if name in scope):
        if not isinstance(value, ModuleType):
            yield value
        elif value.__name__ not in visited and _is_editable(value.__name__):
            visited.add(value.__name__)
            yield from _reached(names, vars(value), visited)
