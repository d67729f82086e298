"""Agents for 2048, and for the other games in which tiles merge."""
