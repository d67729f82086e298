"""What a game must define to get every interface."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np

from . import checks
from .bounds import Bounds, StateChecker
from .options import Signature, recording_options
from .records import Field, Record, record_type

if TYPE_CHECKING:
    from .observers import Observer

PLAYING = 0
# Every game can also end in these ways. The first terminates it, and the others truncate it.
ILLEGAL_MOVE, ILLEGAL_STREAK, TIME_LIMIT, ABANDONED = -1, -2, -3, -4
_SHARED_ENDINGS = {
    ILLEGAL_MOVE: "illegal_move",
    ILLEGAL_STREAK: "illegal_streak",
    TIME_LIMIT: "time_limit",
    ABANDONED: "new_game",
}


class Rules(NamedTuple):
    """Functions on one env's `state` record and the game's `tables` record.

    `log` is None unless someone wants the move's events.
    """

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
    show: Callable[..., None] | None = None
    """(rules, state, row): write what the player to move sees, where that is not the cells and extras."""


class Game:
    """One game with its options fixed. It never changes, so any number of envs can share it."""

    title: str = "this game"
    rules: Rules
    endings: tuple[str, ...]
    """The names of the ways in which the game ends."""
    view: str | None = None
    """The "module:Class" that draws it."""
    screens: ClassVar[int] = 1
    """How many phone screens its picture has, side by side."""
    players: ClassVar[int] = 1
    seen_type: ClassVar[np.dtype] = np.dtype(np.int16)
    compiled: bool = True
    """False where the rules are plain Python."""
    twin_id: ClassVar[str | None] = None
    """Then a compiled game that takes the same options and gives the same observations."""
    max_events: int = 512

    board_shape: tuple[int, int]
    cell_values: int
    """A cell holds a number below this, with 0 for empty."""
    extras: Mapping[str, int] = {}
    """What else a player sees, as `state.extras`: each one's name and number of values."""
    board_extras: tuple[str, ...] = ()
    """The extras without which a board's cells could mean two things."""
    hidden_fields: tuple[Field, ...] = ()
    action_names: tuple[str, ...]
    continuous: bool = False
    """Whether the action is one number from -1 to 1. It then has one name, and a mask of one entry."""
    tables: np.ndarray
    """The options and lookup tables that the rules read, from `records.pack`."""
    options: dict[str, Any] = {}  # noqa: RUF012
    """The arguments that make this same game again. They are recorded, but a game may set tidier values."""
    fixed_options: Mapping[str, Any] = {}
    """Options of a base class that a subclass sets itself."""
    start_options: tuple[str, ...] = ()
    """Options that matter only as a game starts, so that states can pass between envs that differ in them."""

    def __init_subclass__(cls) -> None:
        if "__init__" in vars(cls):
            cls.__init__ = recording_options(cls.__init__)

    def __init__(self) -> None:
        """A game with no options needs none of its own."""

    @classmethod
    def create(cls, options: Mapping[str, Any], also_known: Sequence[str] = ()) -> Self:
        Signature(cls.__init__).check(cls.title, options, also_known)
        return cls(**options)

    @classmethod
    def from_saved(cls, options: Mapping[str, Any]) -> Self:
        """From the `options` in a file, which may be a stranger's."""
        return cls.create(options)

    def __reduce__(self) -> tuple[Any, ...]:
        return _recreate, (type(self), self.options)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    @cached_property
    def cell_count(self) -> int:
        return self.board_shape[0] * self.board_shape[1]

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

    @property
    def base(self) -> "Game":
        """The one-player game that is played on each board."""
        return self

    def boards(self, states: np.ndarray) -> list[np.ndarray]:
        """For each board, a view of its states in `base`."""
        return [states]

    def board(self, state: Record) -> np.ndarray:
        return state.cells.reshape(self.board_shape)

    def ending_name(self, code: int) -> str:
        return self.endings[code - 1] if code > 0 else _SHARED_ENDINGS[code]

    def action_error(self, action: Any, where: str = "") -> ValueError:
        names = self.action_names
        if self.continuous:
            allowed = "one number from -1 to 1"
        elif len(names) <= 4:
            allowed = "one of " + ", ".join(f"{number} ({name})" for number, name in enumerate(names))
        else:
            allowed = f"a whole number from 0 ({names[0]}) to {len(names) - 1} ({names[-1]})"
        return ValueError(f"the action{where} must be {allowed}, not {checks.show(action)}")

    def check_action(self, action: Any) -> float:
        """One env's action as a number, or a ValueError."""
        array = np.asarray(action)
        if self.continuous:
            fits = array.shape in ((), (1,)) and array.dtype.kind in "iuf" and array == array
        else:
            fits = array.shape == () and array.dtype.kind in "iu" and 0 <= array < len(self.action_names)
        if not fits:
            raise self.action_error(array.item() if isinstance(action, np.generic) else action)
        return array.item()

    def check_design(self) -> None:
        """For `swipegym check`: raise ValueError for a mistake that does not stop the game from running."""

    def check_start(self, states: np.ndarray) -> None:
        """Raise ValueError if a user's boards are within bounds, but could not occur."""

    def state_bounds(self) -> Bounds:
        """What the rules can safely run on. Extend it for hidden fields."""
        return {
            "cells": (0, self.cell_values - 1),
            "extras": (0, np.array([*self.extras.values()], int) - 1),
            "ending": (ABANDONED, len(self.endings)),
            "stage": (0, 0),
            "score": (-(2**61), 2**62),
            "steps": (0, 2**62),
        }

    @cached_property
    def state_checker(self) -> StateChecker:
        return StateChecker(self.state_type, self.state_bounds())

    def observers(self) -> dict[str, type["Observer"]]:
        """Values of `obs_type` beyond those that every game has."""
        return {}

    def move_info(self, states: np.ndarray) -> dict[str, Any]:
        """What a single env adds to `info` after a step, from its batch of one."""
        return {}

    def progress(self, states: np.ndarray) -> dict[str, np.ndarray]:
        """How far each game got, apart from its score, such as its highest tile."""
        return {}

    def twin(self) -> "Game":
        """A compiled game with discrete actions and the same observations, for agents to plan with."""
        return self

    def from_twin(self, actions: np.ndarray) -> np.ndarray:
        """The twin's actions as this game's."""
        return actions

    def imagine(self, seen: np.ndarray, streams: np.ndarray) -> np.ndarray:
        """States that look like these observations."""
        states = np.zeros(len(seen), self.state_type)
        states["stream"] = streams
        self.lay(states, seen)
        return states

    def lay(self, states: np.ndarray, seen: np.ndarray) -> None:
        """Make states look like these observations."""
        states["cells"], states["extras"] = seen[:, : self.cell_count], seen[:, self.cell_count :]
        self.guess_hidden(states)

    def guess_hidden(self, states: np.ndarray) -> None:
        """Fill in the hidden fields from their cells and extras, as a player would."""

    @cached_property
    def spawn_odds(self) -> np.ndarray:
        """The odds of each value of the new tile, for a game with the rule `spawns`."""
        return np.bincount(bag := self.tables["bag"][0], minlength=self.cell_values) / len(bag)

    def most_points(self, state: Record, moves: int) -> int:
        """No play can score more than this in so many more moves. A forfeit costs that much."""
        raise ValueError(f'{self.title} does not define most_points, which reward="margin" needs')

    def status(self, state: Record) -> dict[str, Any]:
        """What `render_mode="ansi"` shows beside the score."""
        return {}

    def label(self, value: int) -> str:
        """A non-empty cell as text."""
        return str(value)

    def text(self, state: Record) -> str:
        """The board as text, for `render_mode="ansi"`."""
        rows = [[self.label(cell) if cell else "." for cell in row] for row in self.board(state).tolist()]
        width = max(len(label) for row in rows for label in row)
        return "\n".join(" ".join(label.rjust(width) for label in row) for row in rows)


def _recreate(game_class: type[Game], options: dict[str, Any]) -> Game:
    return game_class(**options)
