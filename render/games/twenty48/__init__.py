"""How 2048 looks. It has the sounds that every merging game has."""
