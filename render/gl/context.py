"""The process's one hidden OpenGL context: a window where there is a display, and EGL where there is none."""

import os
import sys
import threading
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

import pyglet

from ...envs.system.signals import STOPS, keeping

_INSTALL = "On Debian or Ubuntu: sudo apt-get install libegl1 libgl1 libgl1-mesa-dri libglu1-mesa"


class RenderError(RuntimeError):
    """Frames cannot be drawn here, for the reason given."""


def _display_answers() -> bool:
    if sys.platform != "linux":
        return True
    if not os.environ.get("DISPLAY"):
        return False
    try:
        from pyglet.libs.x11 import xlib
    except ImportError:
        return False
    connection = xlib.XOpenDisplay(None)
    if connection:
        xlib.XCloseDisplay(connection)
    return bool(connection)


@cache
def has_display() -> bool:
    """Pyglet takes its options once, when its GL module is imported, so the first answer stands."""
    if "pyglet.gl" not in sys.modules:
        pyglet.options.headless = pyglet.options.headless or not _display_answers()
        pyglet.options.shadow_window = False
        pyglet.options.debug_gl = False
    # On a Mac, loading the event loop takes these signals over, to exit past every `finally`.
    with keeping(*STOPS), suppress(ImportError):
        import_module("pyglet.app")
    return not pyglet.options.headless


class _Owner:
    process: int | None = None
    thread: threading.Thread | None = None


def claim() -> None:
    """A context belongs to one thread of one process. Using it from another hangs or crashes."""
    if _Owner.process is None:
        _Owner.process, _Owner.thread = os.getpid(), threading.current_thread()
    elif _Owner.process != os.getpid():
        raise RenderError(
            "cannot render in a process that was forked after its parent had rendered: "
            "start workers with 'spawn' or 'forkserver'"
        )
    elif _Owner.thread is not threading.current_thread():
        name = _Owner.thread and _Owner.thread.name
        raise RenderError(f"a process renders from one thread only, and {name} was first")


def open_window(**options: Any) -> Any:
    claim()
    where = "on the display (unset DISPLAY to draw without it)" if has_display() else "through EGL"
    try:
        from pyglet import gl, window

        config = gl.Config(major_version=3, minor_version=3, double_buffer=True)  # pyright: ignore
        return window.Window(config=config, **options)  # pyright: ignore[reportAbstractUsage]
    except Exception as error:  # Each platform and missing library fails in its own way.
        raise RenderError(f"cannot start OpenGL 3.3 {where}: {error!r}. {_INSTALL}") from error


@cache
def _hidden_window() -> Any:
    return open_window(width=1, height=1, visible=False)


def use_hidden_context() -> None:
    claim()
    window = _hidden_window()
    if pyglet.gl.current_context is not window.context:
        window.switch_to()
