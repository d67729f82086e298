"""Easing curves for animation. Each takes the fraction of an animation that has passed, from 0 to 1."""

import math
from collections.abc import Collection
from typing import NamedTuple, TypeVar

_Piece = TypeVar("_Piece", bound=NamedTuple)


def progress(time: float, start: float, seconds: float) -> float:
    """Return the fraction of an animation that has passed at `time`, clipped to 0 and 1."""
    return min(max((time - start) / seconds, 0.0), 1.0)


def ease_out(share: float) -> float:
    return 1 - (1 - share) ** 3


def ease_in_out(share: float) -> float:
    return share * share * (3 - 2 * share)


def overshoot(share: float) -> float:
    """Rise from 0 to a little past 1, and settle back to 1."""
    return 1 + 2.4 * (share - 1) ** 3 + 1.4 * (share - 1) ** 2


def popping_in(pieces: Collection[_Piece], share: float) -> list[_Piece]:
    """Return the pieces that have appeared so far, each with its `zoom` set, as they grow in turn."""
    zooms = [overshoot(progress(share, 0.1 + 0.5 * order / len(pieces), 0.4)) for order in range(len(pieces))]
    return [piece._replace(zoom=zoom) for piece, zoom in zip(pieces, zooms, strict=True) if zoom > 0.02]


def swell(share: float) -> float:
    """Rise quickly from 0 to 1, and fall gently back to 0."""
    return math.sin(math.pi * share**0.75)
