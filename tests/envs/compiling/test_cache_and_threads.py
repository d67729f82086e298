"""Numba's cache and threads, each case in processes of its own."""

import os
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
from desktop import linux_only
from harness import IDS, ROOT, run, run_python
from hypothesis import given
from hypothesis import strategies as st

from swipegym.envs.batch import Batch
from swipegym.envs.compiling.intrinsics import count_16_bits, count_bits, nth_bit, nth_of_16_bits
from swipegym.envs.compiling.threads import ThreadTuner
from swipegym.envs.conformance.random_play import assert_same
from swipegym.envs.registry import make_game

# Prints the first reward, then whether anything had to be compiled.
PLAY = """
    import gymnasium as gym
    from numba.core import event
    with event.install_recorder("numba:run_pass") as compiler:
        env = gym.make("{env_id}")
        env.reset(seed=0, options={{"board": {board}}})
        print(env.step(3)[1], len(compiler.buffer) > 0)
"""

OWN_GAME = """
import bonus
from swipegym.envs import register
from swipegym.envs.compiling import rule
from swipegym.envs.twenty48 import Twenty48

plain_act = Twenty48.rules.act

@rule
def act(state, tables, swipe, log):
    return plain_act(state, tables, swipe, log) + bonus.extra_points()

class Generous(Twenty48):
    rules = Twenty48.rules._replace(act=act)

register("own/Generous-v0", Generous)
"""
BONUS = (
    "from swipegym.envs.compiling import rule\nSIZE = {}\n@rule\ndef extra_points():\n    return SIZE * {}\n"
)
BOARD = [[1, 1, 0, 0], *[[0] * 4] * 3]


def test_an_outside_game_is_compiled_once_and_then_cached():
    code = PLAY.format(env_id="fibonacci:examples/Fibonacci-v0", board=[[2, 3, 0, 0], *BOARD[1:]])
    run_python(code)
    assert run_python(code) == "5.0 False"


def test_the_cache_follows_edits_to_helpers_and_constants_in_other_files(tmp_path):
    (tmp_path / "own.py").write_text(OWN_GAME)

    def play(size, factor):
        (tmp_path / "bonus.py").write_text(BONUS.format(size, factor))
        code = PLAY.format(env_id="own:own/Generous-v0", board=BOARD)
        return run_python(code, cwd=tmp_path, NUMBA_CACHE_DIR=tmp_path / "cache", PYTHONDONTWRITEBYTECODE=1)

    assert play(100, 1) == "104.0 True"
    assert play(100, 1) == "104.0 False"
    assert play(200, 1) == "204.0 True"
    assert play(200, 3) == "604.0 True"


@pytest.mark.parametrize(
    "expression",
    ["np.exp(x) ** x", "print('x is', x) or x", "np.random.seed(1) or np.random.rand()"],
)
def test_a_cached_rule_runs_without_loading_numbas_library(tmp_path, expression):
    module = "import numpy as np\nfrom swipegym.envs.compiling import from_python, rule\n"
    (tmp_path / "own.py").write_text(f"{module}@from_python\n@rule\ndef work(x):\n    return {expression}\n")
    code = "import sys, own; print(own.work(1.5), 'numba.np.linalg' in sys.modules)"
    variables = {"NUMBA_CACHE_DIR": tmp_path / "cache", "PYTHONHASHSEED": 1}
    cold, warm = (run_python(code, cwd=tmp_path, **variables).split() for _ in range(2))
    assert warm == [*cold[:-1], "False"] and cold[-1] == "True"


