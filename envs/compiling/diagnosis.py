"""Errors that point at the line of a game's rules that is at fault."""

import inspect
import linecache
import re
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from types import FrameType
from typing import Any

import numba
from numba.core import cgutils, ir

Place = tuple[str, int]

_LIBRARIES = (Path(numba.__file__).parent, *(Path(__file__).parents[2] / name for name in ("envs", "agents")))
_LONGEST_CAUSE = 300
_SIGNATURES = (
    "Each rule must be marked @rule. They are start(state, tables, deal); act(state, tables, action, log) "
    "and chance(state, tables, log), which return whole points; and judge(state, tables), which returns 0 "
    "or an ending."
)


class RuleError(ValueError):
    """A game's rule cannot be compiled, or did something that rules may not do."""

    quotes_source = True


def _quote(place: Place) -> str:
    linecache.checkcache(place[0])
    return f"{place[0]}, line {place[1]}:\n    {linecache.getline(*place).strip()}"


def _is_authors(place: Place) -> bool:
    return place[1] > 0 and not any(Path(place[0]).is_relative_to(library) for library in _LIBRARIES)


def _being_compiled(frames: Iterable[FrameType]) -> Iterator[Place]:
    """Yield the source lines that numba's passes are compiling in these stack frames."""
    for frame in frames:
        if isinstance(place := getattr(frame.f_locals.get("self"), "loc", None), ir.Loc) and place.line > 0:
            yield place.filename, place.line


def _cause(error: Exception) -> str:
    text = str(error)
    if isinstance(error, KeyError):
        return f"there is no field {text}"
    if re.search("NRT required|Only accept returning of array", text):
        return "a rule cannot make an array or a list: keep room for one in the game's hidden_fields"
    if name := re.search(r"Untyped global name '(\w+)'.*<class 'function'>", text):
        return f"{name[1]} is plain Python: mark it @rule"
    text = re.sub(r"\x1b\[\d+m|Failed in nopython mode pipeline.*", "", text)
    if call := re.match(r"\s*No implementation of function.*\s+>>> (.*)", text):
        text = f"numba has no {call[1]}"
    cause = re.sub(r"Record\(.*?\], \d+, \w+\)", "record", text.strip().partition("\n")[0])
    return cause if len(cause) <= _LONGEST_CAUSE else f"{cause[:_LONGEST_CAUSE]}…"


def explain(error: Exception, rules: Iterable[Any]) -> RuleError | None:
    """Shorten numba's error to its cause and the author's line. Return None if no user's rule is involved."""
    named = [(file, int(line)) for file, line in re.findall(r"(?:at|from) (\S.*?) \((\d+)\)", str(error))]
    quoted = [
        (str(Path(file).resolve()), int(n)) for file, n in re.findall(r'File "(.*)", line (\d+)', str(error))
    ]
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    for place in filter(_is_authors, [*_being_compiled(reversed(frames)), *quoted, *named]):
        return RuleError(f"a rule does not compile: {_cause(error)}\n{_quote(place)}")
    codes = [inspect.unwrap(each).__code__ for each in rules if inspect.isfunction(inspect.unwrap(each))]
    own = [
        f"{code.co_name} is in {code.co_filename}, line {code.co_firstlineno}"
        for code in codes
        if _is_authors((code.co_filename, code.co_firstlineno))
    ]
    return (
        RuleError("\n".join([f"a rule does not compile: {_cause(error)}", _SIGNATURES, *own]))
        if own
        else None
    )


def _check_index(context: Any, builder: Any, index: Any, size: Any, axis: Any = None) -> None:
    places = _being_compiled(frame for frame, _ in traceback.walk_stack(inspect.currentframe()))
    message = "".join(["an index is out of bounds", *(f" at {_quote(place)}" for place in islice(places, 1))])
    with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, size)):
        context.call_conv.return_user_exc(builder, IndexError, (message,))


@contextmanager
def bounds_errors_with_lines() -> Iterator[None]:
    """Make code compiled in the block name the line of a bad index, which numba's own error does not."""
    plain, cgutils.do_boundscheck = cgutils.do_boundscheck, _check_index
    try:
        yield
    finally:
        cgutils.do_boundscheck = plain
