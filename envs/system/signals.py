"""Signal handlers that are put back afterwards."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

HANG_UP = (signal.SIGHUP,) if hasattr(signal, "SIGHUP") else ()
STOPS = (signal.SIGINT, signal.SIGTERM, *HANG_UP)


@contextmanager
def keeping(*numbers: int) -> Iterator[dict[int, Any]]:
    """Whatever handlers are set meanwhile, these signals get their own back. Only the main thread has any."""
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
    """A signal that is being ignored, as under `nohup`, stays so."""
    with keeping(*numbers) as before:
        for number in before:
            if before[number] is not signal.SIG_IGN:
                signal.signal(number, handler)
        yield