@pytest.mark.slow
def test_workers_that_compile_at_the_same_moment_do_not_mix_their_games_up(tmp_path):
    code = """
        import gymnasium as gym, swipegym.envs
        for size in {sizes}:
            env = gym.make("swipegym/2048-v0", size=size)
            env.reset(seed=0)
            print(sum(env.step(step % 4)[1] for step in range(8)))
    """
    with ThreadPoolExecutor() as pool:
        cold = pool.map(
            lambda size: run_python(code.format(sizes=[size]), NUMBA_CACHE_DIR=tmp_path), (3, 5, 3, 5)
        )
    warm = run_python(code.format(sizes=[3, 5, 3, 5]), NUMBA_CACHE_DIR=tmp_path)
    assert list(cold) == warm.split() == run_python(code.format(sizes=[3, 5, 3, 5])).split()


# Permissions do not bind root, so the folders that start with `read_only` refuse in this way.
READ_ONLY = """
    import errno, os, sys
    def refuse(event, arguments):
        writes = event == "os.mkdir" or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
        if writes and str(arguments[0]).startswith({read_only!r}):
            raise OSError(errno.EROFS, "Read-only file system")
    sys.addaudithook(refuse)

    from numba.core import event
    from swipegym.envs.compiling import from_python, rule
    with event.install_recorder("numba:run_pass") as compiler:
        total = from_python(rule(lambda: {number}))() + from_python(rule(lambda: 1))()
    print(total, len(compiler.buffer) > 0)
"""


def add_one(number, read_only, **variables):
    done = run("-c", textwrap.dedent(READ_ONLY.format(number=number, read_only=str(read_only))), **variables)
    return done.stdout.strip(), done.stderr


def test_a_read_only_install_reads_its_warm_cache(tmp_path):
    assert add_one(1, tmp_path, NUMBA_CACHE_DIR="")[0].startswith("2")
    assert add_one(1, "", NUMBA_CACHE_DIR="") == ("2 False", "")
    assert add_one(1, ROOT, NUMBA_CACHE_DIR=tmp_path) == ("2 False", "")


def test_a_cache_folder_of_ones_own_is_read_when_it_is_read_only(tmp_path):
    assert add_one(2, ROOT, NUMBA_CACHE_DIR=tmp_path)[0] == "3 True"
    assert add_one(2, tmp_path, NUMBA_CACHE_DIR=tmp_path) == ("3 False", "")


def test_where_nothing_can_be_saved_it_says_so_once():
    code = READ_ONLY + "    print(from_python(rule(lambda: 4))())"
    done = run("-W", "always", "-c", textwrap.dedent(code.format(number=3, read_only="")))
    assert done.stdout.split() == ["4", "True", "4"]
    assert done.stderr.count("(Read-only file system)") == done.stderr.count("Set NUMBA_CACHE_DIR") == 1


def test_registering_loads_nothing_heavy():
    code = "import sys, swipegym.envs; print({'numba', 'pyglet', 'pymunk', 'torch'} & set(sys.modules))"
    assert run_python(code) == "set()"


@pytest.mark.parametrize("env_id", [env_id for env_id in IDS if make_game(env_id).compiled])
def test_threads_do_not_change_the_games(env_id):
    serial, threaded = (Batch(make_game(env_id), 333) for _ in range(2))
    engine = serial._engine
    serial._stepper = engine
    threaded._stepper = type(
        "Threaded", (), {"step": staticmethod(lambda *rest: engine.step_on_threads(5, *rest))}
    )
    serial.reset(0), threaded.reset(0)
    for actions in np.random.default_rng(0).integers(len(serial.game.action_names), size=(300, 333)):
        assert_same(threaded.step(actions), serial.step(actions))


@linux_only
@pytest.mark.parametrize("layer", ["omp", "workqueue"])
def test_stepping_in_two_threads_and_after_fork_with_torch_loaded(layer):
    code = """
        import os, numba, numpy as np, torch, gymnasium as gym, swipegym.envs
        from concurrent.futures import ThreadPoolExecutor

        def play(_=None):
            envs = gym.make_vec("swipegym/2048-v0", 20_000)
            envs.reset(seed=0)
            return sum(envs.step(np.full(20_000, step % 4))[1].sum() for step in range(400))

        torch.ones(300, 300) @ torch.ones(300, 300)
        alone = play()
        with ThreadPoolExecutor(2) as pool:
            assert list(pool.map(play, range(2))) == [alone] * 2
        if not (child := os.fork()):
            os._exit(int(play() != alone))
        print(os.waitpid(child, 0)[1], numba.threading_layer())
    """
    assert (
        run_python(code, NUMBA_THREADING_LAYER=layer, NUMBA_NUM_THREADS=2, OMP_NUM_THREADS=2) == f"0 {layer}"
    )


