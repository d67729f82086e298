"""The checks that every game must pass. `swipegym check` runs `CHECKS`, and so can an author's own tests."""

from .promises import CHECKS

__all__ = ["CHECKS"]
