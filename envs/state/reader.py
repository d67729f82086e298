"""How a game takes what comes from outside. Compiled rules check nothing, so this does."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ..game import ABANDONED, Game
from ..registry import plug_in
from .bounds import Bounds, StateChecker


class Reader:
    board_extras: Mapping[str, int] = {}
    """The extras without which a board's cells could mean two things, with their numbers of values."""
    start_options: tuple[str, ...] = ()
    """Options that matter only as a game starts, so that states can pass between envs that differ in them."""
    exclusive_options: tuple[str, ...] = ()
    """Options that say one thing in different ways, so that giving one replaces a run's other."""
    secrets: tuple[str, ...] = ()
    """Fields of eight bytes that a player may not see. `get_state` treats them as it does the stream."""

    def __init__(self, game: Any) -> None:
        self.game = game

    @staticmethod
    def check_saved(options: Mapping[str, Any]) -> None:
        """Refuse options that a stranger's file may not set, before the game is made of them."""

    def check_design(self) -> None:
        """For `swipegym check`: refuse a mistake that does not stop the game from running."""

    def bounds(self) -> Bounds:
        """What the rules can safely run on. Extend it for hidden fields."""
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
        return StateChecker(self.game.state_type, self.bounds())

    def check_start(self, states: np.ndarray) -> None:
        """Refuse positions that are within bounds, but could not occur."""

    def lay_board(self, states: np.ndarray, cells: np.ndarray, extras: Mapping[str, np.ndarray]) -> None:
        states["cells"] = cells
        for name, values in extras.items():
            states["extras"][:, [*self.game.extras].index(name)] = values

    def lay(self, states: np.ndarray, obs: np.ndarray) -> None:
        """Make states look like these observations. Hidden fields stay as `start` sets them, unless a
        subclass works them out from what is seen."""
        cells = self.game.cell_count
        states["cells"], states["extras"] = obs[:, :cells], obs[:, cells:]


def reader_of(game: Game) -> Reader:
    return plug_in(game, "reader")
