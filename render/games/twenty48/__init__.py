"""How 2048 looks. It has the sprites and sounds that every merging game has."""
