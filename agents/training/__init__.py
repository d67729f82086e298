"""A run's folder, its weights files, and the agents that can be trained."""
