"""One folder for each built-in game, with its view, sprites, sounds and menu cards."""
