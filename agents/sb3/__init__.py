"""Baselines on stable-baselines3. These need the `train` extra."""
