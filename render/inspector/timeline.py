"""An episode that can be visited at any move, with a judge's verdicts on its moves."""

import heapq
import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from ...envs.batch import Batch
from ...envs.replays.file import MAX_MOVES
from ...envs.replays.replay import Move, Replay

WORST_COUNT = 8
# An episode may never end, so it is played only this far ahead of the move that is wanted.
_MOST_AHEAD = 20_000
_MOST_JUDGED_AT_ONCE = 512


class Verdict(NamedTuple):
    """What a judge makes of one move."""

    values: np.ndarray
    """The value of each of the judge's actions, which is minus infinity if the action is illegal."""
    played: int | None
    """The judge's action that was played, or None if the move was illegal or is not among them."""
    loss: float
    """How much more the best action is worth than the one that was played."""


class Judge(NamedTuple):
    """A stronger agent, whose values show how good each move was."""

    name: str
    values_are: str
    action_names: Sequence[str]
    """The actions that it values. They stand for a continuous action too."""
    rate: Callable[[np.ndarray, Sequence[float]], Sequence[tuple[np.ndarray, int | None, float]]]
    """Takes some states and the action that was played in each, and gives the fields of each `Verdict`."""


class Timeline:
    """The positions of an episode, which are found and judged a little at a time by `work`.

    Position n is the state after n moves. One thread may call `work` while another reads.

    Args:
        replay: The episode. It may still be growing.
        judge: Who judges the moves, if anyone does.
        upcoming: Gives the state after each move, once that move is in `replay`. By default, the replay's own
            moves are played again.
        judged_seat: The only seat whose moves can count as the worst, in a two-player game.
    """

    def __init__(
        self,
        replay: Replay,
        judge: Judge | None = None,
        upcoming: Iterator[np.ndarray] | None = None,
        judged_seat: int | None = None,
    ) -> None:
        self.replay, self.judge, self._judged_seat = replay, judge, judged_seat
        self._upcoming, self._batch = upcoming or replay.positions(), Batch(replay.game, when_over="refuse")
        self.states = [replay.start]
        self.is_complete = False
        """Whether the last position has been found."""
        self.verdicts: dict[int, Verdict] = {}
        """The verdict on the move from each position that has been judged."""
        self.worst: list[int] = []
        """The positions from which the worst moves so far were played, with the very worst first."""
        self._judged_until, self._judged_at_once = 0, 1

    @property
    def last(self) -> int:
        """The latest position that has been found."""
        return len(self.states) - 1

    def mover(self, position: int) -> int:
        """Return the seat that is to move in a position."""
        return int(self.states[position]["turn"][0]) if self.replay.game.players > 1 else 0

    def move(self, position: int) -> Move:
        """Return the move that was played from a position, with its events."""
        action = self.replay.actions[position]
        self._batch.restore(self.states[position])
        return Move(action, self._batch.events(action), self.states[position + 1][0])

    def has_work(self, position: int) -> bool:
        """Return whether `work` has anything to do, for someone who is looking at a position."""
        return self._can_extend(position) or (bool(self.judge) and len(self.verdicts) < self.last)

    def _can_extend(self, position: int) -> bool:
        return not self.is_complete and self.last < position + _MOST_AHEAD

    def work(self, position: int, seconds: float) -> None:
        """Find and judge positions for about some time, beginning with what is needed to show one of them.

        Args:
            position: The position that is being looked at, or waited for.
            seconds: No more work is begun after this long.
        """
        deadline = time.perf_counter() + seconds
        while self.has_work(position) and time.perf_counter() < deadline:
            if self._can_extend(position) and self.last <= position + 1:
                self._extend()
            elif self.judge and position < self.last and position not in self.verdicts:
                self._judge([position])
            elif self._can_extend(position):
                self._extend()
            else:
                self._judge_next(seconds)

    def begin(self) -> Self:
        """Find and judge the first moves, so that nothing is left to compile. Return the timeline."""
        while self.has_work(0) and (self.last < 2 or (self.judge and not self.verdicts)):
            self.work(0, 0.001)
        return self

    def finish(self) -> None:
        """Find and judge every position."""
        while self.has_work(MAX_MOVES):
            self.work(MAX_MOVES, 1.0)

    def _extend(self) -> None:
        states = next(self._upcoming, None) if self.last < MAX_MOVES else None
        if states is None:
            self.is_complete = True
        else:
            self.states.append(states)

    def _judge_next(self, seconds: float) -> None:
        """Judge the earliest moves that are left, in a batch whose size adapts to take about some time."""
        began, batch = time.perf_counter(), range(self._judged_until, self.last)[: self._judged_at_once]
        self._judged_until = batch.stop
        if positions := [position for position in batch if position not in self.verdicts]:
            self._judge(positions)
            count = len(batch) * seconds / 2 / max(time.perf_counter() - began, 1e-6)
            self._judged_at_once = int(min(max(count, 1), 2 * len(batch), _MOST_JUDGED_AT_ONCE))

    def _judge(self, positions: list[int]) -> None:
        assert self.judge
        states = np.concatenate([self.states[each] for each in positions], dtype=self.replay.game.state_type)
        verdicts = self.judge.rate(states, [self.replay.actions[each] for each in positions])
        self.verdicts.update(zip(positions, map(Verdict._make, verdicts), strict=True))
        own = [each for each in positions if self._judged_seat in (None, self.mover(each))]
        mistakes = [each for each in own if self.verdicts[each].loss > 0]
        self.worst = heapq.nlargest(
            WORST_COUNT, self.worst + mistakes, lambda each: (self.verdicts[each].loss, -each)
        )
