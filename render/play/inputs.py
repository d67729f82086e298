"""What a person does, whether by mouse, keys or gamepad."""

from typing import NamedTuple

from ...envs.sliding import SWIPES

DIRECTIONS = SWIPES
POINTER = ("press", "drag", "release", "hover")


class Input(NamedTuple):
    kind: str
    """One of `POINTER` or `DIRECTIONS`, or a command such as "confirm" or "pause"."""
    x: float = 0.0
    y: float = 0.0
    """The pointer's place on the 360 × 640 screen."""
    pulled: tuple[float, float] = (0.0, 0.0)
    """How far it is from where it was pressed, in the display's logical pixels."""
