"""What a view hands to the mixer and the speaker: effects, the cues that time them, and tunes."""

from collections.abc import Callable
from typing import NamedTuple

from .synthesis import Sound


class Effect(NamedTuple):
    """A sound effect, which is synthesised when it is first played."""

    name: str
    peak: float
    """The level to which the loudest sample is scaled, from 0 to 1."""
    synthesise: Callable[[int], Sound]
    """Makes the mono samples from a cue's `variant`."""


class Tune(NamedTuple):
    """A piece of background music, which loops."""

    name: str
    """The start of the tune's file name in the user's cache folder."""
    synthesise: Callable[[], Sound]
    """Makes the stereo samples."""


class Cue(NamedTuple):
    """A sound, and the vibration that goes with it."""

    time: float
    sound: Effect
    variant: int = 0
    gain: float = 1.0
    rumble_seconds: float = 0.0
    rumble_strength: float = 0.5
