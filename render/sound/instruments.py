"""Each instrument turns a frequency and a length in seconds into a note."""

import numpy as np

from .synthesis import Sound, clock, glide, noise, shaped, struck


def piano(frequency: float, seconds: float) -> Sound:
    """Play a felted piano: two slightly detuned stiff strings, whose upper partials die first."""
    ring = 1.9 * (220 / frequency) ** 0.55
    modes = [
        (
            n * (1 + 0.0002 * n * n) * detune,
            level / n**1.7 / (1 + (n * frequency / 2600) ** 2),
            ring * life / n**0.6,
        )
        for n in range(1, 10)
        for detune, level, life in ((1.0, 0.6, 0.3), (1.0009, 0.4, 1.0))
    ]
    return shaped(struck(frequency, seconds + 0.3, modes), 0.005, 0.3)


def marimba(frequency: float, seconds: float) -> Sound:
    ring = 0.3 * (440 / frequency) ** 0.7
    modes = [(1, 1, ring), (3.99, 0.3, ring / 4), (9.9, 0.08, ring / 12)]
    return shaped(struck(frequency, 5 * ring, modes), 0.0015, 0.1)


def bell(frequency: float, seconds: float) -> Sound:
    modes = [(1, 1, 0.3), (2, 0.25, 0.2), (2.76, 0.3, 0.14), (5.4, 0.14, 0.07), (8.93, 0.06, 0.03)]
    modes = [(ratio, level, life * seconds) for ratio, level, life in modes]
    return shaped(struck(frequency, seconds, modes), 0.001, seconds / 3)


def guitar(frequency: float, seconds: float) -> Sound:
    """Play a nylon string, plucked a fifth of the way along."""
    modes = [(n, np.sin(n * np.pi / 5) / n**1.4, 0.6 / n**0.8) for n in range(1, 10)]
    return shaped(struck(frequency, seconds + 0.06, modes), 0.003, 0.08)


def bass(frequency: float, seconds: float) -> Sound:
    modes = [(1, 1, 0.9), (2, 0.5, 0.4), (3, 0.22, 0.2), (4, 0.08, 0.1)]
    return shaped(struck(frequency, seconds + 0.05, modes), 0.008, 0.1)


def brass(frequency: float, seconds: float) -> Sound:
    time = clock(seconds + 0.1)
    phase = 2 * np.pi * frequency * time + 0.25 * np.sin(2 * np.pi * 5.5 * time) * np.minimum(time / 0.4, 1)
    brightness = 0.72 * (1 - np.exp(-time / 0.025)) * np.exp(-time / 3)
    return shaped(
        np.sum([brightness ** (n - 1) * np.sin(n * phase) for n in range(1, 9)], axis=0) / 2, 0.012, 0.14
    )


def pad(frequency: float, seconds: float) -> Sound:
    modes = [(n * detune, 0.3 / n**1.6, 30.0) for n in range(1, 6) for detune in (0.997, 1.0, 1.0034)]
    return shaped(struck(frequency, seconds + 1.8, modes), 1.6, 2.0)


def ping(frequency: float, seconds: float) -> Sound:
    """Play a frequency-modulated note, which mellows as it fades."""
    time = clock(1.4)
    phase = 2 * np.pi * frequency * time
    return shaped(
        np.sin(phase + 1.5 * np.exp(-time / 0.12) * np.sin(3 * phase)) * np.exp(-time / 0.28), 0.003, 0.3
    )


def kick(frequency: float, seconds: float) -> Sound:
    time = clock(0.3)
    return shaped(glide(frequency * (1 + 1.3 * np.exp(-time / 0.025))) * np.exp(-time / 0.08), 0.002, 0.08)


def brush(frequency: float, seconds: float) -> Sound:
    return shaped(noise(0.25, frequency, 4 * frequency) * np.exp(-clock(0.25) / 0.05), 0.004, 0.05)


def shaker(frequency: float, seconds: float) -> Sound:
    return shaped(noise(0.08, frequency, 2 * frequency) * np.exp(-clock(0.08) / 0.025), 0.012, 0.03)


def wood(frequency: float, seconds: float) -> Sound:
    return shaped(
        struck(frequency, 0.16, [(1, 1, 0.028), (2.57, 0.5, 0.012), (4.2, 0.25, 0.006)]), 0.0005, 0.04
    )
