"""The networks that suit any game, and the parts that the games' own networks are built from."""
