"""The leaderboard: its rows, the running of them, and its page."""
