"""Solves small merging games exactly, and plays from the result."""
