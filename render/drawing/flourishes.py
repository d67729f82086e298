"""Particles and rising points. Each is a closed form in time, so any frame can be drawn by itself."""

import math
import random
from collections.abc import Callable
from typing import NamedTuple

from .canvas import Canvas
from .colours import BLACK, Colour, Theme, colour, faded
from .easing import ease_out, overshoot, progress
from .geometry import WIDTH, Point, turned

_BANNER_SECONDS = 1.6

DrawAt = Callable[[Canvas, float], None]
"""Draws something as it is so many seconds after it began."""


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
    """Pieces that fly out from a circle of radius `spread`, slow down, tumble and fall."""
    chance = random.Random(hash((start, at)))
    pieces = [
        (math.tau * (piece + chance.random()) / count, *(chance.uniform(0.45, 1.0) for _ in range(3)))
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
    def draw(canvas: Canvas, age: float) -> None:
        x, y = at[0], at[1] - rise * ease_out(age / seconds)
        alpha = 1 - progress(age, 0.55 * seconds, 0.45 * seconds)
        zoom = 0.5 + 0.499 * overshoot(progress(age, 0, 0.22 * seconds))
        for across, down in ((-1.2, -1), (1.2, -1), (-1.2, 1.6), (1.2, 1.6)) if edge else ():
            canvas.text(text, (x + across, y + down), size, faded(edge or colour, alpha**3), zoom=zoom)
        canvas.text(text, (x, y), size, faded(colour, alpha), zoom=zoom)

    return Flourish(start, seconds, draw)


def banner(start: float, theme: Theme, y: float, title: str, line: str = "") -> Flourish:
    """A ribbon that sweeps in, stays a moment and fades."""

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
    codes = ("#edc22e", "#f65e3b", "#14c0ea", "#ff45b5", "#74d010")
    places = ((180, 200), (80, 280), (280, 270), (130, 170), (240, 160))
    return [
        burst(
            start + 0.12 * n,
            at,
            colour(code),
            icon="shard",
            count=22,
            speed=620,
            size=18,
            gravity=330,
            seconds=1.5,
        )
        for n, (code, at) in enumerate(zip(codes, places, strict=True))
    ]
