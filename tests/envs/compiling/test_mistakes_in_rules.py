"""What the author of a game is told about a mistake in it."""

import gymnasium as gym
import numpy as np
import pytest
from harness import run, run_python

from swipegym.envs import register, sliding
from swipegym.envs.batch import Batch
from swipegym.envs.compiling import RuleError, rule
from swipegym.envs.compiling.fingerprint import fingerprint
from swipegym.envs.conformance import CHECKS
from swipegym.envs.conformance.guarded import play_guarded
from swipegym.envs.state.reader import reader_of
from swipegym.envs.twenty48 import Twenty48

SMALL = {"size": 3}
plain_act = Twenty48.rules.act


def variant(attributes=(), **rules):
    return type("Mine", (Twenty48,), {"rules": Twenty48.rules._replace(**rules), **dict(attributes)})


@pytest.fixture
def registered():
    yield lambda game: register("mine/Mine-v0", game) or "mine/Mine-v0"
    gym.registry.pop("mine/Mine-v0", None), gym.registry.pop("mine-flat/Mine-v0", None)


@rule
def reads_past_the_board(state, tables, log):
    sliding.spawn(state, tables.bag, log)
    return 0 * state.cells[state.steps % 10]


@rule
def writes_no_tile(state, tables, log):
    state.cells[3] = 128
    return 0


@rule
def doubles_the_largest_tile(state, tables, swipe, log):
    points = plain_act(state, tables, swipe, log)
    state.cells[0] += state.cells[0] > 9
    return points


@pytest.mark.parametrize(
    ("rules", "size", "message"),
    [
        (
            {"chance": reads_past_the_board},
            3,
            r"out of bounds at .*test_mistakes.* line \d+:\n +return 0 \* state",
        ),
        ({"chance": writes_no_tile}, 4, r"after a move, the state's cells has 128 at \[0, 3\], .* 0 to 17"),
        ({"act": doubles_the_largest_tile}, 3, "`act` puts 11 in a cell, which holds from 0 to 10"),
    ],
)
def test_check_names_a_rule_that_leaves_its_bounds_and_stops(
    swipegym, registered, capsys, rules, size, message
):
    assert "not safe to run" in swipegym(f"check {registered(variant(**rules))} -o size={size}", fails=True)
    with pytest.raises(RuleError, match=message) as caught:
        CHECKS[0]("mine/Mine-v0", {"size": size})
    assert capsys.readouterr().out == f"FAILED  the rules stay in bounds: RuleError: {caught.value}\n"


def test_bounds_are_checked_though_the_rule_has_already_run_without():
    batch = Batch(game := variant(chance=reads_past_the_board)(**SMALL))
    batch.step(batch.reset(0).masks.argmax(axis=1))
    with pytest.raises(RuleError, match="out of bounds"):
        play_guarded(game)


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({"winning_number": 100}, "winning_number is 100, which is not in tile_numbers"),
        ({"winning_number": 10**6}, "winning_number is 1000000, which no board's tile_numbers hold"),
        ({"merge": lambda self, a, b: 3 * a if a == b else None}, r"merge\(2, 2\) is 6, which is not in"),
        (
            {"merge": lambda self, a, b: (a + b) / 1 if a == b else None},
            r"merge\(2, 2\) must be a whole .* 4.0",
        ),
        ({"merge": lambda self, a, b: 10**9}, "no two tiles merge"),
        ({"tile_numbers": lambda self: [0.5, 1, 2, 4]}, "each of tile_numbers must be a whole number.* 0.5"),
    ],
)
def test_a_number_that_is_no_tile_is_named(attributes, message):
    with pytest.raises(ValueError, match=message):
        reader_of(variant(attributes)(**SMALL)).check_design()


@rule
def misspells(state, tables, log):
    return state.cels[0]


@rule
def allocates(state, tables, log):
    return int(np.zeros(4)[0])


@rule
def misuses_a_helper(state, tables, log):
    return sliding.spawn(state, 3, log)


def helper():
    return 0


