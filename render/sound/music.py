"""The four pieces, each a seamless stereo loop.

In a line, `|` parts the bars. `E5:1.5` is a note and its beats, `C4+E4:2` a chord, and `-:1` a rest.
"""

import random
from collections.abc import Callable
from functools import cache

import numpy as np

from .instruments import bass, brush, guitar, kick, marimba, pad, piano, ping, shaker, wood
from .synthesis import RATE, Sound, band, hertz, noise, reverberated

Instrument = Callable[[float, float], Sound]
_LOUDNESS = 0.06


class Score:
    def __init__(self, bpm: float, bars: int, beats: int = 4, swing: float = 0.0) -> None:
        self._beat, self._bars, self._beats, self._swing = 60 / bpm, bars, beats, swing
        # A round length keeps the Fourier transforms of the whole loop quick.
        self.loop = np.zeros((round(bars * beats * self._beat * RATE / 1024) * 1024, 2))
        self._beat = len(self.loop) / RATE / (bars * beats)
        self._touch = random.Random(bars * bpm)

    def play(
        self,
        instrument: Instrument,
        line: str,
        level: float,
        pan: float = 0.0,
        roll: float = 0.0,
        late: float = 0.0,
    ) -> None:
        """The line repeats to fill the piece. A chord's notes come `roll` beats apart."""
        bars, note_of = line.split("|"), cache(instrument)
        sides = np.sqrt([(1 - pan) / 2, (1 + pan) / 2])
        for bar in range(self._bars):
            beat = 0.0
            for token in bars[bar % len(bars)].split():
                notes, length = token.split(":")
                start = bar * self._beats + beat + late + (self._swing if beat % 1 == 0.5 else 0)
                for place, note in enumerate(notes.split("+") if notes != "-" else ()):
                    sound = (
                        note_of(hertz(note), float(length) * self._beat) * level * self._touch.uniform(0.8, 1)
                    )
                    self._add(round((start + place * roll) * self._beat * RATE), sound[:, None] * sides)
                beat += float(length)
            if beat != self._beats:
                raise ValueError(f"bar {bar + 1} has {beat} beats: {bars[bar % len(bars)]}")

    def _add(self, start: int, sound: Sound) -> None:
        """What rings past the end goes on at the beginning."""
        start %= len(self.loop)
        fits = min(len(sound), len(self.loop) - start)
        self.loop[start : start + fits] += sound[:fits]
        self.loop[: len(sound) - fits] += sound[fits:]

    def mixed_down(self, room_seconds: float, wet: float, brightest: float) -> Sound:
        loop = band(reverberated(self.loop, room_seconds, wet), 32, brightest)
        return loop * _LOUDNESS / loop.std()


def _each_bar(rhythm: str, harmonies: str) -> str:
    """A rhythm with `{0}`, `{1}` and so on, filled from each bar's notes or chords."""
    return "|".join(rhythm.format(*bar.split()) for bar in harmonies.split("|"))


def lo_fi() -> Sound:
    """2048: slow swung piano in F, over brushes."""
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
    score.play(piano, _each_bar("{0}:2.5 {0}:1.5", chords), 0.3, pan=-0.25, roll=0.035)
    score.play(piano, tune, 0.72, pan=0.2)
    score.play(bass, _each_bar("{0}:2.5 {1}:1 -:.5", roots), 0.33)
    score.play(kick, "A1:2.5 A1:1.5 | A1:1.5 A1:1 A1:1.5", 0.36)
    score.play(brush, "-:1 A5:2 A5:1", 0.2, pan=0.15)
    score.play(shaker, "C8:.5 " * 8, 0.07, pan=-0.4)
    score.loop += 0.003 * noise(len(score.loop) / RATE, 400, 5000)[:, None]
    return score.mixed_down(1.8, 0.3, 5200)


def waltz() -> Sound:
    """Words: an ambient piano waltz in D."""
    score = Score(bpm=84, bars=16, beats=3)
    harmony = """
        G2 B3+D4+F#4 | D2 A3+C#4+F#4 | G2 B3+D4+F#4 | D2 A3+C#4+F#4 |
        E2 G3+B3+D4 | F#2 A3+C#4+E4 | G2 B3+D4+F#4 | A2 G3+B3+E4 |
        B1 A3+D4+F#4 | F#2 A3+C#4+E4 | G2 B3+D4+F#4 | D2 A3+D4+F#4 |
        E2 G3+B3+D4 | A2 G3+C#4+E4 | D2 A3+C#4+F#4 | D2 A3+C4+F#4"""
    tune = """
        -:1 B4:1 D5:1 | E5:2 C#5:1 | D5:1 F#5:1 B5:1 | A5:3 |
        G5:1.5 F#5:.5 E5:1 | C#5:2 E5:1 | D5:1.5 B4:.5 D5:1 | E5:3 |
        -:1 F#5:1 B5:1 | C#6:2 A5:1 | B5:1.5 A5:.5 G5:1 | F#5:3 |
        G5:1 E5:1 B4:1 | C#5:1.5 D5:.5 E5:1 | D5:3 | -:1 A4:2"""
    score.play(piano, _each_bar("{0}:3", harmony), 0.5, pan=-0.3)
    score.play(piano, _each_bar("-:1 {1}:2", harmony), 0.26, pan=-0.1, roll=0.06)
    score.play(piano, tune, 0.7, pan=0.25)
    score.play(pad, _each_bar("{1}:3", harmony), 0.045)
    return score.mixed_down(3.0, 0.45, 6000)


