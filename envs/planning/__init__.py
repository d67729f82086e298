"""Pure calls on batches of states, for searches and planners."""
