"""The stage's clock in a window: how fast moves play, and when their sounds are due."""

import math

from ...envs.replays.replay import Move
from ...envs.state.records import Record
from ..sound.cues import Cue
from ..stage import Stage
from .devices.window import FRAME_SECONDS
from .frontend import Frontend

SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 16, 64)
_HURRY = 5.0


class Playback:
    def __init__(self, stage: Stage, frontend: Frontend, speed: float) -> None:
        self._stage, self._frontend, self.speed = stage, frontend, speed
        self._cues: list[Cue] = []
        self.now = 0.0

    @property
    def at_rest(self) -> bool:
        return self.now >= self._stage.rests_at

    def show(self, state: Record, opening: bool) -> None:
        self._stage.show(state, self.now if opening else -math.inf)
        self.forget_cues()

    def add(self, cues: list[Cue]) -> None:
        self._cues += cues

    def forget_cues(self) -> None:
        self._cues.clear()

    @property
    def next_start(self) -> float:
        """When an agent's next move begins: as the last one rests, but at most one frame ago."""
        return min(max(self._stage.rests_at, self.now - self.speed * FRAME_SECONDS), self.now)

    def nudge(self, action: int) -> None:
        self._cues += self._stage.nudge(action, self.now)

    def begin(self, move: Move, by_hand: bool) -> None:
        """Begin a move's animation one frame in the past, so that the very next frame shows it moving."""
        self._cues += self._stage.play(move, self.now - FRAME_SECONDS if by_hand else self.next_start)

    def advance(self, seconds: float, hurried: bool) -> None:
        """Advance the clock. With `hurried`, a move plays faster, because another is waiting."""
        self.now += seconds * self.speed * (_HURRY if hurried and not self.at_rest else 1)

    def change_speed(self, faster: bool) -> None:
        if faster:
            self.speed = next((speed for speed in SPEEDS if speed > self.speed), SPEEDS[-1])
        else:
            self.speed = next((speed for speed in SPEEDS[::-1] if speed < self.speed), SPEEDS[0])

    def cycle_speed(self) -> None:
        """Go one speed faster, or from the fastest to the slowest."""
        self.speed = next((speed for speed in SPEEDS if speed > self.speed), SPEEDS[0])

    def sound_due_cues(self) -> None:
        due = [cue for cue in self._cues if cue.time <= self.now]
        self._cues = [cue for cue in self._cues if cue.time > self.now]
        # At high speeds, one of each sound a frame is plenty.
        for cue in {cue.sound: cue for cue in due}.values():
            self._frontend.play(cue)
