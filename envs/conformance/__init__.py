"""What every game must do. `swipegym check` runs `CHECKS` on any game, and so can its author's own tests."""

from .promises import CHECKS

__all__ = ["CHECKS"]
