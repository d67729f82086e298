"""Gamepads, through pyglet's controller interface."""

import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyglet.input import Controller, ControllerManager

_BUTTONS = {"a": "confirm", "start": "pause", "b": "pause", "y": "hint", "back": "new_game"}
_BUTTONS |= {"leftshoulder": "front", "rightshoulder": "back"}
_DIRECTIONS = {"up": (0, 1), "right": (1, 0), "down": (0, -1), "left": (-1, 0)}
# A stick must go further to begin a direction than to keep it, so that a tremor makes no second move.
_PUSHED, _KEPT = 0.65, 0.3
_PARTS = ("dpad", "leftstick", "rightstick")


class Gamepads:
    """Reports every gamepad's buttons and directions as input kinds, to `on_down` and `on_up`."""

    def __init__(self, on_down: Callable[..., None], on_up: Callable[[str], object]) -> None:
        self._on_down, self._on_up = on_down, on_up
        self._controllers: list[Controller] = []
        self._held: dict[str, set[str]] = {part: set() for part in _PARTS}
        self._manager: ControllerManager | None = None

    def discover(self) -> None:
        with contextlib.suppress(OSError):  # There is no /dev/input, or it may not be read.
            from pyglet.input import ControllerManager

            self._manager = ControllerManager()
            self._manager.push_handlers(on_connect=self.connect, on_disconnect=self.disconnect)
            for controller in self._manager.get_controllers():
                self.connect(controller)

    def connect(self, controller: "Controller") -> None:
        from pyglet.input import DeviceException

        with contextlib.suppress(DeviceException):
            controller.open()
            controller.push_handlers(
                on_button_press=self._on_button, on_dpad_motion=self._on_dpad, on_stick_motion=self._on_motion
            )
            self._controllers.append(controller)

    def disconnect(self, controller: "Controller") -> None:
        if controller in self._controllers:
            self._controllers.remove(controller)
            for part in _PARTS:
                self._on_motion(controller, part, (0, 0))

    def _on_button(self, controller: "Controller", button: str) -> None:
        if button in _BUTTONS:
            self._on_down(_BUTTONS[button])
            self._on_up(_BUTTONS[button])

    def _on_dpad(self, controller: "Controller", vector: tuple[float, float]) -> None:
        self._on_motion(controller, "dpad", vector)

    def _on_motion(self, controller: "Controller", part: str, vector: tuple[float, float]) -> None:
        """Report the directions of the d-pad or a stick.

        The left stick acts as WASD, one direction at a time. The right stick turns the camera.
        """
        before, prefix = self._held[part], "look_" if part == "rightstick" else ""
        reach = {name: x * vector[0] + y * vector[1] for name, (x, y) in _DIRECTIONS.items()}
        held = {name for name in reach if reach[name] > (_KEPT if name in before else _PUSHED)}
        if part == "leftstick" and len(held) > 1:
            held = held & before or {max(held, key=reach.__getitem__)}
        for name in sorted(held - before):
            self._on_down(prefix + name, part == "leftstick")
        for name in before - held:
            self._on_up(prefix + name)
        self._held[part] = held

    def rumble(self, strength: float, seconds: float) -> None:
        for controller in self._controllers:
            with contextlib.suppress(OSError):  # The gamepad has no motor, or was just unplugged.
                play = controller.rumble_play_strong if strength > 0.6 else controller.rumble_play_weak
                play(strength, seconds)

    def close(self) -> None:
        while self._controllers:
            self._controllers.pop().close()
        if self._manager:
            self._manager.pop_handlers()
