"""Networks that turn a flat array of afterstates into a value for each. A game's profile picks one."""
