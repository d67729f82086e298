"""Ctrl-C in a move of physics neither crashes, nor is lost, nor leaves half a move."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import run_python

from swipegym.envs.system.signals import handling, uninterrupted

# Sends Ctrl-C at one call after another, in Python or C, so that it lands in callbacks and finalizers too.
EVERYWHERE = """
    import itertools, signal, sys
    from swipegym.envs.batch import Batch
    from swipegym.envs.registry import make_game

    def interrupt(frame, event, function):
        if next(calls) == moment:
            for _ in range({presses}):
                signal.raise_signal(signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    batch = Batch(make_game("black-to-white"), {envs})
    batch.reset(0, {{"board": [[1, 0, 0, 0, 1]] + [[0] * 5] * 4}})
    before, tries, lost, torn = batch.states.copy(), 0, 0, 0
    for _ in range(2):
        batch.restore(before)
        calls, moment = itertools.count(), -1
        sys.setprofile(interrupt)
        batch.{call}
        sys.setprofile(None)
    after = batch.states.copy()
    for moment in range(next(calls) - 1):
        batch.restore(before)
        calls, tries = itertools.count(), tries + 1
        try:
            sys.setprofile(interrupt)
            batch.{call}
            lost += 1
        except KeyboardInterrupt:
            torn += not ((batch.states == before).all() or (batch.states == after).all())
        sys.setprofile(None)
    print(tries, lost, torn, signal.getsignal(signal.SIGINT) is signal.default_int_handler)
"""


@pytest.mark.parametrize(
    ("call", "envs", "presses"),
    [
        ("step([1])", 1, 1),
        ("step([1])", 1, 2),
        ("step([1, 3])", 2, 1),
        ("events(1)", 1, 1),
        ("afterstates()", 1, 1),
        ("act_every_way()", 1, 1),
    ],
)
def test_ctrl_c_at_any_moment_of_a_move(call, envs, presses):
    code = EVERYWHERE.format(call=call, envs=envs, presses=presses)
    tries, *outcome = run_python(code).split()
    assert int(tries) > 50 and outcome == ["0", "0", "True"]


def test_one_stop_waits_for_the_end_and_a_second_does_not():
    def send(count):
        for _ in range(count):
            signal.raise_signal(signal.SIGTERM)
        log.append("end")

    log = []
    with handling(lambda *_: log.append("stop"), signal.SIGTERM):
        uninterrupted(send)(1)
        uninterrupted(uninterrupted(send))(2)
    assert log == ["end", "stop", "stop", "end", "stop"]


def test_other_threads_have_no_signals_to_defer():
    with ThreadPoolExecutor(1) as pool, handling(signal.default_int_handler, signal.SIGTERM):
        assert pool.submit(uninterrupted(abs), -1).result() == 1
