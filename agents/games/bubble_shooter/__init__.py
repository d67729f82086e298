"""Agents for Bubble Shooter."""
