"""The home menu, and the menus that open over a game."""
