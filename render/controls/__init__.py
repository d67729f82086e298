"""A person's inputs, by mouse, keys or gamepad, and the controls that turn them into actions."""

from collections.abc import Collection
from typing import NamedTuple

from ...envs.sliding import SWIPES
from ...envs.state.records import Record
from ..drawing.canvas import Canvas

DIRECTIONS = SWIPES
STEPS = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}
FURTHER_KEYS = {"front": "Q", "back": "E", "north": "W", "east": "D", "south": "S", "west": "A"}
"""The key for each move along a board's third or fourth axis."""
POINTER = ("press", "drag", "release", "hover")


class Input(NamedTuple):
    """One thing that a person did, whatever the device."""

    kind: str
    """One of `POINTER` or `DIRECTIONS`, or a command such as "confirm" or "pause"."""
    x: float = 0.0
    y: float = 0.0
    """With `x`, the pointer's position on the 360 × 640 screen."""
    pulled: tuple[float, float] = (0.0, 0.0)
    """How far the pointer is from where it was pressed, in the display's logical pixels."""
    is_second: bool = False
    """Whether a direction is from WASD or a stick, and not from the arrows or the d-pad."""


class Controls:
    """Turns a person's inputs into a game's actions, and draws what helps in choosing one."""

    how_to_key = ""
    """Tells apart two sets of controls for one game, so that each shows its how-to line once."""

    def feed(self, event: Input) -> float | None:
        """Take one input.

        Args:
            event: What the person did.

        Returns:
            The action that the input completes, which may be illegal, or else None.
        """
        raise NotImplementedError

    def hold(self, held: Collection[str], seconds: float) -> None:
        """Respond to the keys that are held down. This is called once a frame.

        Args:
            held: The input kinds whose keys are down, such as "left".
            seconds: The time since the last frame.
        """

    def suggest(self, action: float, now: float) -> None:
        """Show a hint.

        Args:
            action: The action that the hint recommends.
            now: The time on the stage's clock, in seconds.
        """
        raise NotImplementedError

    def is_animating(self, now: float) -> bool:
        """Say whether the controls need every frame. An idle window draws only a few a second.

        Args:
            now: The time on the stage's clock, in seconds.

        Returns:
            Whether anything that the controls draw is moving.
        """
        return False

    def draw(self, canvas: Canvas, state: Record, now: float) -> None:
        """Draw the cursor, buttons or hint over the board.

        Args:
            canvas: The canvas to draw on.
            state: The current state.
            now: The time on the stage's clock, in seconds.
        """
        raise NotImplementedError
