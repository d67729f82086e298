"""Child Python processes that end when their parent does, even if the parent is killed."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import IO, Any

_KEPT_ERROR_LINES = 200
_SECONDS_TO_END = 10


def _send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _kill(process: Any, owner: int) -> None:
    if os.getpid() == owner:
        process.kill()
        process.wait()
        for pipe in (process.stdin, process.stdout):
            with suppress(OSError):
                pipe.close()


def _read_lines(descriptor: int, lines: deque[bytes]) -> None:
    with open(descriptor, "rb") as pipe:
        lines.extend(pipe)


class Child:
    """A process that runs `function(parent)`, and exchanges pickled messages with this one.

    Unlike one from `multiprocessing`, it is not forked and does not run the main script again. The terminal's
    signals do not reach it. It is killed by `stop()`, or when it is collected.

    Args:
        function: A module's function, which is given a `Parent`.
        variables: Changes to the child's environment.
    """

    def __init__(self, function: Callable[["Parent"], Any], **variables: str) -> None:
        code = (
            f"import sys; sys.path[:] = {[*map(str, sys.path)]!r}; from {__name__} import _serve; "
            f"_serve({function.__module__!r}, {function.__name__!r})"
        )
        errors, childs_errors = os.pipe()
        self._errors: deque[bytes] = deque(maxlen=_KEPT_ERROR_LINES)
        self._reader = threading.Thread(target=_read_lines, args=(errors, self._errors), daemon=True)
        try:
            self._reader.start()
            self.process: Any = subprocess.Popen(
                [sys.executable, *["-O"] * sys.flags.optimize, "-c", code],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=childs_errors,
                env=os.environ | variables,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        finally:
            os.close(childs_errors)
        self.stop = weakref.finalize(self, _kill, self.process, os.getpid())

    def send(self, message: Any) -> None:
        """Send a message. If the child has ended, raise `ChildProcessError` with the cause."""
        try:
            _send(message, self.process.stdin)
        except OSError:
            raise ChildProcessError(self._cause_of_end()) from None

    def receive(self) -> Any:
        """Wait for a message. If the child has ended, raise `ChildProcessError` with the cause."""
        try:
            return pickle.load(self.process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise ChildProcessError(self._cause_of_end()) from None

    def hang_up(self) -> None:
        """Close the pipe to the child, which then behaves as if its parent had died."""
        self.process.stdin.close()

    def _cause_of_end(self) -> str:
        """Return the last lines of the child's standard error, and any signal that killed it."""
        status = self.process.wait()
        self._reader.join(_SECONDS_TO_END)  # A process that the child started may hold the pipe open.
        errors = b"".join(self._errors.copy()).decode(errors="replace").strip()
        if status < 0:
            return f"{errors}\nit was ended by signal {-status} ({signal.strsignal(-status)})".strip()
        return errors or f"it ended with status {status}"


class Children:
    """Starts children from any thread, and stops them together.

    Args:
        variables: Changes to each child's environment.
    """

    def __init__(self, **variables: str) -> None:
        self._variables, self._lock = variables, threading.RLock()
        self._running: list[Child] = []
        self.stopped = False

    @contextmanager
    def start(self, function: Callable[["Parent"], Any], message: Any) -> Iterator[Child]:
        """Start a child, send it one message, and afterwards wait for its end.

        Raises:
            CancelledError: If `stop` has been called.
        """
        with self._lock:
            if self.stopped:
                raise CancelledError
            self._running.append(child := Child(function, **self._variables))
            child.send(message)
        try:
            yield child
        finally:
            child.process.wait()
            child.stop()

    def stop(self) -> None:
        """Hang up on every child, which lets it save its work, and start no more."""
        with self._lock:
            self.stopped = True
            for child in self._running:
                child.hang_up()


class Parent:
    """A child's end of the pipes. Once its parent has gone, `receive` raises `EOFError`."""

    def __init__(self) -> None:
        # Move the messages off standard input and output, which the child's own code may use.
        self._incoming, self._outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def send(self, message: Any) -> None:
        _send(message, self._outgoing)

    def receive(self) -> Any:
        return pickle.load(self._incoming)

    def terminate_on_hang_up(self) -> None:
        """Send this child one SIGTERM when its parent hangs up or dies. It must receive no messages."""

        def watch() -> None:
            os.read(self._incoming.fileno(), 1)
            os.kill(os.getpid(), signal.SIGTERM)

        threading.Thread(target=watch, daemon=True).start()


def _serve(module: str, function: str) -> None:
    parent = Parent()
    getattr(import_module(module), function)(parent)
