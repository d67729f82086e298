"""What a game must define to get every interface: its schema, its rules and its options."""

import math
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from .state.game_options import recording_options
from .state.records import Field, pack, record_type

PLAYING = 0
# Every game can also end in these ways. The first terminates it, and the others truncate it.
ILLEGAL_MOVE, ILLEGAL_STREAK, TIME_LIMIT, ABANDONED = -1, -2, -3, -4
NO_MOVE = -1
"""The action of a reply that names none. It is an illegal move, even where every action is legal."""


class _Functions(NamedTuple):
    start: Callable[..., None]
    """(state, tables, deal): begin a game on a zeroed state. Unless `deal`, its cells are already set."""
    act: Callable[..., int]
    """(state, tables, action, log): play a legal action up to where chance comes in. Returns its points."""
    chance: Callable[..., int]
    """(state, tables, log): finish the move with whatever is random. Returns further points."""
    judge: Callable[..., int]
    """(state, tables): set `state.legal` and `state.won`. Returns 0, or 1 + an index into `endings`."""
    preview: Callable[..., int] | None = None
    """Takes `act`'s place in afterstates, for a game whose `act` finds it cheaper to play the whole move."""
    spawns: Callable[..., bool] | None = None
    """(afterstate): where all that chance does is `sliding.spawn` from the tables' bag, whether it will."""
    most_points: Callable[..., int] | None = None
    """(state, tables, moves), in plain Python: no play scores more in so many moves. It prices a forfeit."""
    progress: Callable[..., int] | None = None
    """(state, tables): how far the game has got, such as its level. The describer names it for `info`."""
    show: Callable[..., None] | None = None
    """(rules, state, row): write what the player to move sees, where that is not the cells and extras."""


class Rules(_Functions):
    """Functions on one env's `state` record and the game's `tables` record. The first four are the game.

    `log` is None unless someone wants the move's events.
    """

    def _replace(self, /, **changes: Any) -> Self:  # pyright: ignore[reportIncompatibleMethodOverride]
        """What was said of a rule is dropped with it, unless it is said again."""
        claims = {"act": ("preview", "most_points"), "chance": ("spawns", "most_points")}
        return super()._replace(
            **{claim: None for name in changes for claim in claims.get(name, ())} | changes
        )


class Game:
    """One game with its options fixed. It never changes, so any number of envs can share it."""

    title: str
    rules: Rules
    board_shape: tuple[int, ...]
    """Two to four lengths. The last two are of rows and columns."""
    cell_values: int
    """A cell holds a number below this, with 0 for empty."""
    action_names: tuple[str, ...]

    endings: tuple[str, ...] = ("no_moves",)
    """The names of the ways in which the game ends."""
    extras: Mapping[str, int] = {}
    """What else a player sees, as `state.extras`: each one's name and number of values."""
    hidden_fields: tuple[Field, ...] = ()
    """What else the rules keep in a state: each one's name, numpy type and perhaps shape."""
    tables: np.ndarray = pack(unused=0)
    """The options and lookup tables that the rules read, from `pack`."""
    options: dict[str, Any] = {}  # noqa: RUF012
    """The arguments that make this same game again. They are recorded, but a game may set tidier values."""
    continuous: bool = False
    """Whether the action is one number from -1 to 1. It then has one name, and a mask of one entry."""
    compiled: bool = True
    """False where the rules are plain Python."""
    players: ClassVar[int] = 1

    # Each of these is a class that takes the game, or its "module:Class" path. The defaults suit any game.
    reader: Any = "swipegym.envs.state.reader:Reader"
    """Checks the states, boards and observations that users give, and makes states of them."""
    describer: Any = "swipegym.envs.state.describer:Describer"
    """Makes observations, `info` and text of states."""
    view: Any = "swipegym.render.tabletop.grid:GridView"
    """Draws the game, and takes a person's moves."""
    profile: Any = "swipegym.agents.profiles:Profile"
    """Says how agents search and learn in it."""

    def __init_subclass__(cls) -> None:
        if "__init__" in vars(cls):
            cls.__init__ = recording_options(cls.__init__)

    def __init__(self) -> None:
        """Its arguments are the game's options."""

    def label(self, value: int) -> str:
        """A non-empty cell as text."""
        return str(value)

    def __reduce__(self) -> tuple[Any, ...]:
        return _recreate, (type(self), self.options)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    @cached_property
    def cell_count(self) -> int:
        return math.prod(self.board_shape)

    @cached_property
    def value_counts(self) -> np.ndarray:
        """How many values each entry of the default observation takes."""
        return np.array([self.cell_values] * self.cell_count + list(self.extras.values()))

    @cached_property
    def state_type(self) -> np.dtype:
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


# Runs' checkpoints name this function and each game's class by their paths, so those must stay.
def _recreate(game_class: type[Game], options: dict[str, Any]) -> Game:
    return game_class(**options)