def pulse() -> Sound:
    """Black To White: a bass pulse in D minor, under slow pads and a few echoing pings."""
    score = Score(bpm=92, bars=16)
    roots = "D2|D2|D2|D2|Bb1|Bb1|Bb1|Bb1|G1|G1|G1|G1|A1|A1|A1|A1"
    pads = """
        D3+A3+E4 | D3+A3+F4 | D3+A3+E4 | C3+A3+F4 |
        D3+F3+A3 | D3+F3+C4 | D3+F3+A3 | D3+F3+E4 |
        D3+Bb3+F4 | D3+Bb3+A4 | D3+Bb3+F4 | D3+Bb3+E4 |
        D3+A3+E4 | D3+G3+E4 | C#3+A3+E4 | C#3+G3+E4"""
    pings = """
        A5:2.5 E5:1.5 | -:4 | F5:1.5 D5:2.5 | -:3 C6:1 |
        A5:4 | -:2 F5:.5 E5:1.5 | D5:4 | -:4 |
        Bb5:2.5 F5:1.5 | -:3 A5:1 | D6:1.5 A5:2.5 | -:4 |
        E5:2.5 A5:1.5 | -:2 G5:2 | E5:1.5 C#5:2.5 | -:4"""
    score.play(bass, _each_bar("{0}:.5 -:.5 " * 4, roots), 0.6)
    score.play(bass, _each_bar("-:.75 {0}:.25 " * 4, roots), 0.2)
    score.play(pad, _each_bar("{0}:4", pads), 0.17, pan=-0.15)
    for echo in range(4):
        score.play(ping, pings, 0.3 * 0.45**echo, pan=0.6 * (-1) ** echo * bool(echo), late=0.75 * echo)
    score.play(shaker, "-:1.5 E8:2 E8:.5 | -:1.5 E8:1.75 E8:.25 E8:.5", 0.08, pan=0.5)
    return score.mixed_down(4.0, 0.45, 9000)


def bossa() -> Sound:
    """Bubble Shooter: a marimba tune in C, over guitar, bass and the bossa nova clave."""
    score = Score(bpm=132, bars=16)
    harmony = """
        C2 G2 E3+A3+D4 | C2 G2 E3+G3+B3 | D2 A2 F#3+C4+E4 | D2 A2 F#3+C4+E4 |
        D2 A2 F3+C4+E4 | G2 D2 F3+B3+E4 | E2 B1 G3+B3+D4 | A2 E2 G3+C#4+F4 |
        F2 C2 A3+C4+E4 | F2 C2 Ab3+C4+D4 | E2 B1 G3+B3+D4 | A2 E2 G3+C#4+E4 |
        D2 A2 F3+C4+E4 | G2 D2 F3+B3+E4 | C2 G2 E3+A3+D4 | G2 D2 F3+B3+D4"""
    tune = """
        E5:1 G5:.5 A5:1 G5:.5 E5:1 | -:.5 D5:.5 E5:.5 G5:1.5 -:1 |
        F#5:1 A5:.5 B5:1 A5:.5 F#5:1 | -:.5 E5:.5 D5:.5 E5:1.5 -:1 |
        F5:1 A5:.5 C6:1 A5:.5 F5:1 | E5:.5 G5:1 B5:1 A5:.5 G5:1 |
        B4:.5 D5:.5 E5:.5 G5:1.5 E5:1 | C#5:1.5 E5:1.5 -:1 |
        A5:1 C6:.5 E6:1 C6:.5 A5:1 | Ab5:1.5 F5:1 D5:1.5 |
        G5:1 B5:.5 D6:1 B5:.5 G5:1 | A5:1.5 E5:1 C#5:1.5 |
        D5:.5 F5:.5 A5:.5 C6:1 A5:.5 F5:1 | G5:.5 B5:1 A5:1 G5:.5 D5:1 |
        E5:.5 D5:.5 C5:3 | -:2 G4:.5 B4:.5 D5:1"""
    comping = ("{2}:1 {2}:1.5 {2}:1 -:.5", "-:.5 {2}:1.5 {2}:1 {2}:1")
    bars = [_each_bar(comping[bar % 2], notes) for bar, notes in enumerate(harmony.split("|"))]
    score.play(marimba, tune, 0.6, pan=0.2)
    score.play(guitar, "|".join(bars), 0.34, pan=-0.35, roll=0.012)
    score.play(bass, _each_bar("{0}:1.5 {0}:.5 {1}:1.5 {1}:.5", harmony), 0.36)
    score.play(wood, "D6:1.5 D6:1.5 D6:1 | -:1 D6:1.5 D6:1.5", 0.13, pan=0.45)
    score.play(shaker, "C8:.5 G7:.5 " * 4, 0.13, pan=-0.5)
    return score.mixed_down(1.2, 0.22, 11_000)


PIECES = {piece.__name__: piece for piece in (lo_fi, waltz, pulse, bossa)}
