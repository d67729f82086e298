"""Agents for Black To White."""
