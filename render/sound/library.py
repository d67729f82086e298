"""Synthesises effects and tunes on demand, and caches their samples."""

import contextlib
import hashlib
import inspect
from functools import cache
from pathlib import Path

import numpy as np
import platformdirs

from ...envs.system.files import replacing
from .cues import Effect, Tune
from .synthesis import Sound

FULL_SCALE = 32767


def to_pcm(sound: Sound) -> np.ndarray:
    return np.round(sound * FULL_SCALE).astype(np.int16)


@cache
def effect(effect: Effect, variant: int) -> Sound:
    """Return one variant of an effect, as mono float samples."""
    sound = effect.synthesise(variant)
    return (sound * effect.peak / np.abs(sound).max()).astype(np.float32)


@cache
def music(tune: Tune) -> np.ndarray:
    """Return a tune as 16-bit stereo samples.

    A tune takes seconds to synthesise, so it is kept in the user's cache folder until its source changes.
    """
    sources = [*sorted(Path(__file__).parent.glob("*.py")), Path(inspect.getfile(tune.synthesise))]
    if not sources[-1].is_file():  # A tune from a notebook has no file to show that it has changed.
        return to_pcm(tune.synthesise())
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    path = platformdirs.user_cache_path("swipegym") / f"{tune.name}-{digest[:16]}.npy"
    with contextlib.suppress(OSError, ValueError, EOFError):
        return np.load(path)
    samples = to_pcm(tune.synthesise())
    with contextlib.suppress(OSError):  # Without a cache, the next start is only slower.
        for outdated in path.parent.glob(f"{tune.name}-{'[0-9a-f]' * 16}.npy"):
            outdated.unlink(missing_ok=True)
        with replacing(path) as partial:
            np.save(partial, samples)
    return samples