@rule
def calls_python(state, tables, log):
    return helper()


@rule
def returns_nothing(state, tables, log):
    pass


def is_unmarked(state, tables, log):
    return 0


@pytest.mark.parametrize(
    ("chance", "cause", "pointer"),
    [
        (misspells, "no field 'cels'", "return state.cels[0]"),
        (allocates, "cannot make an array", "np.zeros(4)"),
        (misuses_a_helper, "numba has no len(", "sliding.spawn(state, 3, log)"),
        (calls_python, "helper is plain Python: mark it @rule", "return helper()"),
        (returns_nothing, "return whole points", "returns_nothing is in"),
        (is_unmarked, "must be marked @rule", "is_unmarked is in"),
    ],
)
def test_a_rule_that_does_not_compile_gets_a_few_lines_that_point_at_it(chance, cause, pointer):
    batch = Batch(variant(chance=chance)(**SMALL))
    with pytest.raises(RuleError) as caught:
        batch.step(batch.reset(0).masks.argmax(axis=1))
    message = str(caught.value)
    assert cause in message and pointer in message and __file__ in message, message
    assert len(message.splitlines()) <= 4 and len(message) < 600 and caught.value.__suppress_context__


PEEK = """
from swipegym.envs.compiling import from_python, rule
import numpy as np

@from_python
@rule
def peek(values):
    print("peeking at", len(values) + 1)
    return values[len(values) + 1]

try:
    print(peek(np.arange(9)[:3]))
except IndexError as error:
    print(error)
"""


def test_debug_mode_neither_sticks_to_the_cache_nor_is_hidden_by_it(tmp_path):
    (tmp_path / "peek.py").write_text(PEEK)

    def output(**variables):
        return run(
            "peek.py", cwd=tmp_path, NUMBA_CACHE_DIR=tmp_path / "cache", **variables
        ).stdout.splitlines()

    checked = output(NUMBA_BOUNDSCHECK=1)
    assert checked == [
        "peeking at 4",
        f"an index is out of bounds at {tmp_path / 'peek.py'}, line 9:",
        "    return values[len(values) + 1]",
    ]
    assert output() == ["peeking at 4", "4"]
    assert output(NUMBA_BOUNDSCHECK=1) == checked


def test_without_the_compiler_the_error_says_how_to_debug():
    done = run(
        "-m", "swipegym.scripts", "evaluate", "2048", "--agent", "random", check=False, NUMBA_DISABLE_JIT=1
    )
    (line,) = done.stderr.splitlines()
    assert "unset NUMBA_DISABLE_JIT" in line and "NUMBA_BOUNDSCHECK=1" in line


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:300], lambda data: data[:900] + bytes(99) + data[999:]],
)
def test_a_damaged_cache_file_is_compiled_again(tmp_path, damage):
    code = """
        import numpy as np
        from numba.core import event
        from swipegym.envs.compiling.intrinsics import count_bits
        from swipegym.envs.compiling import from_python
        for _ in range(2):
            with event.install_recorder("numba:compile") as compiler:
                print(from_python(count_bits)(7), bool(compiler.buffer))
    """
    assert run_python(code, NUMBA_CACHE_DIR=tmp_path).split() == ["3", "True", "3", "False"]
    (path,) = tmp_path.rglob("*.nb?")
    path.write_bytes(damage(path.read_bytes()))
    assert run_python(code, NUMBA_CACHE_DIR=tmp_path).split() == ["3", "True", "3", "False"]


@pytest.mark.parametrize(
    "constants",
    [
        (slice(1, 3), slice(1, 4)),
        (1j, 2j),
        (frozenset({1}), frozenset({2})),
        (((1,), 2), ((1, 2),)),
        (1, 1.0),
    ],
)
def test_the_fingerprint_tells_every_kind_of_constant_apart(constants):
    """From Python 3.14, a constant slice is one of them."""
    codes = [helper.__code__.replace(co_consts=(None, constant)) for constant in constants]
    assert fingerprint(codes[0], False) != fingerprint(codes[1], False)
