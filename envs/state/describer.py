"""`Describer` turns a game's states into observations, `info` and text."""

from collections.abc import Mapping
from functools import cached_property
from itertools import compress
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
    """The plug-in that turns a game's states into observations, `info` and text.

    The defaults suit any game. To change one, subclass this class, and name the subclass as the game's
    `describer`.

    Args:
        game: The game to describe.

    Attributes:
        causes: The name of each ending's code.
    """

    observers: Mapping[str, str | type] = {
        "cells": "swipegym.envs.adapters.observations:Observer",
        "onehot": "swipegym.envs.adapters.observations:OneHotObserver",
        "planes": "swipegym.envs.adapters.observations:PlaneObserver",
    }
    """The observer class, or its path, for each `obs_type` that can be converted back to "cells"."""
    renderers: Mapping[str, str | type] = {
        "pixels": "swipegym.render.sprites.observer:PixelObserver",
        "text": "swipegym.envs.adapters.text:TextObserver",
        "vision": "swipegym.envs.adapters.vision:VisionObserver",
    }
    """The observer class, or its path, for each `obs_type` that cannot be converted back."""
    diagram: str | type = "swipegym.render.diagram:Diagram"
    """The class, or its path, that draws the picture of `obs_type="vision"`."""
    obs_dtype = np.dtype(np.int16)
    """The dtype of "cells". A narrower one overflows when stable-baselines3 sums the space's `nvec`."""
    progress_name: str | None = None
    """The key in `info` for the result of the game's `progress` rule, or None to leave it out."""

    def __init__(self, game: Game) -> None:
        self.game: Any = game  # A subclass reads its own game's attributes.
        self.causes = _SHARED_ENDINGS | dict(enumerate(game.endings, 1))

    def move_info(self, states: np.ndarray) -> dict[str, Any]:
        """Add to the `info` of a single env. By default, nothing is added.

        Args:
            states: An array that holds the env's one state.

        Returns:
            Further entries for `info`. Their keys, types and shapes must be the same at every step.
        """
        return {}

    def ending_infos(self, endings: np.ndarray, progress: np.ndarray) -> list[dict[str, Any]]:
        """Describe how some finished episodes ended.

        Args:
            endings: The code of each episode's ending.
            progress: The result of the `progress` rule for each episode.

        Returns:
            A dict for each episode, with its "cause", and its progress if the game has a `progress_name`.
        """
        rows = zip(endings.tolist(), progress.tolist(), strict=True)
        if self.progress_name:
            return [{self.progress_name: reached, "cause": self.causes[code]} for code, reached in rows]
        return [{"cause": self.causes[code]} for code, _ in rows]

    def status(self, state: Record) -> dict[str, Any]:
        """Choose what to show beside the score, in text and in the default view.

        Args:
            state: One env's state.

        Returns:
            The values to show, by name. By default, they are the game's extras.
        """
        return dict(zip(self.game.extras, state.extras.tolist(), strict=True))

    def instructions(self) -> str:
        """Explain the rules to a language model, which may see the board as text or as a picture.

        Returns:
            The rules in words. By default, they are the docstring of your game's class.
        """
        own = (
            each.__doc__ for each in type(self.game).__mro__ if not each.__module__.startswith("swipegym.")
        )
        return next(filter(None, [*own][:-1]), "")

    def goal(self, seat: int) -> str:
        """Tell a language model what it plays for.

        Args:
            seat: The model's seat, which is 0 in a one-player game.

        Returns:
            A sentence or more.
        """
        return "Your goal is to score as many points as you can before the game ends."

    def legend(self) -> str:
        """Explain to a language model how `text` writes the board.

        Returns:
            A sentence or more.
        """
        return "A dot is an empty cell."

    def facts(self, state: Record, seat: int) -> dict[str, Any]:
        """Choose what a prompt states above the board.

        Args:
            state: One env's state.
            seat: The seat that the prompt is for.

        Returns:
            The values by name. By default, they are the score and the `status`.
        """
        return {"score": state.score} | self.status(state)

    def text_for(self, state: Record, seat: int) -> str:
        """Write the board for one seat's prompt.

        Args:
            state: One env's state.
            seat: The seat that the prompt is for.

        Returns:
            By default, what `text` returns.
        """
        return self.text(state)

    def legal_moves(self, state: Record) -> str:
        """List the legal moves for a prompt.

        Args:
            state: One env's state.

        Returns:
            By default, their names with commas between them.
        """
        return ", ".join(compress(self.game.action_names, state.legal.tolist()))

    def text(self, state: Record) -> str:
        """Write the board as text, for prompts and for `render_mode="ansi"`.

        Args:
            state: One env's state.

        Returns:
            Rows of tile labels, with a dot for an empty cell. On a board with more than two axes, bars and
            blank lines separate the squares.
        """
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
    """Return a game's describer, which is made on first use."""
    return plug_in(game, "describer")
