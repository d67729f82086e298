"""The observer of `obs_type="vision"`, which shows a model the board as a picture beside its prompt."""

from typing import Any

import numpy as np
from gymnasium import spaces

from ..game import Game
from ..registry import resolve
from ..state.describer import describer_of
from ..state.records import Record
from .text import TextObserver


class VisionObserver(TextObserver):
    """Makes a dict of an "image" of the board, and a "prompt" that has no board."""

    def __init__(self, game: Game, conversation: bool = False) -> None:
        self._diagram = resolve(describer_of(game).diagram)(game)
        super().__init__(game, conversation)

    def _legend(self) -> str:
        return self._diagram.legend

    def _board(self, state: Record, seat: int) -> list[str]:
        return []

    def space(self) -> spaces.Space:
        return spaces.Dict(image=spaces.Box(0, 255, self._diagram.shape, np.uint8), prompt=super().space())

    def observe(self, state: Record, note: float = 0, seat: int = 0, has_score: bool = True) -> Any:
        return {"image": self._diagram.draw(state, seat), "prompt": self.prompt(state, note, seat, has_score)}

    def batched(self, observations: tuple[Any, ...]) -> Any:
        images, prompts = zip(*(each.values() for each in observations), strict=True)
        return {"image": np.stack(images), "prompt": prompts}
