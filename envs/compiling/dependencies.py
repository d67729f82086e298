"""Tracks the code and data that rules in plain Python depend on, so that any change can be noticed.

Compiled code freezes the values that it uses, so one fingerprint describes it for good. Python looks up each
name as it runs, and also uses classes, objects and containers that change in place.
"""

import dis
import hashlib
import site
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from enum import Enum, EnumType
from functools import partial
from operator import call
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType, NoneType
from typing import Any

import numpy as np

from .fingerprint import fingerprint, plain_repr

_CONSTANTS = frozenset(
    {NoneType, bool, int, float, complex, str, bytes, range, BuiltinFunctionType, np.ufunc}
)
# Python calls these without their names being in the code.
_IMPLICIT_METHODS = ("__call__", "__getattr__", "__getitem__", "__iter__", "__enter__", "__exit__")


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for const in code.co_consts:
        if isinstance(const, CodeType):
            yield from _instructions(const)


def _package(module: str) -> str:
    return module.partition(".")[0]


class Dependencies:
    """The current code and data that some rules use. In an installed library, only names are tracked.

    Args:
        rules: The rules' functions, by name.
        game_class: The game's class. Its package, and those of its bases, never count as libraries.
    """

    def __init__(self, rules: Mapping[str, Any], game_class: type) -> None:
        self._own_packages = {_package(base.__module__) for base in game_class.__mro__[:-1]}
        self._library_folders = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.USER_SITE or "?")
        self._probes: list[Callable[[], Any]] = []
        self._readings: list[Any] = []
        self._visited: dict[int, Any] = {}
        self._attributes = set(_IMPLICIT_METHODS)
        self._namespaces: dict[int, tuple[str, Mapping[str, Any]]] = {}
        self._followed: set[tuple[int, str]] = set()
        self.digests: dict[str, str] = {}
        """For each name that the rules reach, a digest of its value that is the same in any process."""
        for name, rule in rules.items():
            self._note(f"the rule {name}", rule)
        # An attribute that the code names may belong to any module, class or object that the code uses.
        while pending := [
            (label, namespace, name)
            for label, namespace in self._namespaces.values()
            for name in sorted(self._attributes & namespace.keys())
            if (id(namespace), name) not in self._followed
        ]:
            for each in pending:
                self._follow(*each)

    def untouched(self) -> bool:
        """Return whether nothing has changed. This is far quicker than computing the digests again."""
        try:
            return [*map(call, self._probes)] == self._readings
        except (ValueError, RuntimeError):  # An array was replaced, and compares element by element.
            return False

    def first_difference(self, digests: Mapping[str, str]) -> str | None:
        """Return the first name whose digest differs from that in `digests`, or None."""
        changed = (name for name, digest in self.digests.items() if digests.get(name, digest) != digest)
        return next(changed, None) or min(self.digests.keys() ^ digests.keys(), default=None)

    def _is_library(self, module: str) -> bool:
        if _package(module) in self._own_packages or module == "__main__":
            return False
        path = getattr(sys.modules.get(module), "__file__", None) or ""
        return _package(module) in sys.stdlib_module_names or path.startswith(self._library_folders)

    def _watch(self, probe: Callable[..., Any], *arguments: Any) -> Any:
        self._readings.append(reading := probe(*arguments))
        self._probes.append(partial(probe, *arguments))
        return reading

    def _note(self, label: str, value: Any) -> None:
        text = self._describe(value) + self.digests.get(label, "")  # Objects of one class share their labels.
        self.digests[label] = hashlib.sha256(text.encode(errors="replace")).hexdigest()

    def _follow(self, label: str, namespace: Mapping[str, Any], name: str) -> None:
        if (id(namespace), name) not in self._followed:
            self._followed.add((id(namespace), name))
            self._note(f"{label}.{name}", self._watch(namespace.get, name))

    def _add_namespace(self, owner: Any, label: str) -> Mapping[str, Any]:
        if id(owner) not in self._namespaces:
            self._namespaces[id(owner)] = label, vars(owner)
            self._watch(len, vars(owner))
        return self._namespaces[id(owner)][1]

    def _add_bases(self, kind: type) -> list[tuple[str, Mapping[str, Any]]]:
        bases = {f"{base.__module__}.{base.__qualname__}": base for base in kind.__mro__}
        return [
            (label, self._add_namespace(base, label))
            for label, base in bases.items()
            if not self._is_library(base.__module__)
        ]

    def _describe_all(self, values: Iterable[Any]) -> str:
        return f"({', '.join(map(self._describe, values))})"

    def _describe(self, value: Any) -> str:
        kind = type(value)
        if kind in _CONSTANTS or isinstance(value, Enum | np.number | np.dtype):
            return plain_repr(value)
        if isinstance(value, tuple):
            self._add_bases(kind)
            return self._describe_all(value)
        if issubclass(kind, ModuleType):
            if not self._is_library(value.__name__):
                self._add_namespace(value, value.__name__)
            return value.__name__
        name = getattr(value, "__qualname__", "") if callable(value) else ""
        if id(value) in self._visited:
            return f"{kind.__name__} {name} again"
        self._visited[id(value)] = value
        return f"{kind.__name__} {name} {self._describe_contents(value)}"

    def _describe_contents(self, value: Any) -> str:
        if isinstance(value, FunctionType):
            return self._describe_function(value)
        if isinstance(value, EnumType):
            return repr([*value])
        if isinstance(value, type):  # A library may call any method of the objects that the rules make.
            for label, namespace in self._add_bases(value):
                for name in [name for name, each in namespace.items() if isinstance(each, FunctionType)]:
                    self._follow(label, namespace, name)
            return value.__module__
        if isinstance(value, np.ndarray | np.void):
            self._watch(value.tobytes)
            return self._describe_all(value.flat) if value.dtype.kind == "O" else fingerprint(value, False)
        if isinstance(value, list | dict):
            contents = self._watch(value.copy)
            return self._describe_all(contents.items() if isinstance(contents, dict) else contents)
        if isinstance(value, set | frozenset):
            return repr(sorted(map(self._describe, self._watch(value.copy))))
        if isinstance(value, partial):
            return self._describe_all((value.func, value.args, value.keywords))
        if isinstance(value, MethodType):
            return self._describe_all((value.__func__, value.__self__))
        if isinstance(value, property):
            return self._describe_all((value.fget, value.fset))
        if isinstance(value, classmethod) or (callable(value) and hasattr(value, "__wrapped__")):
            return self._describe(value.__wrapped__)  # pyright: ignore[reportFunctionMemberAccess]
        if self._add_bases(type(value)) and hasattr(value, "__dict__"):
            self._add_namespace(value, type(value).__qualname__)
            return ""
        self._watch(repr, value)
        return plain_repr(value)

    def _describe_function(self, function: FunctionType) -> str:
        if compiles := vars(function).get("compiles"):  # `from_python` made this function.
            return self._describe_all((*compiles, vars(function)["is_stale"]()))
        scope = function.__globals__
        if self._is_library(module := scope.get("__name__", "")):
            return module + self._describe(vars(function).get("__wrapped__"))
        code, *defaults = (
            self._watch(getattr, function, name) for name in ("__code__", "__defaults__", "__kwdefaults__")
        )
        enclosed = []
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # The variable was never set.
                enclosed.append(self._watch(getattr, cell, "cell_contents"))
        owner = None
        for instruction in _instructions(code):
            operation, name, loaded = instruction.opname, instruction.argval, None
            if operation == "LOAD_GLOBAL":
                self._follow(module, scope, name)
                loaded = scope.get(name)
            elif operation == "IMPORT_NAME":
                self._describe(sys.modules.get(name))
            elif operation in ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "IMPORT_FROM"):
                self._attributes.add(name)
                if issubclass(type(owner), ModuleType):  # As in `np.linalg.norm`, which may be loaded lazily.
                    loaded = getattr(owner, name, None)
                    self._follow(vars(owner)["__name__"], vars(owner), name)
            owner = loaded
        return fingerprint(code, False) + self._describe_all((*defaults, *enclosed))
