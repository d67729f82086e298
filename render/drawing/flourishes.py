"""Particles and rising text. Each is a function of time, so any frame can be drawn by itself."""

import math
import random
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from .canvas import Canvas
from .colours import Colour, colour, faded
from .easing import ease_out, overshoot, progress
from .geometry import Point, turned

DrawAt = Callable[[Canvas, float], None]
"""Draws an animation on a canvas, given the seconds since the animation began."""


class Flourish(NamedTuple):
    """Something drawn over the board that may outlast its move, such as a burst of particles."""

    start: float
    seconds: float
    draw: DrawAt


def burst(
    start: float,
    at: Point,
    colour: Colour,
    *,
    icon: str,
    count: int,
    speed: float,
    size: float,
    spread: float = 0.0,
    gravity: float = 300.0,
    seconds: float = 0.55,
) -> Flourish:
    """Make particles that fly outward, slow down, tumble and fall.

    Args:
        start: When the burst begins, in seconds.
        at: The centre.
        colour: The particles' colour.
        icon: The name of the icon that each particle is.
        count: The number of particles.
        speed: The greatest starting speed, in pixels per second.
        size: The greatest size of a particle.
        spread: The radius of the circle on which the particles start.
        gravity: The downward acceleration, in pixels per second squared.
        seconds: The longest life of a particle.

    Returns:
        The flourish, to add to `Motion.flourishes`.
    """
    rng = random.Random(hash((start, at)))
    pieces = [
        (math.tau * (piece + rng.random()) / count, *(rng.uniform(0.45, 1.0) for _ in range(3)))
        for piece in range(count)
    ]

    def draw(canvas: Canvas, age: float) -> None:
        travel, fall = speed * (1 - math.exp(-5 * age)) / 5, gravity * age * age / 2
        for heading, pace, bulk, life in pieces:
            left = 1 - age / (seconds * (0.3 + 0.7 * life))
            if left > 0:
                reach = spread + travel * pace
                place = (at[0] + reach * math.cos(heading), at[1] + reach * math.sin(heading) + fall)
                spin = heading + age * 24 * (pace - 0.72)
                axes = turned(spin, 0.6 + 0.4 * math.cos(age * 22 * bulk) if icon == "shard" else 1.0)
                canvas.icon(icon, place, size, faded(colour, min(1.0, 3 * left)), bulk * left**0.4, axes)

    return Flourish(start, seconds, draw)


def rising_text(
    start: float,
    at: Point,
    text: str,
    size: float,
    colour: Colour,
    edge: Colour | None = None,
    rise: float = 30,
    seconds: float = 0.8,
) -> Flourish:
    """Make text that pops up, rises and fades, as points do.

    Args:
        start: When the text appears, in seconds.
        at: Where the text starts.
        text: The text.
        size: The font size.
        colour: The text's colour.
        edge: The colour of an outline, if any.
        rise: How far the text rises.
        seconds: How long the text lasts.

    Returns:
        The flourish, to add to `Motion.flourishes`.
    """

    def draw(canvas: Canvas, age: float) -> None:
        x, y = at[0], at[1] - rise * ease_out(age / seconds)
        alpha = 1 - progress(age, 0.55 * seconds, 0.45 * seconds)
        zoom = 0.5 + 0.499 * overshoot(progress(age, 0, 0.22 * seconds))
        for across, down in ((-1.2, -1), (1.2, -1), (-1.2, 1.6), (1.2, 1.6)) if edge else ():
            canvas.text(text, (x + across, y + down), size, faded(edge or colour, alpha**3), zoom=zoom)
        canvas.text(text, (x, y), size, faded(colour, alpha), zoom=zoom)

    return Flourish(start, seconds, draw)


def confetti(start: float) -> list[Flourish]:
    """Make the bursts of confetti that celebrate a win."""
    codes = ("#edc22e", "#f65e3b", "#14c0ea", "#ff45b5", "#74d010")
    places = ((180, 200), (80, 280), (280, 270), (130, 170), (240, 160))
    shards = partial(burst, icon="shard", count=22, speed=620, size=18, gravity=330, seconds=1.5)
    return [shards(start + 0.12 * n, at, colour(codes[n])) for n, at in enumerate(places)]
