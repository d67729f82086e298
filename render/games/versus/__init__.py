"""The views of the two-player games."""
