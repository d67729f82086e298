"""Takes pictures of a stage, off screen."""

from functools import cache
from typing import Any

import numpy as np

from ..envs.game import Game
from ..envs.state.records import Record
from .drawing.canvas import Backdrop, Draw
from .drawing.geometry import HEIGHT, WIDTH
from .gl.context import use_hidden_context
from .stage import Stage


@cache
def _painter() -> Any:
    from .gl.painter import Painter  # It imports pyglet's GL, which must wait until the context is chosen.

    return Painter()


def photograph(size: tuple[int, int], backdrop: Backdrop, draw: Draw) -> np.ndarray:
    use_hidden_context()
    return _painter().picture(size, backdrop, draw)


class Camera:
    def __init__(self, game: Game, size: tuple[int, int] | None = None, symbols: bool = False) -> None:
        self.stage = Stage(game, symbols)
        self.size = size or (WIDTH * self.stage.view.screens, HEIGHT)

    def frame(self, now: float) -> np.ndarray:
        return photograph(self.size, self.stage.backdrop, lambda canvas: self.stage.draw(canvas, now))

    def still(self, state: Record) -> np.ndarray:
        self.stage.show(state)
        return self.frame(0.0)
