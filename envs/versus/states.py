"""A match's reader, describer and observers, which apply the one-player game's to each board."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from ..adapters.observations import MarkingObserver, Observer, PlaneObserver
from ..registry import from_saved
from ..state.bounds import Bounds
from ..state.describer import Describer, describer_of
from ..state.reader import Reader, reader_of
from ..state.records import Record
from .match import MAX_CYCLES, TALLY_VALUES, Match


class MatchReader(Reader):
    """Checks a match's states, and builds states from boards and observations."""

    game: Match

    def __init__(self, game: Match) -> None:
        super().__init__(game)
        self._board = reader_of(game.base)
        self.board_extras, self.exclusive_options = self._board.board_extras, self._board.exclusive_options
        self.start_options = (*self._board.start_options, "max_cycles")

    @staticmethod
    def check_saved(options: Mapping[str, Any]) -> None:
        if "game" in options:  # The one-player game checks its own options.
            own = ("game", "max_cycles", "reward")
            from_saved(options["game"], {name: value for name, value in options.items() if name not in own})

    def check_design(self) -> None:
        self._board.check_design()

    def bounds(self) -> Bounds:
        own = {"turn": (0, 1), "outcome": (-1, 1), "cycles_left": (0, MAX_CYCLES)}
        tallies = dict.fromkeys(("scores", "queues"), (0, TALLY_VALUES - 1))
        return {**super().bounds(), "boards": self._board.bounds(), **own, **tallies}

    def check_start(self, states: np.ndarray) -> None:
        for boards in states["boards"].T:
            self._board.check_start(boards)

    def lay_board(self, states: np.ndarray, cells: np.ndarray, extras: Mapping[str, np.ndarray]) -> None:
        for boards in states["boards"].T:
            self._board.lay_board(boards, cells, extras)

    def lay(self, states: np.ndarray, obs: np.ndarray) -> None:
        """Set states from observations. The seat that an observation belongs to moves next."""
        states["turn"], states["cycles_left"] = obs[:, -1], obs[:, -2]
        obs = np.where(obs[:, -1:], self.game.opponent_obs(obs), obs)
        width = len(self.game.base.value_counts)
        tallies = obs[:, self.game.board_count * width : -2]
        states["scores"], states["queues"] = tallies[:, :2], tallies[:, 2:]
        states["score"] = tallies[:, :2].sum(1)
        for nth, boards in enumerate(states["boards"].T):
            self._board.lay(boards, obs[:, nth * width : (nth + 1) * width])


class MatchObserver(Observer):
    """The "cells" observation of a match. Its space is a `Box`, since scores have no small bound."""

    def space(self) -> spaces.Space:
        return spaces.Box(0, self.game.value_counts - 1, dtype=np.int64)


class MatchPlaneObserver(MarkingObserver):
    """The "planes" observation of a match.

    Each board's one-player planes come first. Then each remaining entry n of the "cells" observation, such as
    a score, has a plane that is filled with log₂(1 + n).
    """

    game: Match

    def __init__(self, game: Match) -> None:
        super().__init__(game)
        self._board, boards = PlaneObserver(game.base), game.board_count
        self._entries, self._planes = boards * len(game.base.value_counts), boards * self._board.shape[0]
        self.shape = (self._planes + len(game.value_counts) - self._entries, *game.board_shape)

    def space(self) -> spaces.Space:
        highest = np.append(np.ones(self._planes), np.log2(self.game.value_counts[self._entries :]))
        highest = np.repeat(highest, self.game.base.cell_count).reshape(self.shape)
        return spaces.Box(0, highest.astype(np.float32))

    def encode(self, obs: np.ndarray, states: np.ndarray) -> np.ndarray:
        cells, boards = self.game.base.cell_count, obs[:, : self._entries]
        planes = np.empty((len(obs), self.shape[0], cells), np.float32)
        marks = self._board.encode(boards.reshape(len(obs) * self.game.board_count, -1), states)
        planes[:, : self._planes] = marks.reshape(len(obs), -1, cells)
        planes[:, self._planes :] = np.log2(1 + obs[:, self._entries :, None])
        return planes.reshape(len(obs), *self.shape)

    def decode(self, observations: np.ndarray) -> np.ndarray:
        boards = self._board.decode(observations[:, : self._planes].reshape(-1, *self._board.shape))
        logarithms = observations.reshape(len(observations), self.shape[0], -1)[:, self._planes :, 0]
        counts = np.rint(np.exp2(logarithms, dtype=float)).astype(np.int64) - 1
        return np.column_stack([boards.reshape(len(observations), -1), counts])


class MatchDescriber(Describer):
    """Makes a match's observations, `info` and text. A match has no pixel observations."""

    observers = {"cells": MatchObserver, "planes": MatchPlaneObserver}  # noqa: RUF012
    renderers = {name: Describer.renderers[name] for name in ("text", "vision")}  # noqa: RUF012
    diagram = "swipegym.render.diagram:MatchDiagram"
    obs_dtype = np.dtype(np.int64)

    def __init__(self, game: Match) -> None:
        super().__init__(game)
        self._board = describer_of(game.base)
        self.progress_name = self._board.progress_name if game.rules.progress else None

    def instructions(self) -> str:
        return self._board.instructions()

    def goal(self, seat: int) -> str:
        return """You and an opponent take turns on one board, and each keeps the points of their own moves.
            Your goal is to have the higher score when the game ends, or when no rounds are left."""

    def legend(self) -> str:
        return self._board.legend()

    def facts(self, state: Record, seat: int) -> dict[str, Any]:
        scores = {"your score": state.scores[seat], "opponent's score": state.scores[1 - seat]}
        return (
            scores
            | {"rounds left": state.cycles_left}
            | self._board.status(state.boards[seat % len(state.boards)])
        )

    def legal_moves(self, state: Record) -> str:
        same_moves = self.game.action_names == self.game.base.action_names
        return self._board.legal_moves(state) if same_moves else super().legal_moves(state)

    def status(self, state: Record) -> dict[str, Any]:
        shown = {"score": "{} to {}".format(*state.scores), "cycles left": state.cycles_left}
        return shown | {"to move": self.game.seats[state.turn]} | self._board.status(state.boards[0])

    def text(self, state: Record) -> str:
        return self._board.text(state.boards[0])
