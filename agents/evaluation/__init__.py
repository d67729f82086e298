"""Whole games, here or on a cluster, and their statistics."""
