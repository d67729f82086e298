"""Runs slow work, such as compiling or an opponent's search, on a thread beside the window."""

import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Result = TypeVar("Result")

# The window's thread releases the GIL at each GL call, and waits this long to get it back.
_SWITCH_SECONDS = 0.0001
_lock = threading.Lock()
_running, _usual_switch_seconds = 0, 0.0


def _count(change: int) -> None:
    global _running, _usual_switch_seconds
    with _lock:
        _usual_switch_seconds = _usual_switch_seconds if _running else sys.getswitchinterval()
        _running += change
        sys.setswitchinterval(_SWITCH_SECONDS if _running else _usual_switch_seconds)


def begin(work: Callable[[], Result], daemon: bool = False) -> Future[Result]:
    """Start work on a new thread.

    Args:
        work: The function to run.
        daemon: Whether the program may end while the work is unfinished.

    Returns:
        A future for the function's result.
    """
    future: Future[Result] = Future()

    def run() -> None:
        try:
            result = work()
        except BaseException as error:
            _count(-1)
            future.set_exception(error)
        else:
            _count(-1)
            future.set_result(result)

    _count(1)
    threading.Thread(target=run, name="swipegym-work", daemon=daemon).start()
    return future


def exit_if_working(status: int) -> None:
    """End the process at once if any work is unfinished.

    A compiler cannot be interrupted, and is not safe to tear down while it runs.

    Args:
        status: The exit status.
    """
    if _running:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)
