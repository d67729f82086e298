"""Replays, in memory and in files. A replay stores an episode as its first state and its actions."""
