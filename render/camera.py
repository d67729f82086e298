"""Renders a stage off screen, to arrays of pixels."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from ..envs.game import Game
from ..envs.state.records import Record
from .drawing.canvas import Backdrop, Draw
from .drawing.geometry import HEIGHT, WIDTH
from .gl.context import use_hidden_context
from .stage import Stage

if TYPE_CHECKING:
    from .gl.painter import Painter


@cache
def _painter() -> "Painter":
    from .gl.painter import Painter  # Pyglet's GL must not be imported until the context is chosen.

    return Painter()


def render_frames(size: tuple[int, int], backdrop: Backdrop, draws: Iterable[Draw]) -> Iterator[np.ndarray]:
    """Render frames in the process's hidden OpenGL context. Render nothing else until the last is given.

    Args:
        size: The frames' width and height, in pixels.
        backdrop: The part of a frame that never changes.
        draws: Each draws the rest of one frame.

    Returns:
        An iterator of new `uint8` RGBA arrays of shape (height, width, 4).

    Raises:
        RenderError: If OpenGL cannot start, or belongs to another thread or to a parent process.
    """
    use_hidden_context()
    return _painter().pictures(size, backdrop, draws)


def render_frame(size: tuple[int, int], backdrop: Backdrop, draw: Draw) -> np.ndarray:
    """Render one frame as `render_frames` does, and return a new RGB array of shape (height, width, 3)."""
    (rgba,), rgb = render_frames(size, backdrop, [draw]), np.empty((*size[::-1], 3), np.uint8)
    for channel in range(3):  # Mesa takes four times as long to leave the alpha out.
        rgb[..., channel] = rgba[..., channel]
    return rgb


class Camera:
    """Renders the frames of one game, for `render_mode="rgb_array"` and for videos.

    Args:
        game: The game to draw.
        size: The frames' width and height, in pixels. The default is 360 × 640 for each of the view's
            screens.
        symbols: Whether to mark colours with shapes too, for colour-blind players.
    """

    def __init__(self, game: Game, size: tuple[int, int] | None = None, symbols: bool = False) -> None:
        self.stage = Stage(game, symbols)
        self.size = size or (WIDTH * self.stage.view.screens, HEIGHT)

    def frame(self, now: float) -> np.ndarray:
        """Render `stage` at one moment.

        Args:
            now: The time on the stage's clock, in seconds.

        Returns:
            A new `uint8` RGB array of shape (height, width, 3).
        """
        return render_frame(self.size, self.stage.backdrop, lambda canvas: self.stage.draw(canvas, now))

    def still(self, state: Record) -> np.ndarray:
        """Render a state at rest, in place of whatever `stage` was showing.

        Args:
            state: The state to draw.

        Returns:
            A new `uint8` RGB array of shape (height, width, 3).
        """
        self.stage.show(state)
        return self.frame(0.0)
