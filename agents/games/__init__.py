"""All that agents know of each built-in game, in one folder for each: its profile, networks and settings."""
