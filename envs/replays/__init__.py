"""Games as their first state and their actions, in memory and in files."""
