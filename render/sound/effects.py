"""The sound effects that several games share. Each is made from its cue's `variant`, such as a tile."""

import numpy as np

from .cues import Effect
from .instruments import bell, brass, kick, piano, wood
from .synthesis import Sound, clock, glide, hertz, layered, noise, shaped, struck

_PENTATONIC = (0, 2, 4, 7, 9)


def up_the_scale(note: str, steps: int) -> float:
    """Return the frequency that is so many steps up the pentatonic scale from a note."""
    return hertz(note, 12 * (steps // 5) + _PENTATONIC[steps % 5])


def rush(seconds: float, start: float, end: float) -> Sound:
    """Make a rush of air, whose pitch moves from one frequency to another."""
    share = clock(seconds) / seconds
    first, last = (noise(seconds, pitch * 0.7, pitch * 1.4, int(pitch)) for pitch in (start, end))
    return shaped(first * (1 - share) + last * share, seconds * 0.25, seconds * 0.7)


def _slide(_: int) -> Sound:
    return rush(0.13, 700, 1800)


def _merge(tile: int) -> Sound:
    pitch = up_the_scale("F4", min(max(tile - 2, 0), 15))
    crack = shaped(noise(0.04, 3000, 9000, tile) * np.exp(-clock(0.04) / 0.008), 0.0004)
    return layered(
        (0, wood(pitch, 0)), (0, 2.6 * crack), (0, 0.5 * shaped(struck(pitch, 0.25, [(1, 1, 0.06)])))
    )


def _game_over(_: int) -> Sound:
    chords = (("D3", "F3", "A3"), ("C3", "Eb3", "G3"), ("D2", "A2", "D3", "F3"))
    return layered(
        *(
            (0.3 * n, piano(hertz(note, octave), 1.3 if n == 2 else 0.2))
            for n, notes in enumerate(chords)
            for note in notes
            for octave in (0, 24)
        )
    )


def _win(short: int) -> Sound:
    call = [(0.11 * n, brass(hertz(note), 0.08)) for n, note in enumerate(("G4", "C5", "E5", "G5"))]
    held = [(0.48, 0.7 * brass(hertz(note), 0.3 if short else 1.0)) for note in ("C4", "G4", "E5", "C6")]
    return layered(*call, *held, (0.48, 0.6 * bell(hertz("C7"), 1.2)))


def _stone(_: int) -> Sound:
    grit = np.abs(noise(0.42, 15, 70, 1)) * noise(0.42, 300, 1500, 2)
    return shaped(0.6 * noise(0.42, 50, 220) + 2.2 * grit, 0.04, 0.22)


def _thud(on_wall: int) -> Sound:
    """Make a low thump, with a higher knock so that a small speaker can play it too."""
    body = kick(150 if on_wall else 115, 0) * np.exp(-clock(0.3) / 0.06)
    knock = struck(620 if on_wall else 500, 0.2, [(1, 1, 0.04), (1.6, 0.5, 0.025), (2.7, 0.2, 0.012)])
    return layered((0, 0.6 * body), (0, shaped(knock, 0.003)))


def _plop(order: int) -> Sound:
    time = clock(0.11)
    pitch = up_the_scale("C6", order) * (1 - 0.5 * np.exp(-time / 0.012))
    return shaped(glide(pitch) * np.exp(-time / 0.025), 0.001)


def _cascade(length: int) -> Sound:
    return layered(*((0.06 * n, bell(up_the_scale("C5", 12 - n), 0.55)) for n in range(length + 2)))


def _danger(short: int) -> Sound:
    """Make a heartbeat. Its harmonics suggest a low D, even on a speaker that cannot play that note."""
    harmonics = [(n, 0.5 / n + np.exp(-(((n - 8) / 2.2) ** 2)), 0.14) for n in range(1, 14)]
    beat = shaped(struck(hertz("D2"), 0.26, harmonics), 0.012, 0.1)
    return beat if short else layered((0, beat), (0.24, 0.75 * beat))


def _tap(_: int) -> Sound:
    return wood(hertz("A5"), 0)


SLIDE = Effect("slide", 0.21, _slide)
MERGE = Effect("merge", 0.6, _merge)
GAME_OVER = Effect("game_over", 0.5, _game_over)
WIN = Effect("win", 0.55, _win)
TAP = Effect("tap", 0.25, _tap)
STONE = Effect("stone", 0.5, _stone)
THUD = Effect("thud", 0.4, _thud)
PLOP = Effect("plop", 0.33, _plop)
CASCADE = Effect("cascade", 0.33, _cascade)
DANGER = Effect("danger", 0.5, _danger)
