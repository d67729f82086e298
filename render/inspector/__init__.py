"""Shows what an agent was thinking at each move of an episode, in a window or a video."""
