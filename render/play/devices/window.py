"""The window, through pyglet."""

import sys
import time
from collections import deque
from collections.abc import Iterator

import pyglet

from ...controls import Input
from ...drawing.canvas import Backdrop, Draw
from ...drawing.geometry import HEIGHT, WIDTH, Letterbox, Point
from ...gl.context import RenderError, claim, has_display, open_window
from .gamepads import Gamepads

DEFAULT_SIZE = (405, 720)
FRAME_SECONDS = 1 / 60
# The rest of the display is for a title bar, and a task bar or dock.
_SHARE_OF_SCREEN = 0.88
_KEYS = {
    **dict.fromkeys(("UP", "W"), "up"),
    **dict.fromkeys(("RIGHT", "D"), "right"),
    **dict.fromkeys(("DOWN", "S"), "down"),
    **dict.fromkeys(("LEFT", "A"), "left"),
    **dict.fromkeys(("SPACE", "ENTER", "NUM_ENTER"), "confirm"),
    **dict.fromkeys(("PLUS", "EQUAL", "NUM_ADD"), "faster"),
    **dict.fromkeys(("MINUS", "NUM_SUBTRACT"), "slower"),
    **{"Q": "front", "E": "back", "I": "look_up", "L": "look_right", "K": "look_down", "J": "look_left"},
    **{"P": "pause", "H": "hint", "N": "new_game", "M": "music", "ESCAPE": "escape"},
    **{"HOME": "first", "END": "last", "T": "take_over", "BACKSPACE": "erase"},
    **{f"{prefix}_{digit}": f"digit {digit}" for digit in range(10) for prefix in ("", "NUM")},
}


class Window:
    """A real window, which shows frames at a steady rate and turns its events into inputs.

    Raises:
        RenderError: If there is no display, or OpenGL cannot start.
    """

    def __init__(self) -> None:
        if not has_display():
            raise RenderError("this needs a display, and none answers. `swipegym record` works without one")
        from pyglet.window import key, mouse

        from ...gl.painter import Painter

        # Sizes are in pixels. By default, a Mac would take them for points.
        pyglet.options.dpi_scaling = "real"
        screen = pyglet.display.get_display().get_default_screen()
        self._scale = screen.get_scale()
        pixels = self._scale if sys.platform == "darwin" else 1  # A Mac gives its screen's size in points.
        self._room = (screen.width * pixels * _SHARE_OF_SCREEN, screen.height * pixels * _SHARE_OF_SCREEN)
        width, height = self._fitted(*(side * self._scale for side in DEFAULT_SIZE))
        self._window = open_window(
            width=width, height=height, caption="swipegym", resizable=True, vsync=False
        )
        self._window.set_minimum_size(int(width / pixels / 3), int(height / pixels / 3))
        self._window.push_handlers(self)
        self._painter = Painter()
        self._commands = {getattr(key, name): command for name, command in _KEYS.items()}
        self._second_keys = {key.W, key.A, key.S, key.D}
        self._main_button = mouse.LEFT
        self._inputs = deque[Input]()
        self._pressed_at: tuple[float, float] | None = None
        self._frame_due = 0.0
        self._extent: Point = (WIDTH, HEIGHT)
        self.held: set[str] = set()
        self.closed = False
        self.gamepads = Gamepads(self._on_down, self.held.discard)
        self.gamepads.discover()

    def _fitted(self, width: float, height: float) -> tuple[int, int]:
        zoom = min(1, self._room[0] / width, self._room[1] / height)
        return round(width * zoom), round(height * zoom)

    def set_title(self, title: str) -> None:
        self._window.set_caption(title)

    def wait_for_frame(self) -> None:
        """Sleep until the next frame is due."""
        time.sleep(max(self._frame_due - time.perf_counter(), 0))

    def poll(self) -> Iterator[Input]:
        """Return the unread inputs. The close button takes effect here.

        If the caller stops reading, as a menu does at a choice, the rest wait for the next call.
        """
        claim()
        if not self.closed:
            self._window.dispatch_events()
            pyglet.app.platform_event_loop.step(0)  # Gamepads are read here.
            pyglet.clock.tick()
        if any(each.kind == "quit" for each in self._inputs):
            self.close()
        return self._unread()

    def _unread(self) -> Iterator[Input]:
        while self._inputs:
            yield self._inputs.popleft()

    def skip_frame(self) -> None:
        """Let a frame's time pass without drawing."""
        self._frame_due = max(self._frame_due + FRAME_SECONDS, time.perf_counter())

    def show(self, backdrop: Backdrop, draw: Draw) -> None:
        """Draw a frame, first resizing the window if the picture's width has changed.

        Args:
            backdrop: The part of the frame that never changes.
            draw: Draws the rest of the frame.
        """
        if not self.closed:
            if backdrop.extent != self._extent:
                width, height = self._window.get_size()
                self._window.set_size(*self._fitted(width * backdrop.extent[0] / self._extent[0], height))
                self._extent = backdrop.extent
            self._window.switch_to()
            self._painter.present(self._window.get_framebuffer_size(), backdrop, draw)
            self._window.flip()
            self.skip_frame()

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            self.gamepads.close()
            self._window.switch_to()
            self._painter.delete()
            self._window.close()

    def _on_down(self, command: str, is_second: bool = False) -> None:
        self.held.add(command)
        self._inputs.append(Input(command, is_second=is_second))

    def _on_pointer(self, kind: str, x: float, y: float) -> None:
        size = self._window.get_framebuffer_size()
        x, y = x + 0.5, size[1] - (y + 0.5)
        if kind == "press":
            self._pressed_at = (x, y)
        from_x, from_y = self._pressed_at or (x, y)
        pulled = ((x - from_x) / self._scale, (y - from_y) / self._scale)
        at = Letterbox.fit(size[0], size[1], self._extent).logical(x, y)
        self._inputs.append(Input(kind, *at, pulled))

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        if symbol in self._commands:
            self._on_down(self._commands[symbol], symbol in self._second_keys)
        return True

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self.held.discard(self._commands.get(symbol, ""))

    def on_deactivate(self) -> None:
        self.held.clear()

    def on_close(self) -> bool:
        self._inputs.append(Input("quit"))
        return True

    def on_resize(self, width: int, height: int) -> bool:
        self._inputs.append(Input("resize"))
        return True

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        if button == self._main_button:
            self._on_pointer("press", x, y)

    def on_mouse_drag(self, x: float, y: float, *_: object) -> None:
        if self._pressed_at:
            self._on_pointer("drag", x, y)

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        if button == self._main_button and self._pressed_at:
            self._on_pointer("release", x, y)
            self._pressed_at = None

    def on_mouse_motion(self, x: float, y: float, *_: object) -> None:
        self._on_pointer("hover", x, y)
