"""Plays sound live, on a thread of its own, so that neither synthesis nor a driver delays a frame."""

import atexit
import queue
import sys
import threading
import time
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from . import library
from .cues import Cue, Tune
from .synthesis import RATE

_MAX_VOICES = 12
_STALE_SECONDS = 0.25
# PulseAudio does not start a stream until its buffer has filled, which a short effect never would.
_PADDING = RATE


class _Driver:
    """Plays through pyglet, which falls back to its silent driver where there is no sound device."""

    def __init__(self) -> None:
        from pyglet import media
        from pyglet.media.codecs import AudioData, AudioFormat
        from pyglet.media.drivers.base import AbstractAudioPlayer

        # Pyglet drops or repeats samples to keep sound in step with video, which would click.
        AbstractAudioPlayer.audio_desync_time_minor = AbstractAudioPlayer.audio_desync_time_critical = 1e5

        class Samples(media.StreamingSource):
            """A source of samples. A looping source never ends, so there is no gap when it repeats."""

            def __init__(self, samples: np.ndarray, loops: bool) -> None:
                self.audio_format = AudioFormat(samples.shape[1], 16, RATE)
                self._samples, self._loops, self._position = samples, loops, 0

            def is_precise(self) -> bool:
                return True

            def get_audio_data(self, num_bytes: int, compensation_time: float = 0.0) -> Any:
                end = self._position + num_bytes // (2 * self._samples.shape[1])
                places = np.arange(self._position, end if self._loops else min(end, len(self._samples)))
                self._position = end
                data = self._samples.take(places, axis=0, mode="wrap").tobytes()
                return AudioData(data, len(data)) if data else None

        class Voice(media.Player):
            def on_eos(self) -> None:
                """Ignore this event, which comes on the window's thread. The sound thread deletes voices."""

        self._samples, self._voice = Samples, Voice
        self._effects: list[tuple[float, Any]] = []
        self._music: tuple[Tune | None, Any] = (None, None)

    def _start(self, samples: np.ndarray, loops: bool) -> Any:
        voice = self._voice()
        voice.queue(self._samples(samples, loops))
        voice.play()
        return voice

    def effect(self, cue: Cue, cued_at: float) -> None:
        now = time.monotonic()
        self._effects.sort(key=lambda each: each[0])
        while self._effects and (self._effects[0][0] < now or len(self._effects) >= _MAX_VOICES):
            self._effects.pop(0)[1].delete()
        if now - cued_at < _STALE_SECONDS:
            sound = library.effect(cue.sound, cue.variant) * cue.gain
            samples = np.pad(library.to_pcm(sound), (0, _PADDING))[:, None]
            self._effects.append((now + len(sound) / RATE + 0.3, self._start(samples, loops=False)))

    def music(self, tune: Tune | None) -> None:
        playing, voice = self._music
        if tune != playing:
            if voice:
                voice.delete()
            self._music = (tune, tune and self._start(library.music(tune), loops=True))

    def close(self) -> None:
        self.music(None)
        while self._effects:
            self._effects.pop()[1].delete()


class Speaker:
    """Queues effects and music for the sound thread. If the driver fails, play goes on in silence."""

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[Callable[[_Driver], None] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="swipegym-sound", daemon=True)
        self._thread.start()

    def effect(self, cue: Cue) -> None:
        cued_at = time.monotonic()
        self._send(lambda driver: driver.effect(cue, cued_at))

    def music(self, tune: Tune | None) -> None:
        self._send(lambda driver: driver.music(tune))

    def _send(self, job: Callable[[_Driver], None]) -> None:
        if self._thread.is_alive():
            self._jobs.put(job)

    def _run(self) -> None:
        try:
            driver = _Driver()
            atexit.register(self._stop)  # Registered after pyglet's handler, so it runs before.
            for job in iter(self._jobs.get, None):
                job(driver)
            driver.close()
        except Exception as error:  # A driver can fail in any way, as when its server goes.
            print(f"swipegym: playing on without sound: {error!r}", file=sys.stderr)

    def _stop(self) -> None:
        self._jobs.put(None)
        self._thread.join(5)


@cache
def speaker() -> Speaker:
    """Return the process's one speaker."""
    return Speaker()
