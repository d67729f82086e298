"""What a view hands to the mixer and the speaker: effects, the cues that time them, and tunes."""

from collections.abc import Callable
from typing import NamedTuple

from .synthesis import Sound


class Effect(NamedTuple):
    """A sound effect, which is synthesised when it is first played."""

    name: str
    """What the effect is called. Cues that begin together are sorted by it."""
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
    """One playing of an effect, and the gamepad vibration that goes with it."""

    time: float
    """When the effect begins, in seconds."""
    sound: Effect
    variant: int = 0
    """The number that the effect is synthesised from, which may set its pitch or length."""
    gain: float = 1.0
    """A factor on the volume."""
    rumble_seconds: float = 0.0
    """How long the gamepad vibrates, if at all."""
    rumble_strength: float = 0.5
    """How hard the gamepad vibrates, from 0 to 1."""
