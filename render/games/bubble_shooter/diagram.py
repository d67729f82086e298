"""Bubble Shooter's picture for a vision-language model. It is to scale, so that angles can be judged."""

import math

import numpy as np
from PIL import Image, ImageDraw

from ....envs.bubble_shooter.field import CANNON_X, CANNON_Y, COLUMNS, ROW_HEIGHT, SAFE_ROWS, WIDTH, centre
from ....envs.bubble_shooter.rules import LOADED, STAGGER
from ....envs.game import Game
from ....envs.state.records import Record
from ...diagram import Diagram
from ...drawing.marks import font
from .colours import CANDY

_UNIT = 40
_PROTRACTOR_RADIUS = 3.2 * _UNIT


class BubbleDiagram(Diagram):
    legend = "The picture is to scale. The loaded bubble is in the cannon at the bottom, among marked angles."

    def __init__(self, game: Game) -> None:
        self.game, self.shape = game, (round((CANNON_Y + 0.8) * _UNIT), round(WIDTH * _UNIT), 3)
        self._backdrop = Image.new("RGB", (self.shape[1], self.shape[0]), "white")
        pen, line = ImageDraw.Draw(self._backdrop), (1 + (SAFE_ROWS - 1) * ROW_HEIGHT) * _UNIT
        pen.rectangle((0, 0, self.shape[1] - 1, self.shape[0] - 1), outline="black", width=2)
        pen.line((0, line, self.shape[1], line), "red", 2)
        for angle in range(10, 171, 20):
            way = np.array([-math.cos(math.radians(angle)), -math.sin(math.radians(angle))])
            cannon = np.array([CANNON_X, CANNON_Y]) * _UNIT
            pen.line([*cannon, *cannon + way * (_PROTRACTOR_RADIUS - 20)], "grey")
            pen.text(tuple(cannon + way * _PROTRACTOR_RADIUS), f"{angle}°", "black", font(16), "mm")

    def draw(self, state: Record, seat: int) -> np.ndarray:
        pen = ImageDraw.Draw(image := self._backdrop.copy())
        bubbles = [
            (centre(*divmod(cell, COLUMNS), int(state.extras[STAGGER])), value)
            for cell, value in enumerate(state.cells.tolist())
        ]
        for (x, y), value in [*bubbles, ((CANNON_X, CANNON_Y), int(state.extras[LOADED]))]:
            if value:
                fill = tuple(round(255 * (0.3 + 0.7 * each)) for each in CANDY[value][:3])
                pen.ellipse([_UNIT * each for each in (x - 0.5, y - 0.5, x + 0.5, y + 0.5)], fill, "black")
                pen.text((x * _UNIT, y * _UNIT), self.game.label(value), "black", font(22), "mm")
        return np.array(image)
