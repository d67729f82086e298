"""The `swipegym` command, and whatever else puts the other three packages together."""
