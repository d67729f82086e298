"""`Reader` checks the states and positions that users give, because compiled rules check nothing."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ..game import ABANDONED, Game
from ..registry import plug_in
from .bounds import Bounds, StateChecker


class Reader:
    """The plug-in that checks users' states, boards and observations, and builds states from them.

    The defaults suit any game. To change one, subclass this class, and name the subclass as the game's
    `reader`.

    Args:
        game: The game whose states are read.
    """

    board_extras: Mapping[str, int] = {}
    """The extras that a "board" passed to `reset` must come with, and the number of values of each."""
    start_options: tuple[str, ...] = ()
    """The options that affect only an episode's start. States can pass between envs that differ in them."""
    exclusive_options: tuple[str, ...] = ()
    """Options that are alternatives, such as `size` and `shape`. Giving one replaces a saved run's other."""
    secrets: tuple[str, ...] = ()
    """Eight-byte hidden fields that `get_state` leaves out, as it does the RNG, unless `include_rng`."""

    def __init__(self, game: Game) -> None:
        self.game: Any = game  # A subclass reads its own game's attributes.

    @staticmethod
    def check_saved(options: Mapping[str, Any]) -> None:
        """Raise `ValueError` for options that an untrusted file may not set. The game is not yet made.

        Args:
            options: The options in a replay or a weights file.
        """

    def check_design(self) -> None:
        """Raise `ValueError` for a mistake that does not stop the game running. `swipegym check` calls it."""

    def bounds(self) -> Bounds:
        """State the values on which the rules can safely run. Extend the result for hidden fields.

        Returns:
            The lowest and highest values of each field. A state outside these bounds is refused.
        """
        game = self.game
        return {
            "cells": (0, game.cell_values - 1),
            "extras": (0, np.array([*game.extras.values()], int) - 1),
            "ending": (ABANDONED, len(game.endings)),
            "stage": (0, 0),
            "score": (-(2**61), 2**62),
            "steps": (0, 2**62),
        }

    @cached_property
    def checker(self) -> StateChecker:
        """The compiled check of states against `bounds`."""
        return StateChecker(self.game.state_type, self.bounds())

    def check_start(self, states: np.ndarray) -> None:
        """Raise `ValueError` for starting positions that are within bounds, but could not occur in play.

        Args:
            states: The states that were built from the user's boards or observations.
        """

    def lay_board(self, states: np.ndarray, cells: np.ndarray, extras: Mapping[str, np.ndarray]) -> None:
        """Write users' boards into states. It runs both before and after the game's `start` rule.

        Args:
            states: The states to change in place.
            cells: A flat board for each state.
            extras: For each of `board_extras`, an array with a value for each state.
        """
        states["cells"] = cells
        for name, values in extras.items():
            states["extras"][:, [*self.game.extras].index(name)] = values

    def lay(self, states: np.ndarray, obs: np.ndarray) -> None:
        """Write observations into states. It runs both before and after the game's `start` rule.

        Hidden fields keep the values that `start` gives them. Override this method to derive them from the
        observation.

        Args:
            states: The states to change in place.
            obs: A "cells" observation for each state.
        """
        cells = self.game.cell_count
        states["cells"], states["extras"] = obs[:, :cells], obs[:, cells:]


def reader_of(game: Game) -> Reader:
    """Return a game's reader, which is made on first use."""
    return plug_in(game, "reader")
