"""Runs the leaderboard's rows, and writes its page."""
