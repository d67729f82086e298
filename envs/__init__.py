"""Importing this package registers the games. It loads no numba, pyglet, pymunk or torch."""

from .registry import register

__all__ = ["register"]

register("swipegym/2048-v0", f"{__name__}.twenty48:Twenty48")
