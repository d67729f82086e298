"""The measurements of `swipegym bench`. Each runs in a fresh process, through `python -m`."""
