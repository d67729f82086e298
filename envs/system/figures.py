"""Rounds scores for people to read."""

import math

_SIGNIFICANT_DIGITS, _MOST_DECIMALS = 3, 6


def _decimals(value: float, digits: int) -> int:
    if not value or not math.isfinite(value):
        return 0
    return min(max(digits - 1 - math.floor(math.log10(abs(value))), 0), _MOST_DECIMALS)


def rounded(value: float) -> str:
    """Format a number as a whole number, or with decimals if it would have fewer than three digits."""
    return f"{value:,.{0 if float(value).is_integer() else _decimals(value, _SIGNIFICANT_DIGITS)}f}"


def with_margin(mean: float, margin: float | None, sign: str = "") -> str:
    """Format "mean ± margin", with enough decimals to show both. `sign="+"` always shows the mean's sign."""
    decimals = max(_decimals(mean, _SIGNIFICANT_DIGITS), _decimals(margin or 0, 1))
    return f"{mean:{sign},.{decimals}f}" + ("" if margin is None else f" ± {margin:,.{decimals}f}")
