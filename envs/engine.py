"""Runs the shared kernels on one game's rules, and compiles each when it is first called."""

from collections.abc import Callable
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

from . import kernels
from .bits import copy_bytes
from .compiling import compile_kernel, from_python
from .game import Game, Rules


def _copy_in_python(source: Any, target: Any) -> None:
    target[: len(source)] = source


class Engine:
    """`engine.step(...)` is `kernels.step(rules, ...)`, and so on for every kernel."""

    def __init__(self, rules: Rules, continuous: bool, compiled: bool, checked: bool) -> None:
        helpers = {helper.__name__: self._runnable(helper, compiled) for helper in kernels.HELPERS}
        self._bindings = {**rules._asdict(), **helpers, "continuous": continuous}
        self._bindings["preview"] = rules.preview or rules.act
        self._bindings["spawns"] = rules.spawns or helpers["spawns_nothing"]
        self._bindings["show_board"] = helpers["show"]
        self._bindings["show"] = rules.show or helpers["show"]
        self._bindings["copy_bytes"] = copy_bytes if compiled else _copy_in_python
        self._compiled, self._checked = compiled, checked

    @staticmethod
    def _runnable(kernel: Any, compiled: bool) -> Callable[..., Any]:
        return kernel if compiled else kernel.__wrapped__

    def __getattr__(self, name: str) -> Callable[..., Any]:
        kernel = self._runnable(getattr(kernels, name), self._compiled)

        def first_call(*arguments: Any) -> Any:
            if self._compiled:
                ready = compile_kernel(kernel, self._bindings, arguments, self._checked)
            else:
                ready = partial(kernel, SimpleNamespace(**self._bindings))
            setattr(self, name, ready)
            return ready(*arguments)

        return first_call

    @cache  # noqa: B019  (engines live as long as the process)
    def bind(self, kernel: Callable[..., Any], **more_rules: Any) -> Callable[..., Any]:
        """A kernel from elsewhere, such as an agent's, on the rules of a compiled game."""
        return from_python(kernel, self._bindings | more_rules)


@cache
def _engine(rules: Rules, continuous: bool, compiled: bool, checked: bool, *record_types: Any) -> Engine:
    return Engine(rules, continuous, compiled, checked)


def engine_for(game: Game, checked: bool = False) -> Engine:
    """Games that differ only in the contents of their tables share their compiled code."""
    return _engine(game.rules, game.continuous, game.compiled, checked, game.state_type, game.tables.dtype)
