"""The process's one hidden OpenGL context: a window where there is a display, and EGL where there is none."""

import os
import sys
import threading
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

import pyglet

from ...envs.system.signals import STOPS, keeping

if TYPE_CHECKING:
    from pyglet.window import BaseWindow

_INSTALL = "On Debian or Ubuntu: sudo apt-get install libegl1 libgl1 libgl1-mesa-dri libglu1-mesa"


class RenderError(RuntimeError):
    """Frames cannot be drawn in this process or on this machine. The message says why."""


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
    """Choose between a display and EGL. Pyglet reads its options only once, so the first choice stands.

    Returns:
        Whether a visible window can be opened.
    """
    if "pyglet.gl" not in sys.modules:
        pyglet.options.headless = pyglet.options.headless or not _display_answers()
        pyglet.options.shadow_window = False
        pyglet.options.debug_gl = False
    # On a Mac, loading the event loop installs signal handlers that exit without running `finally`.
    with keeping(*STOPS), suppress(ImportError):
        import_module("pyglet.app")
    return not pyglet.options.headless


class _Owner:
    process: int | None = None
    thread: threading.Thread | None = None


def claim() -> None:
    """Check that this thread of this process owns OpenGL. Using it from another would hang or crash."""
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


def open_window(**options: Any) -> "BaseWindow":
    """Open a pyglet window with an OpenGL 3.3 context, or raise `RenderError`."""
    claim()
    where = "on the display (unset DISPLAY to draw without it)" if has_display() else "through EGL"
    try:
        from pyglet import gl, window

        config = gl.Config(major_version=3, minor_version=3, double_buffer=True)  # pyright: ignore
        return window.Window(config=config, **options)  # pyright: ignore[reportAbstractUsage]
    except Exception as error:  # Each platform and missing library fails in its own way.
        raise RenderError(f"cannot start OpenGL 3.3 {where}: {error!r}. {_INSTALL}") from error


@cache
def _hidden_window() -> "BaseWindow":
    return open_window(width=1, height=1, visible=False)


def use_hidden_context() -> None:
    claim()
    window = _hidden_window()
    if pyglet.gl.current_context is not window.context:
        window.switch_to()
