"""Records a game's `options`: the arguments that make the game again, whatever a subclass adds or fixes."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Any

from .. import checks

_NAMED = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
IMPLIED: Any = object()
"""A value for an option that the other options imply. The option is then left out of `Game.options`."""


class OptionError(ValueError, TypeError):
    """An unknown option. The message ends as Python's does, so that TorchRL retries without `frameskip`."""


class Signature:
    """The options that an `__init__` method takes, with their defaults."""

    def __init__(self, init: Callable[..., None]) -> None:
        _, *parameters = inspect.signature(init).parameters.values()
        self.defaults = {each.name: each.default for each in parameters if each.kind in _NAMED}
        self.takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)

    def takes(self, name: str) -> bool:
        return self.takes_any or name in self.defaults

    def check(self, game_class: type, names: Iterable[str], also_known: Sequence[str] = ()) -> None:
        for name in names:
            if not self.takes(name):
                known = ", ".join([*self.defaults, *also_known]) or "none"
                title = getattr(game_class, "title", game_class.__name__)
                raise OptionError(
                    f"{title} has no option {name!r}; it has {known} (unexpected keyword argument {name!r})"
                )


def all_options(game: Any) -> dict[str, Any]:
    """Return a game's options, including those that its class fixes in its call to a base class."""
    return vars(game).get("_fixed_options", {}) | game.options


def _same(first: Any, second: Any) -> bool:
    plain = isinstance(first, int | float | str) and type(first) is type(second)
    return first is second or (plain and first == second)


def recording_options(init: Callable[..., None]) -> Callable[..., None]:
    """Wrap a game class's `__init__`, so that it records its arguments in `self.options`.

    A class may put normalised values of its arguments in `self.options`. Those values are kept, unless a
    subclass passed on something other than the argument that it received. Every other argument that differs
    from its default is added.
    """
    signature = Signature(init)

    @wraps(init)
    def record(game: Any, /, *args: Any, **kwargs: Any) -> None:
        signature.check(type(game), kwargs)
        init(game, *args, **kwargs)
        implied = {name for name, value in game.options.items() if value is IMPLIED}
        # If a subclass names the option, leaving it out would select the subclass's own default.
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
    """Check `start_level` and `last_level`. None is left out, so that the keys of older saves still match."""
    options = {"start_level": checks.whole_number("start_level", start_level, 1, levels)}
    if last_level is not None:
        options["last_level"] = checks.whole_number("last_level", last_level, options["start_level"], levels)
    return options
