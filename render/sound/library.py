"""Sounds by name. Music takes seconds to synthesise, so it is kept in the user's cache folder."""

import contextlib
import hashlib
from functools import cache
from pathlib import Path

import numpy as np
import platformdirs

from ...envs.system.files import replacing
from .effects import EFFECTS, PEAKS
from .music import PIECES
from .synthesis import Sound

FULL_SCALE = 32767


def to_pcm(sound: Sound) -> np.ndarray:
    return np.round(sound * FULL_SCALE).astype(np.int16)


@cache
def effect(name: str, variant: int) -> Sound:
    sound = EFFECTS[name](variant)
    return (sound * PEAKS[EFFECTS[name]] / np.abs(sound).max()).astype(np.float32)


@cache
def music(name: str) -> np.ndarray:
    """16-bit stereo."""
    source = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    path = platformdirs.user_cache_path("swipegym") / f"{name}-{hashlib.sha256(source).hexdigest()[:16]}.npy"
    with contextlib.suppress(OSError, ValueError, EOFError):
        return np.load(path)
    samples = to_pcm(PIECES[name]())
    with contextlib.suppress(OSError):  # Without a cache, it is only slower.
        for outdated in path.parent.glob(f"{name}-{'[0-9a-f]' * 16}.npy"):
            outdated.unlink(missing_ok=True)
        with replacing(path) as partial:
            np.save(partial, samples)
    return samples
