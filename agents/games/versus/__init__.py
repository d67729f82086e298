"""Agents for the two-player games."""
