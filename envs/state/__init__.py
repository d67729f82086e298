"""A game's state: its record, its RNG, and its conversion to and from what users see."""
