"""Gamepads, through pyglet's controller interface."""

import contextlib
from collections.abc import Callable
from typing import Any

_BUTTONS = {"a": "confirm", "start": "pause", "b": "pause", "y": "hint", "back": "new_game"}
_DPAD = {"up": (0, 1), "right": (1, 0), "down": (0, -1), "left": (-1, 0)}


class Gamepads:
    def __init__(self, on_down: Callable[[str], Any], on_up: Callable[[str], Any]) -> None:
        self._on_down, self._on_up = on_down, on_up
        self._controllers: list[Any] = []
        self._held: set[str] = set()
        self._manager: Any = None

    def discover(self) -> None:
        with contextlib.suppress(OSError):  # There is no /dev/input, or it may not be read.
            from pyglet.input import ControllerManager

            self._manager = ControllerManager()
            self._manager.push_handlers(on_connect=self.connect, on_disconnect=self.disconnect)
            for controller in self._manager.get_controllers():
                self.connect(controller)

    def connect(self, controller: Any) -> None:
        from pyglet.input import DeviceException

        with contextlib.suppress(DeviceException):
            controller.open()
            controller.push_handlers(on_button_press=self._on_button, on_dpad_motion=self._on_dpad)
            self._controllers.append(controller)

    def disconnect(self, controller: Any) -> None:
        if controller in self._controllers:
            self._controllers.remove(controller)
            self._on_dpad(controller, (0, 0))

    def _on_button(self, controller: Any, button: str) -> None:
        if button in _BUTTONS:
            self._on_down(_BUTTONS[button])
            self._on_up(_BUTTONS[button])

    def _on_dpad(self, controller: Any, vector: Any) -> None:
        held = {name for name, (x, y) in _DPAD.items() if x * vector[0] + y * vector[1] > 0.5}
        for name in sorted(held - self._held):
            self._on_down(name)
        for name in self._held - held:
            self._on_up(name)
        self._held = held

    def rumble(self, strength: float, seconds: float) -> None:
        for controller in self._controllers:
            with contextlib.suppress(OSError):  # It has no motor, or was just unplugged.
                (controller.rumble_play_strong if strength > 0.6 else controller.rumble_play_weak)(
                    strength, seconds
                )

    def close(self) -> None:
        while self._controllers:
            self._controllers.pop().close()
        if self._manager:
            self._manager.pop_handlers()
