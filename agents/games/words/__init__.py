"""Agents for Words."""
