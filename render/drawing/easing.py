"""Curves from 0 to 1 for motion."""

import math


def progress(time: float, start: float, seconds: float) -> float:
    return min(max((time - start) / seconds, 0.0), 1.0)


def ease_out(share: float) -> float:
    return 1 - (1 - share) ** 3


def ease_in_out(share: float) -> float:
    return share * share * (3 - 2 * share)


def overshoot(share: float) -> float:
    """Goes a little past 1 and comes back."""
    return 1 + 2.4 * (share - 1) ** 3 + 1.4 * (share - 1) ** 2


def popping_in(count: int, share: float) -> list[float]:
    """The zooms of pieces that arrive one after another."""
    return [overshoot(progress(share, 0.1 + 0.5 * order / count, 0.4)) for order in range(count)]


def swell(share: float) -> float:
    """From 0 quickly up to 1, and gently back to 0."""
    return math.sin(math.pi * share**0.75)