def test_spawned_workers_find_a_game_by_its_id():
    envs = gym.make_vec("swipegym.envs:swipegym/2048-v0", 2, "async", {"context": "spawn"})
    assert_same(envs.reset(seed=0)[0], gym.make_vec("swipegym/2048-v0", 2).reset(seed=0)[0])
    envs.close()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_million_envs_step_in_under_500_mb():
    code = """
        import gymnasium as gym, swipegym.envs
        envs = gym.make_vec("swipegym/2048-v0", 1_000_000)
        result = envs.reset(seed=0)
        for _ in range(20):
            result = envs.step(result[-1]["action_mask"].argmax(axis=1))
        print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
    """
    assert int(run_python(code)) * 1024 < 500e6


@given(st.integers(1, 2**63 - 1))
def test_bits_are_counted_and_picked(bits):
    places = [place for place in range(63) if bits >> place & 1]
    assert [nth_bit(bits, n) for n in range(count_bits(bits))] == places
    low = bits & 0xFFFF
    assert [nth_of_16_bits(low, n) for n in range(count_16_bits(low))] == [p for p in places if p < 16]


def test_threads_that_start_slowly_are_soon_tried_again(monkeypatch):
    clock, threaded = [0.0], []

    def step(on_threads):
        threaded.append(on_threads)
        clock[0] += (0.004 if sum(threaded) <= 10 else 0.0005) if on_threads else 0.001
        return -1

    monkeypatch.setattr("swipegym.envs.compiling.threads.perf_counter", lambda: clock[0])
    monkeypatch.setattr("swipegym.envs.compiling.threads._has_cores_to_itself", lambda: True)
    tuner = ThreadTuner(SimpleNamespace(step=lambda: step(False), step_on_threads=lambda parts: step(True)))
    for _ in range(5000):
        tuner.step()
    assert np.mean(threaded[200:500]) > 0.9
    assert np.mean(threaded[-2000:]) > 0.98


@pytest.mark.skipif(
    not hasattr(os, "sched_setaffinity") or len(os.sched_getaffinity(0)) < 2, reason="needs two cores"
)
@pytest.mark.parametrize(
    ("prelude", "limit", "threads"),
    [("", "2", 2), ("", "1,4", 1), ("os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])", "2", 1)],
)
def test_every_thread_count_follows_affinity_and_omp_num_threads(prelude, limit, threads):
    code = f"""
        import os
        {prelude}
        from swipegym.agents import load
        from swipegym.agents.search import searcher
        from swipegym.agents.games.twenty48.ntuple.trainer import default_settings
        from swipegym.envs.compiling.threads import _thread_count

        pool, sizes = searcher.ThreadPoolExecutor, [1]
        searcher.ThreadPoolExecutor = lambda size: sizes.append(size) or pool(size)
        (agent := load("2048", "search", depth=2)).predict([[1] + [0] * 15] * 99)
        print(_thread_count(), default_settings(agent.game)["threads"], max(sizes))
    """
    assert run_python(code, OMP_NUM_THREADS=limit).split() == [str(threads)] * 3


def test_a_rule_is_compiled_anew_once_a_constant_has_changed(tmp_path):
    code = """
        from swipegym.envs.compiling import from_python, rule
        inner = rule(lambda: POINTS)
        outer = rule(lambda: inner())
        for POINTS in (1, 2, 1):
            print(from_python(outer)())
    """
    assert run_python(code, NUMBA_CACHE_DIR=tmp_path).split() == ["1", "2", "1"]
