"""`expert` for any game: a small network that learns the value of afterstates, and a search over it."""
