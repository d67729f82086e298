"""Runs the shared kernels on one game's rules, and compiles each when it is first called."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from ..game import Game, Rules
from ..state.records import with_quick_fields
from ..system.signals import uninterrupted
from . import compile_kernel, from_python, kernels
from .intrinsics import copy_bytes
from .kernels import KernelRules

_KERNELS_THAT_MOVE = frozenset(
    {"step", "trace", "act_every_way", "describe_afterstates", "act_only", "finish_moves"}
)


def _copy_in_python(source: Any, target: Any) -> None:
    target[: len(source)] = source


def _step_in_python(
    rules: KernelRules, states: Any, origins: Any, tables: Any, settings: Any, *more: Any
) -> int:
    states, settings = (each.view(with_quick_fields(each.dtype)) for each in (states, settings))
    return _runnable(kernels.step, False)(rules, states, origins, tables, settings, *more)


def atomic(kernel: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a Python kernel whose first argument is the states, so that an error leaves them unchanged.

    Ctrl-C is postponed until the kernel ends. Otherwise it could be lost in a callback from C, or interrupt a
    library in the middle of an update.
    """
    whole = uninterrupted(kernel)

    def call(states: np.ndarray, *arguments: Any) -> Any:
        before = states.tobytes()
        try:
            return whole(states, *arguments)
        except BaseException:
            states[:] = np.frombuffer(before, states.dtype)
            raise

    return call


def _runnable(kernel: Any, compiled: bool) -> Callable[..., Any]:
    return kernel if compiled else kernel.__wrapped__


def _kernel_rules(rules: Rules, continuous: bool, compiled: bool) -> KernelRules:
    own: dict[str, Any] = {
        "start": rules.start,
        "act": rules.act,
        "chance": rules.chance,
        "judge": rules.judge,
        "preview": rules.preview or rules.act,
        "spawns": rules.spawns or _runnable(kernels.spawns_nothing, compiled),
        "progress": rules.progress or _runnable(kernels.no_progress, compiled),
        "show": rules.show or _runnable(kernels.show_board, compiled),
        "continuous": continuous,
        "copy_bytes": copy_bytes if compiled else _copy_in_python,
        "pick_start": kernels.pick_start if compiled else from_python(kernels.pick_start),
    }
    for name in KernelRules._fields - own.keys():
        own[name] = _runnable(getattr(kernels, name), compiled)
    return KernelRules(**own)


# Not an attribute of the function, which `functools.wraps` would hand on to a rule that does more.
_twins: dict[Any, Any] = {}


def with_twin(function: Callable[..., Any], twin: Callable[..., Any]) -> Callable[..., Any]:
    """Mark a rule in plain Python as doing just what a compiled rule does, when it is given no log."""
    _twins[function] = twin
    return function


def _compiled_twin(rules: Rules) -> Rules | None:
    """Return the compiled twins of a game's rules in plain Python, if each has one."""
    used = {name: each for name, each in rules._asdict().items() if each and name != "most_points"}
    twins = {name: _twins.get(each) for name, each in used.items()}
    return Rules(**twins) if all(twins.values()) else None  # pyright: ignore[reportArgumentType]


class Engine:
    """The kernels, bound to one game's rules: `engine.step(...)` calls `kernels.step(rules, ...)`."""

    def __init__(self, rules: Rules, continuous: bool, compiled: bool, checked: bool) -> None:
        self.rules = _kernel_rules(rules, continuous, compiled)
        self._compiled, self._checked = compiled, checked
        twin = rules if compiled else _compiled_twin(rules)
        self.twin = twin and _kernel_rules(twin, continuous, True)
        """The rules in a form that kernels can be compiled with, if they have one."""

    def __getattr__(self, name: str) -> Callable[..., Any]:
        kernel = _runnable(getattr(kernels, name), self._compiled)

        def first_call(*arguments: Any) -> Any:
            if self._compiled:
                ready = compile_kernel(kernel, self.rules._asdict(), arguments, self._checked)
            elif name == "step" and self.twin and not self._checked:
                ready = atomic(compile_kernel(kernels.step, self.twin._asdict(), arguments))
            else:
                ready = partial(_step_in_python if name == "step" else kernel, self.rules)
                ready = atomic(ready) if name in _KERNELS_THAT_MOVE else ready
            setattr(self, name, ready)
            return ready(*arguments)

        return first_call

    @cache  # noqa: B019  (engines live as long as the process)
    def bind(self, kernel: Callable[..., Any], **more_rules: Any) -> Callable[..., Any]:
        """Bind another module's kernel, such as an agent's search, to the rules of a compiled game."""
        return from_python(kernel, (self.twin or self.rules)._asdict() | more_rules)


@cache
def _engine(rules: Rules, continuous: bool, compiled: bool, checked: bool, *record_types: Any) -> Engine:
    return Engine(rules, continuous, compiled, checked)


def engine_for(game: Game, checked: bool = False) -> Engine:
    """Return a game's engine. Games that differ only in the contents of their tables share an engine."""
    return _engine(game.rules, game.continuous, game.compiled, checked, game.state_type, game.tables.dtype)
