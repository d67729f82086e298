"""Mixes a video's sound as a stream."""

import numpy as np

from . import library
from .cues import Cue, Tune
from .synthesis import RATE, Sound

_KNEE, _CEILING = 0.6, 0.9


class Mixer:
    """Mixes cues over a looping tune, a stretch at a time."""

    def __init__(self, music: Tune) -> None:
        self.position = 0
        self._music = library.music(music)
        self._sounding: list[tuple[int, Sound, float]] = []

    def add(self, cue: Cue) -> None:
        self._sounding.append((round(cue.time * RATE), library.effect(cue.sound, cue.variant), cue.gain))

    def read(self, count: int) -> Sound:
        """Return the next `count` stereo samples."""
        first, end = self.position, self.position + count
        mix = self._music.take(np.arange(first, end), axis=0, mode="wrap") / np.float32(library.FULL_SCALE)
        for start, sound, gain in self._sounding:
            heard = sound[max(first - start, 0) : max(end - start, 0)]
            mix[max(start - first, 0) :][: len(heard)] += gain * heard[:, None]
        self._sounding = [each for each in self._sounding if each[0] + len(each[1]) > end]
        self.position = end
        # Effects that pile up are compressed, not clipped.
        gentle = mix.clip(-_KNEE, _KNEE)
        return gentle + (_CEILING - _KNEE) * np.tanh((mix - gentle) / (_CEILING - _KNEE))
