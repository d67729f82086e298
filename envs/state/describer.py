"""What a game tells of its states: in observations, in `info` and as text."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from .. import boards
from ..game import ABANDONED, ILLEGAL_MOVE, ILLEGAL_STREAK, PLAYING, TIME_LIMIT, Game
from ..registry import plug_in
from .records import Record

_SHARED_ENDINGS = {
    PLAYING: "",
    ILLEGAL_MOVE: "illegal_move",
    ILLEGAL_STREAK: "illegal_streak",
    TIME_LIMIT: "time_limit",
    ABANDONED: "new_game",
}


class Describer:
    observers: Mapping[str, Any] = {
        "cells": "swipegym.envs.adapters.observations:Observer",
        "onehot": "swipegym.envs.adapters.observations:OneHotObserver",
        "planes": "swipegym.envs.adapters.observations:PlaneObserver",
    }
    """For each `obs_type`, a class or its path."""
    renderers: Mapping[str, Any] = {
        "pixels": "swipegym.render.sprites.observer:PixelObserver",
        "text": "swipegym.envs.adapters.text:TextObserver",
    }
    """The same, for those that cannot be turned back into cells."""
    obs_dtype = np.dtype(np.int16)
    """Of `obs_type="cells"`. With a narrower one, stable-baselines3 overflows when it sums the counts."""
    progress_name: str | None = None
    """The key in `info` of what the rule `progress` gives."""

    def __init__(self, game: Any) -> None:
        self.game, self.causes = game, _SHARED_ENDINGS | dict(enumerate(game.endings, 1))

    def move_info(self, states: np.ndarray) -> dict[str, Any]:
        """What a single env adds to `info`, from its batch of one. It must always have the same shape."""
        return {}

    def ending_infos(self, endings: np.ndarray, progress: np.ndarray) -> list[dict[str, Any]]:
        """For each finished game, how far it got and why it ended."""
        rows = zip(endings.tolist(), progress.tolist(), strict=True)
        if self.progress_name:
            return [{self.progress_name: reached, "cause": self.causes[code]} for code, reached in rows]
        return [{"cause": self.causes[code]} for code, _ in rows]

    def status(self, state: Record) -> dict[str, Any]:
        """What is shown beside the score."""
        return dict(zip(self.game.extras, state.extras.tolist(), strict=True))

    def instructions(self) -> str:
        """The rules, for a first prompt. By default, they are the docstring of the game's class."""
        own = (
            each.__doc__ for each in type(self.game).__mro__ if not each.__module__.startswith("swipegym.")
        )
        return (
            next(filter(None, [*own][:-1]), "Score as many points as you can.") + " A dot is an empty cell."
        )

    def text(self, state: Record) -> str:
        """The board, for prompts and for `render_mode="ansi"`. Bars and blank lines part its squares."""
        labels = [self.game.label(cell) if cell else "." for cell in state.cells.tolist()]
        width = max(map(len, labels))
        return self._template.format(*(label.rjust(width) for label in labels))

    @cached_property
    def _template(self) -> str:
        bands = boards.squares(self.game.board_shape).swapaxes(1, 2).tolist()
        return "\n\n".join(
            "\n".join(" | ".join(" ".join(f"{{{cell}}}" for cell in part) for part in row) for row in band)
            for band in bands
        )


def describer_of(game: Game) -> Describer:
    return plug_in(game, "describer")
