"""The levels of Bubble Shooter, and the formations that each may begin with."""

import numpy as np

from .field import CELLS, COLUMNS

# Each level's numbers of rows and colours.
LEVELS = ((5, 4), (6, 4), (7, 5), (8, 5), (9, 5), (10, 6), (11, 6), (12, 6))
COLOURS = ("red", "lime", "blue", "pink", "yellow", "cyan")
SHOTS_PER_LEVEL = 400
FOULS_PER_ROW = 5
POP_POINTS, DROP_POINTS = 10, 20
# This must exceed the 64 that a wasted shot can earn: a foul adds one bubble and a fifth of a row, and each
# bubble scores 20 if it drops.
UNUSED_SHOT_POINTS = 80

# A formation is cut to a level's rows. Each bubble in it hangs from one in the row above.
_FORMATIONS = (
    """
    ###########
     ###########
    ###########
     ###########
    ####...####
     ###....####
    ###.....###
     ##......###
    ###.....###
     ##......##.
    .##.....##.
     .#......#..
    """,
    """
    ###########
     ###########
    ###########
     ###..###..#
    .##...##..#
     .#....#...#
    .##...##..#
     ###..###.##
    ####.####.#
     ###..###...
    .##...##...
     .#....#....
    """,
    """
    ###########
     ###########
    ##..###..##
     #...##...##
    ##..###..##
     ###########
    ###########
     .########..
    ..#######..
     ..######...
    ...#####...
     ...####....
    """,
    """
    ###########
     ###########
    ###########
     ###########
    ##.##.##.##
     #..#..#..#.
    ##.##.##.##
     ##########.
    .#########.
     .###..###..
    ..##...##..
     ..#....#...
    """,
)


def formation_table() -> np.ndarray:
    """Mark the cells that hold a bubble, for each level and formation. The first level is a plain block."""
    table = np.zeros((len(LEVELS), len(_FORMATIONS), CELLS), np.uint8)
    for level, (rows, _) in enumerate(LEVELS):
        for index, picture in enumerate(_FORMATIONS):
            filled = [mark == "#" or level == 0 for mark in "".join(picture.split())]
            table[level, index, : rows * COLUMNS] = filled[: rows * COLUMNS]
    return table
