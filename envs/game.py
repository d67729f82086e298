"""The `Game` base class and its `Rules`, which are all that a game defines to get every interface."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from .state.game_options import recording_options
from .state.records import Field, pack, record_type
from .symmetry import Symmetry

PLAYING = 0
# The endings that all games share. The first terminates an episode, and the others truncate it.
ILLEGAL_MOVE, ILLEGAL_STREAK, TIME_LIMIT, ABANDONED = -1, -2, -3, -4
NO_MOVE = -1
"""The action of a text reply that names no move. It is illegal, even where every action is legal."""


class _Functions(NamedTuple):
    start: Callable[..., None]
    act: Callable[..., int]
    chance: Callable[..., int]
    judge: Callable[..., int]
    preview: Callable[..., int] | None = None
    spawns: Callable[..., bool] | None = None
    most_points: Callable[..., int] | None = None
    progress: Callable[..., int] | None = None
    show: Callable[..., None] | None = None


class Rules(_Functions):
    """The functions that define a game. The first four are required.

    Each function works on one env's `state` record, and reads the game's `tables` record. In a compiled game,
    mark each with `rule`. `log` is None unless the caller wants the move's events: pass it to `emit`.

    Args:
        start: `start(state, tables, deal)` begins an episode on a zeroed state. If `deal` is false, the cells
            already hold a board that the user gave.
        act: `act(state, tables, action, log)` plays the deterministic part of a legal action, and returns its
            points.
        chance: `chance(state, tables, log)` finishes the move with whatever is random, and returns any
            further points.
        judge: `judge(state, tables)` sets `state.legal` and `state.won`. It returns 0 if the episode
            continues, and otherwise the ending's position in `Game.endings`, counted from 1.
        preview: A function that replaces `act` in afterstates. A game needs one if its `act` plays the random
            part of the move too.
        spawns: `spawns(afterstate)` returns whether a new tile will appear. Give it only if `chance` does
            nothing but call `sliding.spawn` with `tables.bag`.
        most_points: `most_points(state, tables, moves)`, in plain Python, returns an upper bound on the
            points of the next `moves` moves. It sets the penalty for forfeiting a match.
        progress: `progress(state, tables)` returns how far the episode has got, such as its level.
            `Describer.progress_name` is its key in `info`.
        show: `show(rules, state, row)` writes the observation of the player to move into `row`. By default,
            the observation is the cells and then the extras.
    """

    def _replace(self, /, **changes: Any) -> Self:  # pyright: ignore[reportIncompatibleMethodOverride]
        """Copy the rules with changes. Replacing `act` or `chance` drops the optional rules tied to it."""
        claims = {"act": ("preview", "most_points"), "chance": ("spawns", "most_points")}
        return super()._replace(
            **{claim: None for name in changes for claim in claims.get(name, ())} | changes
        )


class Game:
    """The base class of every game. An instance is one game with its options fixed.

    A subclass must set `title`, `rules`, `board_shape`, `cell_values` and `action_names`. The arguments of
    its `__init__` are the game's options. A game never changes once it is made, so any number of envs can
    share it.

    `help(env)` shows the subclass's docstring, which may have the sections "Observation:", "Actions:",
    "Reward:", "Endings:" and "Args:".
    """

    title: str
    """The name that people see."""
    rules: Rules
    """The functions that play the game."""
    board_shape: tuple[int, ...]
    """The board's two to four lengths. The last two are the numbers of rows and columns."""
    cell_values: int
    """The number of values that a cell can hold, including 0 for an empty cell."""
    action_names: tuple[str, ...]
    """The name of each action."""

    endings: tuple[str, ...] = ("no_moves",)
    """The names of the ways in which the rules can end an episode."""
    extras: Mapping[str, int] = {}
    """The name and number of values of each entry of `state.extras`, which a player sees beside the board."""
    hidden_fields: tuple[Field, ...] = ()
    """The name, numpy dtype and optional shape of each field of the state that a player does not observe."""
    tables: np.ndarray = pack(unused=0)
    """The options and lookup tables that the rules read. Make it with `pack`."""
    options: dict[str, Any] = {}  # noqa: RUF012
    """The arguments that make this game again. They are recorded for you, but a game may normalise them."""
    continuous: bool = False
    """Whether the action is one number from -1 to 1. The game then has one action name and one mask entry."""
    compiled: bool = True
    """Whether numba compiles the rules. Set it to False for rules in plain Python."""
    players: ClassVar[int] = 1
    """The number of players."""

    # Each plug-in is a class that takes the game, or its "module:Class" path. The defaults suit any game.
    reader: str | type = "swipegym.envs.state.reader:Reader"
    """The `Reader` class, which checks users' states and positions, and builds states from them."""
    describer: str | type = "swipegym.envs.state.describer:Describer"
    """The `Describer` class, which turns states into observations, `info` and text."""
    view: str | type = "swipegym.render.tabletop.grid:GridView"
    """The `View` class, which draws the game and takes a person's moves."""
    profile: str | type = "swipegym.agents.profiles:Profile"
    """The `Profile` class, which holds the game's search heuristic, networks and hyperparameters."""

    def __init_subclass__(cls) -> None:
        if "__init__" in vars(cls):
            cls.__init__ = recording_options(cls.__init__)

    def __init__(self) -> None:
        """Make the game. In a subclass, the arguments are the game's options."""

    def label(self, value: int) -> str:
        """Name a tile, for text and for the default view.

        Args:
            value: The value of a cell that is not empty.

        Returns:
            The tile's name. By default, that is the value itself.
        """
        return str(value)

    def symmetries(self) -> Sequence[Symmetry]:
        """Declare the ways to turn a position into another that plays the same. `swipegym check` tests them.

        Returns:
            Enough symmetries for all the others to be combinations of them. By default, there are none.
        """
        return ()

    def __reduce__(self) -> tuple[Any, ...]:
        return _recreate, (type(self), self.options)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    @cached_property
    def cell_count(self) -> int:
        """The number of cells on the board."""
        return math.prod(self.board_shape)

    @cached_property
    def value_counts(self) -> np.ndarray:
        """The number of values of each entry of a "cells" observation."""
        return np.array([self.cell_values] * self.cell_count + list(self.extras.values()))

    @cached_property
    def state_type(self) -> np.dtype:
        """The numpy dtype of one env's state. `Record` describes its fields."""
        return record_type(
            [
                ("cells", "u1", (self.cell_count,)),
                ("extras", "u1", (len(self.extras),)),
                ("legal", "i1", (len(self.action_names),)),
                ("stream", "u8"),
                ("score", "i8"),
                ("steps", "i8"),
                ("illegal_streak", "u1"),
                ("stage", "u1"),
                ("ending", "i1"),
                ("won", "?"),
                *self.hidden_fields,
            ]
        )


# Runs' checkpoints name this function and each game's class by their paths, so neither may move.
def _recreate(game_class: type[Game], options: dict[str, Any]) -> Game:
    return game_class(**options)
