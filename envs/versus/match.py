"""What the two-player games share.

A match is a `Game` whose state holds whole one-player states, its `boards`, and whose rules call theirs.
So it gets batches, replays and agents as any game does. The two seats always move in turn.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from gymnasium import spaces

from .. import checks
from ..bounds import Bounds
from ..compiling import shared_rule
from ..game import ILLEGAL_MOVE, PLAYING, Game
from ..observers import Observer
from ..records import Field, Record, pack
from ..registry import find_spec, from_saved

MAX_CYCLES = 10**6
MOVE_CAP = 1
"""The first of a match's endings. Its board's follow."""
_COUNTS = 2**62


@shared_rule
def credit(state: Record, seat: int, board: Record, points: int) -> int:
    board.score += points
    state.scores[seat] += points
    return points


@shared_rule
def pass_turn(state: Record) -> None:
    if state.turn:
        state.cycles_left -= 1
    state.turn = 1 - state.turn


@shared_rule
def leader(first: int, second: int) -> int:
    return 1 if first > second else -1 if first < second else 0


@shared_rule
def conclude(state: Record, tables: Record, board_ending: int, outcome: int) -> int:
    """The end of a match's `judge`. `outcome` is how it would stand for the first seat if it ended now."""
    ending = MOVE_CAP + board_ending if board_ending else MOVE_CAP if state.cycles_left == 0 else PLAYING
    state.outcome = outcome if ending else 0
    state.payoff = state.scores[0] - state.scores[1] if tables.pays_margin else state.outcome
    return ending


@shared_rule
def show(rules: Any, state: Record, row: np.ndarray) -> None:
    """Of each pair, the mover's comes first: boards, scores and queues. Then the cycles left and the seat."""
    seat, place = np.int64(state.turn), 0
    for nth in range(len(state.boards)):
        board = state.boards[(seat + nth) % len(state.boards)]
        rules.show_board(rules, board, row[place:])
        place += len(board.cells) + len(board.extras)
    row[place], row[place + 1] = state.scores[seat], state.scores[1 - seat]
    for nth in range(len(state.queues)):
        row[place + 2 + nth] = state.queues[(seat + nth) % 2]
    row[-2], row[-1] = state.cycles_left, seat


class MatchObserver(Observer):
    def space(self) -> spaces.Space:
        return spaces.Box(0, self.game.value_counts - 1, dtype=np.int64)


