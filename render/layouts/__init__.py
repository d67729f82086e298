"""Where the cells of a board lie in space, and how its tiles are drawn there."""
