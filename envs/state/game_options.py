"""Keeps a game's `options` equal to the arguments that make it again, whatever a subclass adds or fixes."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Any

from .. import checks

_NAMED = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
IMPLIED: Any = object()
"""In place of an option's value: the other options say it, so it is left out."""


class OptionError(ValueError, TypeError):
    """It ends in Python's own words, by which TorchRL knows to try again without its `frameskip`."""


class Signature:
    """Of a game's `__init__`."""

    def __init__(self, init: Callable[..., None]) -> None:
        _, *parameters = inspect.signature(init).parameters.values()
        self.defaults = {each.name: each.default for each in parameters if each.kind in _NAMED}
        self._takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)

    def takes(self, name: str) -> bool:
        return self._takes_any or name in self.defaults

    def check(self, game_class: type, names: Iterable[str], also_known: Sequence[str] = ()) -> None:
        for name in names:
            if not self.takes(name):
                known = ", ".join([*self.defaults, *also_known]) or "none"
                title = getattr(game_class, "title", game_class.__name__)
                raise OptionError(
                    f"{title} has no option {name!r}; it has {known} (unexpected keyword argument {name!r})"
                )


def all_options(game: Any) -> dict[str, Any]:
    """With those of a base class that a subclass sets itself."""
    return vars(game).get("_fixed_options", {}) | game.options


def _same(first: Any, second: Any) -> bool:
    plain = isinstance(first, int | float | str) and type(first) is type(second)
    return first is second or (plain and first == second)


def recording_options(init: Callable[..., None]) -> Callable[..., None]:
    """Wraps the `__init__` of each class of game.

    A class may put tidied values of its arguments in `self.options`. Those stand, unless a subclass passed
    something other than what it was given itself. Every other argument that is not at its default is added.
    """
    signature = Signature(init)

    @wraps(init)
    def record(game: Any, /, *args: Any, **kwargs: Any) -> None:
        signature.check(type(game), kwargs)
        init(game, *args, **kwargs)
        implied = {name for name, value in game.options.items() if value is IMPLIED}
        # A subclass that names the option has a default of its own, which must not take its place.
        game._implied = implied | (vars(game).get("_implied", set()) - signature.defaults.keys())
        game.options = {name: value for name, value in game.options.items() if name not in implied}
        given = dict(zip(signature.defaults, args, strict=False)) | kwargs
        received = signature.defaults | given
        passed_on, game._arguments = vars(game).get("_arguments", {}), given
        changed = {
            name for name in passed_on if name not in received or not _same(passed_on[name], received[name])
        }
        fixed = {
            name: value
            for name, value in game.options.items()
            if name in changed or not signature.takes(name)
        }
        game._fixed_options = vars(game).get("_fixed_options", {}) | fixed
        tidied = {name: value for name, value in game.options.items() if name not in fixed}
        own = {
            name: value
            for name, value in given.items()
            if name not in tidied.keys() | game._implied
            and not (name in signature.defaults and _same(value, signature.defaults[name]))
        }
        game.options = tidied | own

    return record


def level_options(start_level: int, last_level: int | None, levels: int) -> dict[str, int]:
    """Of a game with levels. An option at None is left out, so that it changes no save's key."""
    options = {"start_level": checks.whole_number("start_level", start_level, 1, levels)}
    if last_level is not None:
        options["last_level"] = checks.whole_number("last_level", last_level, options["start_level"], levels)
    return options
