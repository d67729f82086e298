"""Particles, rising text and banners. Each is a function of time, so any frame can be drawn by itself."""

import math
import random
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from .canvas import Canvas
from .colours import BLACK, Colour, Theme, colour, faded
from .easing import ease_out, overshoot, progress
from .geometry import WIDTH, Point, turned

_BANNER_SECONDS = 1.6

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


def banner(start: float, theme: Theme, y: float, title: str, line: str = "") -> Flourish:
    """Make a ribbon of text that sweeps in, stays a moment and fades.

    Args:
        start: When the ribbon appears, in seconds.
        theme: The ribbon has the colours of this theme's buttons.
        y: The ribbon's position down the screen.
        title: The large text.
        line: The small text below the title, if any.

    Returns:
        The flourish, to add to `Motion.flourishes`.
    """

    def draw(canvas: Canvas, age: float) -> None:
        alpha = progress(age, 0, 0.12) - progress(age, _BANNER_SECONDS - 0.3, 0.3)
        x, ink = WIDTH / 2 - 70 * (1 - overshoot(progress(age, 0, 0.35))), faded(theme.button_ink, alpha)
        width, height = (290, 72) if line else (170, 42)
        canvas.shape((x, y + 5, width, height), 21, faded(BLACK, 0.25 * alpha), blur=16)
        canvas.shape((x, y, width, height), 21, faded(theme.button, alpha))
        canvas.text(title, (x, y - 11 * bool(line)), 28 if line else 22, ink, max_width=width - 24)
        canvas.text(line, (x, y + 19), 14, ink, max_width=width - 24)

    return Flourish(start, _BANNER_SECONDS, draw)


def confetti(start: float) -> list[Flourish]:
    """Make the bursts of confetti that celebrate a win."""
    codes = ("#edc22e", "#f65e3b", "#14c0ea", "#ff45b5", "#74d010")
    places = ((180, 200), (80, 280), (280, 270), (130, 170), (240, 160))
    shards = partial(burst, icon="shard", count=22, speed=620, size=18, gravity=330, seconds=1.5)
    return [shards(start + 0.12 * n, at, colour(codes[n])) for n, at in enumerate(places)]
