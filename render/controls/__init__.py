"""What a person does, whether by mouse, keys or gamepad, and the controls that make actions of it."""

from collections.abc import Collection
from typing import NamedTuple

from ...envs.sliding import SWIPES
from ...envs.state.records import Record
from ..drawing.canvas import Canvas

DIRECTIONS = SWIPES
STEPS = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}
FURTHER_KEYS = {"front": "Q", "back": "E", "north": "W", "east": "D", "south": "S", "west": "A"}
"""Of the moves along a third and a fourth axis."""
POINTER = ("press", "drag", "release", "hover")


class Input(NamedTuple):
    kind: str
    """One of `POINTER` or `DIRECTIONS`, or a command such as "confirm" or "pause"."""
    x: float = 0.0
    y: float = 0.0
    """The pointer's place on the 360 × 640 screen."""
    pulled: tuple[float, float] = (0.0, 0.0)
    """How far it is from where it was pressed, in the display's logical pixels."""
    is_second: bool = False
    """Whether a direction is from WASD or a stick, and not from the arrows or the d-pad."""


class Controls:
    """Turn inputs into a game's actions, and draw what helps a player to choose one."""

    lesson = ""
    """Tells their how-to line from another of the same game, since each is shown until its first move."""

    def feed(self, event: Input) -> float | None:
        """The action that this input completes, if any."""
        raise NotImplementedError

    def hold(self, held: Collection[str], seconds: float) -> None:
        """Each frame, with the keys that are down."""

    def suggest(self, action: float, now: float) -> None:
        """Show a hint."""
        raise NotImplementedError

    def is_lively(self, now: float) -> bool:
        """Whether what they draw is moving."""
        return False

    def draw(self, canvas: Canvas, state: Record, now: float) -> None:
        raise NotImplementedError
