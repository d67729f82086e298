"""The music of Black To White, and the sound effects that no other game has."""

import numpy as np

from ...sound.cues import Effect, Tune
from ...sound.effects import up_the_scale
from ...sound.instruments import bass, bell, pad, ping, shaker
from ...sound.music import Score, each_bar
from ...sound.synthesis import Sound, clock, hertz, layered, noise, shaped, struck


def _clack(tile: int) -> Sound:
    modes = [(1, 1, 0.009), (1.47, 0.8, 0.007), (2.31, 0.5, 0.004), (0.36, 0.45, 0.012)]
    snap = noise(0.07, 1500, 7000, tile) * np.exp(-clock(0.07) / 0.003)
    return shaped(struck(1900 + 170 * tile, 0.07, modes) + 2 * snap, 0.0003)


def _glass(place_in_chain: int) -> Sound:
    rng = np.random.RandomState(place_in_chain)
    splinters = [(rng.uniform(0, 0.2), 0.2 * bell(rng.uniform(3000, 7000), 0.12)) for _ in range(12)]
    crash = shaped(noise(0.2, 3000, 10_000) * np.exp(-clock(0.2) / 0.035), 0.001)
    return layered((0, bell(up_the_scale("F5", place_in_chain + 1), 1.1)), (0, crash), *splinters)


def _drone(_: int) -> Sound:
    partials = [(n, 1 / n, 2.0) for n in range(1, 8)]
    return shaped(
        np.sum([struck(hertz(note), 2.3, partials) for note in ("D2", "Eb2", "Ab2")], axis=0), 0.06, 1.2
    )


def _pulse() -> Sound:
    """Compose a bass pulse in D minor, under slow pads and a few echoing pings."""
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
    score.play(bass, each_bar("{0}:.5 -:.5 " * 4, roots), 0.6)
    score.play(bass, each_bar("-:.75 {0}:.25 " * 4, roots), 0.2)
    score.play(pad, each_bar("{0}:4", pads), 0.17, pan=-0.15)
    for echo in range(4):
        score.play(ping, pings, 0.3 * 0.45**echo, pan=0.6 * (-1) ** echo * bool(echo), late=0.75 * echo)
    score.play(shaker, "-:1.5 E8:2 E8:.5 | -:1.5 E8:1.75 E8:.25 E8:.5", 0.08, pan=0.5)
    return score.mixed_down(4.0, 0.45, 9000)


CLACK = Effect("clack", 0.5, _clack)
GLASS = Effect("glass", 0.45, _glass)
DRONE = Effect("drone", 0.5, _drone)
PULSE = Tune("pulse", _pulse)
