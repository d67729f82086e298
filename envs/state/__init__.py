"""A game's state: its record and random stream, and how it comes from users and goes to them."""
