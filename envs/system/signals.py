"""Temporary signal handlers."""

import _signal  # pyright: ignore[reportMissingImports]
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

HANG_UP = (signal.SIGHUP,) if hasattr(signal, "SIGHUP") else ()
STOPS = (signal.SIGINT, signal.SIGTERM, *HANG_UP)


@contextmanager
def keeping(*numbers: int) -> Iterator[dict[int, Any]]:
    """Restore these signals' handlers after the block. Off the main thread, this does nothing."""
    on_main = threading.current_thread() is threading.main_thread()
    before = {
        number: handler for number in numbers if on_main and (handler := signal.getsignal(number)) is not None
    }
    try:
        yield before
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def handling(handler: Any, *numbers: int) -> Iterator[None]:
    """Handle these signals within the block. A signal that is ignored, as under `nohup`, stays ignored."""
    with keeping(*numbers) as before:
        for number in before:
            if before[number] is not signal.SIG_IGN:
                signal.signal(number, handler)
        yield


class _Deferral:
    """A handler that postpones the first signal. A second is handled at once, so a hang can be stopped."""

    def __init__(self) -> None:
        self.handlers: dict[int, Callable[..., Any]] = {}
        self.pending = 0

    def __call__(self, number: int, frame: Any) -> None:
        if self.pending:
            self.restore()  # The handler may raise in the middle of another restoring.
            self.handlers[number](number, frame)
        else:
            self.pending = number

    def restore(self) -> None:
        # SIGINT's handler is restored last, since it may raise at once.
        for number, handler in reversed(self.handlers.items()):
            _signal.signal(number, handler)


def uninterrupted(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a short function, so that Python handles Ctrl-C and other stop signals only after it returns."""

    # The functions of `signal` wrap those of `_signal` in enums, which makes them several times as slow.
    def call(*arguments: Any) -> Any:
        if threading.get_ident() != threading.main_thread().ident:
            return function(*arguments)
        deferral = _Deferral()
        try:
            for number in STOPS:
                if callable(handler := _signal.getsignal(number)) and type(handler) is not _Deferral:
                    deferral.handlers[number] = handler
                    _signal.signal(number, deferral)
            return function(*arguments)
        finally:
            deferral.restore()
            if deferral.pending:
                deferral.handlers[deferral.pending](deferral.pending, None)

    return call
