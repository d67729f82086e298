"""Model-free networks. Each takes a batch of observations, and gives a score for each action and a value.

They call no rules. What they know of a game is its board's layout and symmetries.
"""