class Match(Game):
    """`screens` is also its number of boards."""

    players = 2
    seen_type = np.dtype(np.int64)
    cell_count = 0  # pyright: ignore[reportAssignmentType]
    seats: ClassVar[tuple[str, str]] = ("player_0", "player_1")
    """PettingZoo's names for them."""
    scoring_seats: ClassVar[tuple[int, ...]] = (0, 1)
    more_fields: ClassVar[tuple[Field, ...]] = ()

    def _set_up(self, base_id: str, base: Game, max_cycles: int, reward: str, **tables: Any) -> None:
        if base.players != 1:
            raise ValueError(f"game must be a one-player game, not {base.title}")
        self._base, self.base_id = base, find_spec(base_id).id
        self.start_options = (*base.start_options, "max_cycles")
        self.board_shape, self.cell_values = base.board_shape, base.cell_values
        self.compiled, self.continuous, self.action_names = base.compiled, base.continuous, base.action_names
        self.endings, self.max_events = ("move_cap", *base.endings), self.screens * (base.max_events + 16)
        self.view = base.view and self.view
        self.max_cycles = checks.whole_number("max_cycles", max_cycles, 1, MAX_CYCLES)
        self.pays_margin = checks.one_of("reward", reward, ("win", "margin")) == "margin"
        self.options = {**base.options, "max_cycles": self.max_cycles, "reward": reward}
        self.tables = pack(
            board=base.tables, **tables, max_cycles=self.max_cycles, pays_margin=self.pays_margin
        )
        self._queues = 2 * (self.screens - 1)
        self.hidden_fields = (
            ("boards", base.state_type, (self.screens,)),
            ("scores", "i8", (2,)),
            ("queues", "i8", (self._queues,)),
            ("cycles_left", "i8"),
            ("payoff", "i8"),
            ("turn", "u1"),
            ("outcome", "i1"),
            *self.more_fields,
        )

    @classmethod
    def from_saved(cls, options: Mapping[str, Any]) -> Self:
        if "game" in options:  # The one-player game vets its own part.
            own = ("game", "max_cycles", "reward")
            from_saved(options["game"], {name: value for name, value in options.items() if name not in own})
        return cls.create(options)

    @cached_property
    def value_counts(self) -> np.ndarray:
        tallies = [_COUNTS] * (2 + self._queues)
        return np.array([*np.tile(self.base.value_counts, self.screens), *tallies, MAX_CYCLES + 1, 2])

    def observers(self) -> dict[str, type[Observer]]:
        return {"cells": MatchObserver}

    @cached_property
    def _other_side(self) -> np.ndarray:
        sizes = [len(self.base.value_counts) * self.screens, 2, self._queues]
        boards, scores, queues, rest = np.split(np.arange(len(self.value_counts)), np.cumsum(sizes))
        return np.concatenate(
            [boards.reshape(self.screens, -1)[::-1].ravel(), scores[::-1], queues[::-1], rest]
        )

    def seen_by_other(self, seen: np.ndarray) -> np.ndarray:
        """One seat's observation, or a batch of them, as the other seat's."""
        other = seen.take(self._other_side, axis=-1)
        other.T[-1] = 1 - other.T[-1]
        return other

    @property
    def base(self) -> Game:
        return self._base

    def boards(self, states: np.ndarray) -> list[np.ndarray]:
        return [states["boards"][:, nth] for nth in range(self.screens)]

    def lay(self, states: np.ndarray, seen: np.ndarray) -> None:
        """The seat whose observation it is moves next."""
        states["turn"], states["cycles_left"], width = seen[:, -1], seen[:, -2], len(self.base.value_counts)
        seen = np.where(seen[:, -1:], self.seen_by_other(seen), seen)
        tallies = seen[:, self.screens * width : -2]
        states["scores"], states["queues"], states["score"] = (
            tallies[:, :2],
            tallies[:, 2:],
            tallies[:, :2].sum(1),
        )
        for nth, boards in enumerate(self.boards(states)):
            self.base.lay(boards, seen[:, nth * width : (nth + 1) * width])
        self.guess_hidden(states)

    def state_bounds(self) -> Bounds:
        own = {"turn": (0, 1), "outcome": (-1, 1), "cycles_left": (0, MAX_CYCLES)}
        tallies = dict.fromkeys(("scores", "queues"), (0, _COUNTS - 1))
        return {**super().state_bounds(), "boards": self.base.state_bounds(), **own, **tallies}

    def from_twin(self, actions: np.ndarray) -> np.ndarray:
        return self.base.from_twin(actions)

    def outcomes(self, states: np.ndarray) -> np.ndarray:
        """1 where the first seat has won, and -1 where the second has."""
        return np.where(states["ending"] == ILLEGAL_MOVE, np.where(states["turn"], 1, -1), states["outcome"])

    def results(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """One agent's outcomes, from the final states of games in which it had the first and second seats."""
        return np.array([self.outcomes(first), -self.outcomes(second)])

    def payoffs(self, states: np.ndarray) -> np.ndarray:
        """The sum of the first seat's rewards so far. The second seat's is its negative.

        A forfeit costs no less than playing on could lose.
        """
        payoffs = states["payoff"].astype(float)
        for env in np.flatnonzero(states["ending"] == ILLEGAL_MOVE):
            state = states[env]
            cost = (
                self.base.most_points(state.boards[0], 2 * int(state.cycles_left)) if self.pays_margin else 1
            )
            payoffs[env] += cost if state.turn else -cost
        return payoffs

    def progress(self, states: np.ndarray) -> dict[str, np.ndarray]:
        return self.base.progress(states["boards"][..., 0])

    def status(self, state: Record) -> dict[str, Any]:
        shown = {"score": "{} to {}".format(*state.scores), "cycles left": state.cycles_left}
        return shown | {"to move": self.seats[state.turn]} | self.base.status(state.boards[0])

    def text(self, state: Record) -> str:
        return self.base.text(state.boards[0])
