"""Helpers for the operating system: safe writes, signals, processes, cores and installed extras."""
