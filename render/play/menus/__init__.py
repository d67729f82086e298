"""The menu of games, and the menus over a game."""
