"""Compiles one generic kernel for one game's rules, and keeps numba's disk cache truthful.

Left alone, the cache misses edits to helpers in other files, never hits for a closure over compiled
functions, and can mix up two variants of a function that are saved at the same moment. So each variant gets
a name, and with it a cache file, from a fingerprint of all the code and constants that it reaches.
"""

import contextlib
import hashlib
import inspect
from collections.abc import Callable, Iterator, Mapping
from enum import EnumType
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

_CONSTANT_TYPES = (bool, int, float, str, bytes, np.generic, np.dtype, type(None))
# Without numba's runtime there is no reference counting, which would cost more than the rules do.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def rule(function: Callable[..., Any]) -> Callable[..., Any]:
    """Mark a function as part of a game's compiled rules. It is inlined, and may not allocate arrays."""
    return numba.njit(forceinline=True, **_OPTIONS)(function)


def shared_rule(function: Callable[..., Any]) -> Callable[..., Any]:
    """A `rule` that stays a plain function when Python calls it."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def _is_editable(module: str) -> bool:
    return module.partition(".")[0] not in ("numba", "llvmlite", "numpy")


def _describe(value: Any, seen: set[int]) -> Iterator[bytes]:
    """Everything about a value that numba freezes into compiled code."""
    if isinstance(value, _CONSTANT_TYPES):
        yield repr(value).encode()
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}".encode() + value.tobytes()
    elif isinstance(value, tuple):
        for item in value:
            yield from _describe(item, seen)
    elif isinstance(value, CodeType):
        yield value.co_code + repr(value.co_names).encode()
        yield from _describe(value.co_consts, seen)
    elif isinstance(function := inspect.unwrap(value), FunctionType):
        yield function.__qualname__.encode()
        if id(function) not in seen and _is_editable(function.__module__):
            seen.add(id(function))
            enclosed = tuple(cell.cell_contents for cell in function.__closure__ or ())
            reached = _reached(_names(function.__code__), function.__globals__, set())
            yield from _describe((function.__code__, function.__defaults__, *enclosed, *reached), seen)
    elif isinstance(value, EnumType):
        yield repr(list(value)).encode()
    elif isinstance(value, type):
        yield value.__qualname__.encode()


def _names(code: CodeType) -> list[str]:
    inner = [name for const in code.co_consts if isinstance(const, CodeType) for name in _names(const)]
    return [*code.co_names, *inner]


def _reached(names: list[str], scope: Mapping[str, Any], visited: set[str]) -> Iterator[Any]:
    """The values of `names` in a scope, and in the modules that they name, as in `sliding.slide`."""
    for value in (scope[name] for name in names if name in scope):
        if not isinstance(value, ModuleType):
            yield value
        elif value.__name__ not in visited and _is_editable(value.__name__):
            visited.add(value.__name__)
            yield from _reached(names, vars(value), visited)


class _Bindings(ModuleType):
    """Numba reads a module's attributes at compile time, and keys its cache on a closure's pickle."""

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (self.__name__,)


def compile_kernel(
    kernel: Callable[..., Any], bindings: Mapping[str, Any] | None, arguments: tuple[Any, ...]
) -> Callable[..., Any]:
    """Compile `kernel(rules, *arguments)`, where `rules` has `bindings` as its attributes, or
    `kernel(*arguments)` where there are none.

    The result takes the arguments alone. It skips numba's dispatch, which costs more than a move does, so
    it must be given exactly the types that it was compiled for.
    """
    signature = tuple(map(numba.typeof, arguments))
    attributes = {**(bindings or {}), "kernel": kernel}
    described = b"\0".join(_describe((*attributes.items(), *_OPTIONS.items(), str(signature)), set()))
    rules: Any = _Bindings(f"{kernel.__name__}_{hashlib.sha256(described).hexdigest()[:20]}")
    vars(rules).update(attributes)

    def with_rules(*arguments: Any) -> Any:
        return rules.kernel(rules, *arguments)

    def alone(*arguments: Any) -> Any:
        return rules.kernel(*arguments)

    bound = alone if bindings is None else with_rules
    bound.__qualname__ = rules.__name__
    compiled: Any = numba.njit(nogil=True, **_OPTIONS)(bound)
    with contextlib.suppress(RuntimeError):  # No folder is writable, so every process compiles.
        compiled.enable_caching()
    entry_point = compiled.compile((numba.types.StarArgTuple.from_types(signature),))
    return lambda *arguments: entry_point(arguments)


def from_python(
    function: Callable[..., Any], bindings: Mapping[str, Any] | None = None
) -> Callable[..., Any]:
    """A rule for Python to call, through the disk cache, always with the types of its first call."""
    compiled = None

    def call(*arguments: Any) -> Any:
        nonlocal compiled
        compiled = compiled or compile_kernel(function, bindings, arguments)
        return compiled(*arguments)

    return call
