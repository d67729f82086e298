"""Results side by side: how they are read and grouped, their statistics, and their plots."""
