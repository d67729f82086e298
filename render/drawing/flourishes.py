"""Particles and rising points. Each is a closed form in time, so any frame can be drawn by itself."""

import math
import random

from ..view import Flourish
from .canvas import Canvas
from .colours import Colour, colour, faded
from .easing import ease_out, overshoot, progress
from .geometry import Point, turned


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
