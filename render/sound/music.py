"""A notation for tunes that loop seamlessly, and the tune of any view that has none of its own.

In a line of music, `|` separates the bars. `E5:1.5` is a note and its length in beats, `C4+E4:2` is a
chord, and `-:1` is a rest.
"""

import random
from collections.abc import Callable
from functools import cache

import numpy as np

from .cues import Tune
from .instruments import bass, brush, kick, piano, shaker
from .synthesis import RATE, Sound, band, hertz, noise, reverberated

Instrument = Callable[[float, float], Sound]
_LOUDNESS = 0.06


class Score:
    """A stereo loop, to which lines of music are added one instrument at a time."""

    def __init__(self, bpm: float, bars: int, beats: int = 4, swing: float = 0.0) -> None:
        self._beat, self._bars, self._beats, self._swing = 60 / bpm, bars, beats, swing
        # A round length keeps the Fourier transforms of the whole loop quick.
        self.loop = np.zeros((round(bars * beats * self._beat * RATE / 1024) * 1024, 2))
        self._beat = len(self.loop) / RATE / (bars * beats)
        self._rng = random.Random(bars * bpm)

    def play(
        self,
        instrument: Instrument,
        line: str,
        level: float,
        pan: float = 0.0,
        roll: float = 0.0,
        late: float = 0.0,
    ) -> None:
        """Add a line, repeated to fill the loop. A chord's notes come `roll` beats apart."""
        bars, note_of = line.split("|"), cache(instrument)
        sides = np.sqrt([(1 - pan) / 2, (1 + pan) / 2])
        for bar in range(self._bars):
            beat = 0.0
            for token in bars[bar % len(bars)].split():
                notes, length = token.split(":")
                start = bar * self._beats + beat + late + (self._swing if beat % 1 == 0.5 else 0)
                for place, note in enumerate(notes.split("+") if notes != "-" else ()):
                    sound = (
                        note_of(hertz(note), float(length) * self._beat) * level * self._rng.uniform(0.8, 1)
                    )
                    self._add(round((start + place * roll) * self._beat * RATE), sound[:, None] * sides)
                beat += float(length)
            if beat != self._beats:
                raise ValueError(f"bar {bar + 1} has {beat} beats: {bars[bar % len(bars)]}")

    def _add(self, start: int, sound: Sound) -> None:
        """Mix in a note. Whatever rings past the end of the loop wraps round to the beginning."""
        start %= len(self.loop)
        fits = min(len(sound), len(self.loop) - start)
        self.loop[start : start + fits] += sound[:fits]
        self.loop[: len(sound) - fits] += sound[fits:]

    def mixed_down(self, room_seconds: float, wet: float, brightest: float) -> Sound:
        """Return the loop with reverberation, cut off above `brightest` hertz, at the standard loudness."""
        loop = band(reverberated(self.loop, room_seconds, wet), 32, brightest)
        return loop * _LOUDNESS / loop.std()


def each_bar(rhythm: str, harmonies: str) -> str:
    """Make a line by filling a rhythm's `{0}`, `{1}` and so on from each bar's notes or chords."""
    return "|".join(rhythm.format(*bar.split()) for bar in harmonies.split("|"))


def _lo_fi() -> Sound:
    """Compose slow swung piano in F, over brushes."""
    score = Score(bpm=74, bars=16, swing=0.12)
    chords = """
        A3+C4+E4+G4 | G3+B3+D4+E4 | F3+A3+C4+E4 | E3+G3+Bb3+D4 |
        F3+A3+C4+D4 | E3+G3+A3+C4 | F3+A3+Bb3+D4 | F3+G3+Bb3+D4"""
    roots = "F2 C3 | E2 B2 | D2 A2 | C2 G2 | Bb1 F2 | A1 E2 | G2 D2 | C2 G2"
    tune = """
        -:1 C5:.5 E5:.5 G5:1.5 E5:.5 | D5:1.5 B4:.5 G4:2 |
        -:1 A4:.5 C5:.5 E5:1 F5:.5 E5:.5 | D5:3 -:1 |
        -:.5 D5:.5 F5:.5 A5:.5 G5:1 F5:1 | E5:1.5 C5:.5 A4:2 |
        -:.5 Bb4:.5 D5:.5 F5:.5 E5:1 D5:1 | C5:3 -:1 |
        -:1 A5:.5 G5:.5 E5:1.5 C5:.5 | D5:.5 E5:.5 G5:1 B4:2 |
        -:1 F5:.5 E5:.5 C5:1 A4:.5 C5:.5 | G5:2 E5:1 D5:1 |
        F5:1.5 A5:.5 C6:1 A5:1 | G5:1.5 E5:.5 C5:2 |
        D5:1 F5:.5 D5:.5 Bb4:1 A4:1 | G4:3 -:1"""
    score.play(piano, each_bar("{0}:2.5 {0}:1.5", chords), 0.3, pan=-0.25, roll=0.035)
    score.play(piano, tune, 0.72, pan=0.2)
    score.play(bass, each_bar("{0}:2.5 {1}:1 -:.5", roots), 0.33)
    score.play(kick, "A1:2.5 A1:1.5 | A1:1.5 A1:1 A1:1.5", 0.36)
    score.play(brush, "-:1 A5:2 A5:1", 0.2, pan=0.15)
    score.play(shaker, "C8:.5 " * 8, 0.07, pan=-0.4)
    score.loop += 0.003 * noise(len(score.loop) / RATE, 400, 5000)[:, None]
    return score.mixed_down(1.8, 0.3, 5200)


LO_FI = Tune("lo_fi", _lo_fi)
