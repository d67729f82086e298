"""Works a real window on a virtual display, as a person would."""

import ctypes
import queue
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import numpy as np
import pytest
from harness import environment
from PIL import ImageGrab

from swipegym.render.drawing.geometry import Letterbox

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's X11, EGL, fork or /proc")


def eventually(check, seconds=90):
    """Generous, since a first run compiles and the machine may be busy."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


@contextmanager
def virtual_display(size):
    """Skips the test on other systems. On Linux, a missing Xvfb is a failure."""
    if sys.platform != "linux":
        pytest.skip("needs Linux, with Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


class App:
    """A program with one window, which sits at the display's top left."""

    screens = 1

    def __init__(self, display, *arguments, size=(405, 720), python=sys.executable, **variables):
        self.display, self.size = display, size
        self._variables = environment(DISPLAY=display, **variables)
        command = [python, "-u", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.process = subprocess.Popen(command, text=True, env=self._variables, **pipes)
        self._lines = queue.Queue()
        self._reader = threading.Thread(
            target=lambda: [self._lines.put(line) for line in self.process.stdout]
        )
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self._reader.join()
        self.process.__exit__(None, None, None)

    def line(self):
        try:
            return self._lines.get(timeout=90).strip()
        except queue.Empty:
            self.process.kill()
            raise AssertionError(self.process.stderr.read()) from None

    def ends(self):
        """Its exit status and what it said on standard error."""
        return self.process.wait(60), self.process.stderr.read()

    def xdotool(self, *arguments):
        return subprocess.run(
            ["xdotool", *map(str, arguments)], env=self._variables, capture_output=True
        ).stdout

    def window(self, title="swipegym"):
        found = eventually(lambda: self.xdotool("search", "--onlyvisible", "--name", title))
        self.xdotool("mousemove", 2, 2)
        return int(found.split()[0])

    def pixel(self, x, y):
        scale, left, top = Letterbox.fit(*self.size, (360 * self.screens, 640))
        return int(left + x * scale), int(top + y * scale)

    def click(self, point):
        self.xdotool("mousemove", *self.pixel(*point[:2]), "click", 1)

    def drag(self, across, down, start=(180, 330)):
        x, y = self.pixel(*start)
        path = [("mousemove", x + across * n // 4, y + down * n // 4) for n in range(1, 5)]
        self.xdotool("mousemove", x, y, "mousedown", 1, *sum(path, ()), "mouseup", 1)

    def keys(self, *names):
        self.xdotool("key", *names)

    def resize(self, *size):
        self.xdotool("windowsize", "--sync", self.window(), *size)
        self.size = size

    def picture(self):
        return np.asarray(ImageGrab.grab((0, 0, *self.size), xdisplay=self.display), int)

    def shows(self, point, colour, within=14):
        x, y = self.pixel(*point[:2])
        return np.abs(self.picture()[y, x] - 255 * np.array(colour[:3])).max() <= within

    def press_close_button(self):
        """Sends what a window manager would."""
        from pyglet.libs.x11 import xlib  # It loads libX11, which other systems lack.

        window, connection = self.window(), xlib.XOpenDisplay(self.display.encode())
        event = xlib.XEvent()
        event.xclient.type, event.xclient.window, event.xclient.format = xlib.ClientMessage, window, 32
        event.xclient.message_type = xlib.XInternAtom(connection, b"WM_PROTOCOLS", False)
        event.xclient.data.l[0] = xlib.XInternAtom(connection, b"WM_DELETE_WINDOW", False)
        xlib.XSendEvent(connection, window, False, 0, ctypes.byref(event))
        xlib.XCloseDisplay(connection)
