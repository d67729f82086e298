"""Expectimax over a game's own rules."""
