"""A view for each game."""
