"""The classes and functions that users and game authors call describe all their arguments."""

import inspect
import pydoc
import re
import typing

import pytest

import swipegym
from swipegym.agents.profiles import Profile
from swipegym.envs import checks, sliding
from swipegym.envs.adapters.observations import Observer
from swipegym.envs.adapters.single import GameEnv
from swipegym.envs.adapters.vector import GameVectorEnv
from swipegym.envs.batch import Afterstates, Batch, Step
from swipegym.envs.compiling import rule, shared_rule
from swipegym.envs.events import Event, emit, note
from swipegym.envs.game import Game, Rules
from swipegym.envs.merging import MergeGame
from swipegym.envs.replays.file import read_replay, write_replay
from swipegym.envs.replays.replay import Move
from swipegym.envs.state.describer import Describer
from swipegym.envs.state.reader import Reader
from swipegym.envs.state.records import pack
from swipegym.envs.state.stream import draw, draw_two
from swipegym.envs.wrappers import MaskInObservation

CLASSES = (Game, Rules, MergeGame, Reader, Describer, Observer, Batch, Step, Afterstates, Event, Move)
ENVS = (GameEnv, GameVectorEnv, MaskInObservation)
FUNCTIONS = (rule, shared_rule, emit, note, pack, draw, draw_two, read_replay, write_replay)


def own_functions(namespace):
    for name, value in inspect.getmembers(namespace, callable):
        function = inspect.unwrap(value)
        if name[0] != "_" and inspect.isfunction(function) and function.__module__.startswith("swipegym."):
            yield function


API = [Profile, *(getattr(swipegym, name) for name in swipegym.__all__)]
PUBLIC = {
    *(each for each in API if inspect.isclass(each) or inspect.isfunction(each)),
    *(method for owner in filter(inspect.isclass, API) for method in own_functions(owner)),
    *CLASSES,
    *ENVS,
    *map(inspect.unwrap, FUNCTIONS),
    *(method for owner in (*CLASSES, *ENVS) for method in own_functions(owner)),
    *(
        each
        for module in (checks, sliding)
        for each in own_functions(module)
        if each.__module__ == module.__name__
    ),
}


def name_of(member):
    return f"{member.__module__.rpartition('.')[2]}.{member.__qualname__}"


@pytest.mark.parametrize("member", sorted(PUBLIC, key=name_of), ids=name_of)
def test_a_docstring_describes_each_argument_and_the_result(member):
    doc = inspect.getdoc(member) or ""
    assert re.match(r"[A-Z`][^\n]*\.(\n|$)", doc), "it begins with a whole sentence"
    described = set(re.findall(r"^    \*{0,2}(\w+): ", doc, re.MULTILINE))
    if typing.is_typeddict(member):
        inherited = swipegym.Comparison.__annotations__.keys() if member is swipegym.SuiteResult else set()
        assert described == member.__annotations__.keys() - inherited
        return
    signature = inspect.signature(member)
    assert signature.parameters.keys() - {"self"} <= described
    if inspect.isfunction(member) and signature.return_annotation is not None:
        assert "\nReturns:" in doc or doc.startswith("Return ")
        assert signature.return_annotation is not inspect.Signature.empty


def test_help_shows_a_rule_as_a_function_with_its_signature():
    assert re.search(
        r"draw\(state: .*, count: int\) -> int", pydoc.render_doc(draw, renderer=pydoc.plaintext)
    )
