"""Marks functions as rules, and compiles one generic kernel for one game's rules."""

import gc
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache, cached_property, update_wrapper
from types import ModuleType
from typing import Any

import numba
from numba.core import config
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaExperimentalFeatureWarning

from .cache import KernelCache
from .diagnosis import RuleError, bounds_errors_with_lines, explain
from .fingerprint import fingerprint
from .inlining import InlinedCompiler

# Without numba's runtime there is no reference counting, which would cost more than the rules do.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_config: Any = config


def debugging() -> bool:
    """Return whether NUMBA_BOUNDSCHECK asks every rule to check its indices."""
    return bool(_config.BOUNDSCHECK)


class _Rule:
    """A rule. Numba sees a function that has bounds checks only if the kernel that calls it has them."""

    checked = False
    """Whether the kernel that is being compiled has bounds checks. It is set under numba's lock."""
    kernel = ""
    """The name of the kernel that was last compiled."""

    def __init__(self, function: Callable[..., Any], shared: bool) -> None:
        update_wrapper(self, function)
        self._function, self._shared = function, shared
        self._dispatchers: dict[bool, Any] = {}
        self._kernel, self._digest = "", ""

    def _dispatcher(self, checked: bool) -> Any:
        if checked not in self._dispatchers:
            inlined: dict[str, Any] = {
                "pipeline_class": InlinedCompiler,
                "no_cpython_wrapper": True,
                "forceinline": True,
            }
            self._dispatchers[checked] = numba.njit(boundscheck=checked, **inlined, **_OPTIONS)(
                self._function
            )
        return self._dispatchers[checked]

    @property
    def _numba_type_(self) -> Any:
        # Drop code compiled before a constant changed, or it would be cached under the new fingerprint.
        if self._kernel != _Rule.kernel:
            self._kernel, digest = _Rule.kernel, fingerprint(self._function, False)
            if digest != self._digest:
                self._digest, self._dispatchers = digest, {}
                vars(self).pop("_for_python", None)
        return self._dispatcher(_Rule.checked)._numba_type_

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return (self._function if self._shared else self._for_python)(*args, **kwargs)

    @cached_property
    def _for_python(self) -> Any:
        return numba.njit(boundscheck=False, **_OPTIONS)(self._function)

    def __get__(self, instance: object, owner: type | None = None) -> "_Rule":
        """Bind to nothing. With this method, `help` and Sphinx show a rule as a function."""
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _Rule, (self._function, self._shared)


def rule(function: Callable[..., Any]) -> Callable[..., Any]:
    """Mark a function as part of a game's compiled rules. Use it as a decorator.

    Numba compiles the function, and inlines it into its callers. It may call other rules. It may not allocate
    arrays or lists, and its indices are not checked except by `swipegym check` or with NUMBA_BOUNDSCHECK=1.

    Args:
        function: The function to compile.

    Returns:
        The rule, for use in `Rules` or in another rule.
    """
    return _Rule(function, shared=False)


def shared_rule(function: Callable[..., Any]) -> Callable[..., Any]:
    """Mark a function as a `rule` that runs uncompiled when Python calls it.

    Args:
        function: The function, which must give the same results in numba and in Python.

    Returns:
        The rule.
    """
    return _Rule(function, shared=True)


# Kernels with the same rules share a module, so that numba compiles their common helpers once.
_module_named = cache(ModuleType)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Pause the garbage collector, which would take a tenth of the time to compile."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def compile_kernel(
    kernel: Callable[..., Any],
    bindings: Mapping[str, Any] | None,
    arguments: tuple[Any, ...],
    checked: bool = False,
) -> Callable[..., Any]:
    """Compile a rule for Python to call, using the disk cache.

    Args:
        kernel: The rule to compile.
        bindings: The attributes of `rules` in the call `kernel(rules, *arguments)`. With None, the call is
            `kernel(*arguments)`.
        arguments: Example arguments, whose types the kernel is compiled for.
        checked: Whether an index that is out of bounds raises `IndexError`.

    Returns:
        A function of the arguments alone. It skips numba's dispatch, which costs more than a move does, so it
        must be given exactly the types that it was compiled for.
    """
    if _config.DISABLE_JIT:
        raise RuleError(
            "the rules rely on compiled integer arithmetic, so unset NUMBA_DISABLE_JIT. To debug them, set "
            "NUMBA_BOUNDSCHECK=1 and print() from a rule, or run `swipegym check`"
        )
    checked, signature = checked or debugging(), tuple(map(numba.typeof, arguments))
    attributes = dict(bindings or {})

    def digests() -> tuple[str, str]:
        shared = fingerprint((*attributes.items(), *_OPTIONS.items(), checked, _config.BOUNDSCHECK), checked)
        return shared, fingerprint((shared, kernel, str(signature)), checked)

    shared, own = first_digests = digests()
    rules, name = _module_named(f"rules_{shared}"), f"{kernel.__name__}_{own}"
    vars(rules).update(attributes)  # Numba reads a module's attributes as it compiles.
    holder: Any = _module_named(name)
    holder.kernel = kernel

    def with_rules(*arguments: Any) -> Any:
        return holder.kernel(rules, *arguments)

    def alone(*arguments: Any) -> Any:
        return holder.kernel(*arguments)

    bound = alone if bindings is None else with_rules
    bound.__qualname__ = name
    compiled: Any = numba.njit(nogil=True, **_OPTIONS)(bound)
    with suppress(RuntimeError):  # Numba finds no folder for a program without source files.
        compiled._cache = KernelCache(bound)
    with global_compiler_lock, bounds_errors_with_lines(), _collector_paused(), warnings.catch_warnings():
        # Numba may reuse a rule that it compiled for a state with fewer fields, all in the same places.
        warnings.filterwarnings(
            "ignore", ".* has been considered a subtype of", NumbaExperimentalFeatureWarning
        )
        _Rule.checked, _Rule.kernel = checked, name
        try:
            entry_point = compiled.compile((numba.types.StarArgTuple.from_types(signature),))
        except Exception as error:  # A mistake in a rule can raise anything, from anywhere in numba.
            if explained := explain(error, [*attributes.values(), kernel]):
                raise explained from None
            raise
        finally:
            _Rule.checked = False

    def call(*arguments: Any) -> Any:
        return entry_point(arguments)

    vars(call)["is_stale"] = lambda: digests() != first_digests
    return call


def from_python(
    function: Callable[..., Any], bindings: Mapping[str, Any] | None = None
) -> Callable[..., Any]:
    """Wrap a rule for Python to call. It is compiled on its first call, using the disk cache.

    Args:
        function: The rule.
        bindings: As for `compile_kernel`.

    Returns:
        A function that must always get the argument types of its first call. Its attribute `compiles` holds
        the rule and the bindings, and its `is_stale()` says whether they changed after they were compiled.
    """
    compiled: Any = None

    def call(*arguments: Any) -> Any:
        nonlocal compiled
        compiled = compiled or compile_kernel(function, bindings, arguments)
        return compiled(*arguments)

    vars(call).update(compiles=(function, bindings), is_stale=lambda: bool(compiled and compiled.is_stale()))
    return call
