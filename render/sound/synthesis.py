"""The pieces that sounds are made from. A sound is a float array at `RATE`, mono unless it says otherwise."""

from collections.abc import Iterable

import numpy as np

RATE = 44_100
Sound = np.ndarray

_SEMITONES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}


def hertz(note: str, semitones_up: float = 0) -> float:
    """Return the frequency of a note such as A4, F#3 or Bb2."""
    semitone = _SEMITONES[note[0]] + note.count("#") - note[1:].count("b") + 12 * int(note[-1])
    return 440 * 2 ** ((semitone + semitones_up - 57) / 12)


def clock(seconds: float) -> np.ndarray:
    """Return the time of each sample in a sound of this length."""
    return np.arange(round(seconds * RATE)) / RATE


def shaped(sound: Sound, attack: float = 0.002, release: float = 0.02) -> Sound:
    """Fade a sound in and out, so that it cannot click."""
    time = np.arange(len(sound)) / RATE
    ramp = np.minimum(np.minimum(time / attack, time[::-1] / release), 1)
    return sound * np.sin(ramp * np.pi / 2) ** 2


def struck(frequency: float, seconds: float, modes: Iterable[tuple[float, float, float]]) -> Sound:
    """Make a struck body ring. Each mode is a ratio to the frequency, a level, and a decay in seconds."""
    time = clock(seconds).astype(np.float32)
    sound = np.zeros_like(time)
    for ratio, level, decay in modes:
        if frequency * ratio < 0.42 * RATE:
            heard = time[: round(9 * decay * RATE)]
            sound[: len(heard)] += (
                level * np.exp(-heard / decay) * np.sin(2 * np.pi * frequency * ratio * heard)
            )
    return sound


def glide(frequencies: np.ndarray) -> Sound:
    """Make a sine wave whose frequency is given for each sample."""
    return np.sin(2 * np.pi * np.cumsum(frequencies) / RATE)


def band(sound: Sound, low: float, high: float) -> Sound:
    """Band-pass filter a sound along its first axis, as if it looped, so that a loop stays seamless."""
    frequencies = np.fft.rfftfreq(len(sound), 1 / RATE) + 1e-6
    response = 1 / np.sqrt((1 + (low / frequencies) ** 4) * (1 + (frequencies / high) ** 4))
    return np.fft.irfft((np.fft.rfft(sound, axis=0).T * response).T, len(sound), axis=0)


def noise(seconds: float, low: float, high: float, seed: int = 0) -> Sound:
    # The legacy generator's numbers are the same in every version of numpy.
    sound = band(np.random.RandomState(seed).standard_normal(round(seconds * RATE)), low, high)
    return sound / sound.std() / 3


def layered(*parts: tuple[float, Sound]) -> Sound:
    """Mix sounds together, each from its own start time in seconds."""
    starts = [round(start * RATE) for start, _ in parts]
    mix = np.zeros(max(start + len(sound) for start, (_, sound) in zip(starts, parts, strict=True)))
    for start, (_, sound) in zip(starts, parts, strict=True):
        mix[start : start + len(sound)] += sound
    return mix


def reverberated(loop: Sound, seconds: float, wet: float) -> Sound:
    """Add a room's echo to a stereo loop. The echo of the end falls on the beginning."""
    tail = np.exp(-6.9 * clock(seconds) / seconds)
    rooms = np.column_stack([shaped(noise(seconds, 220, 4500, side) * tail, attack=0.03) for side in (1, 2)])
    rooms /= np.sqrt((rooms**2).sum(axis=0))
    spectrum = np.fft.rfft(loop, axis=0) * np.fft.rfft(rooms, len(loop), axis=0)
    return loop + wet * np.fft.irfft(spectrum, len(loop), axis=0)
