"""Collapse, a game of taps. Its class says how it is played."""

from swipegym.envs import register
from swipegym.envs.compiling import rule
from swipegym.envs.events import Kind, emit
from swipegym.envs.game import Game, Rules
from swipegym.envs.state.stream import draw

SIDE, COLOURS = 8, 4
CELLS = SIDE * SIDE


@rule
def start(state, tables, deal):
    for cell in range(CELLS if deal else 0):
        state.cells[cell] = 1 + draw(state, COLOURS)


@rule
def neighbours(cell):
    """At an edge, the cell stands in for the one that is missing."""
    row, column = divmod(cell, SIDE)
    return (
        cell - SIDE * (row > 0),
        cell + SIDE * (row < SIDE - 1),
        cell - (column > 0),
        cell + (column < SIDE - 1),
    )


@rule
def act(state, tables, tapped, log):
    cells, group, colour = state.cells, state.group, state.cells[tapped]
    group[0], cells[tapped], size, done = tapped, 0, 1, 0
    while done < size:
        emit(log, Kind.POPPED, done, group[done], colour)
        for other in neighbours(int(group[done])):
            if cells[other] == colour:
                group[size], cells[other] = other, 0
                size += 1
        done += 1
    group[:] = 0  # So that taps on one group leave equal states, which a search then tries once.
    for column in range(SIDE):
        floor = CELLS - SIDE + column
        for cell in range(floor, -1, -SIDE):
            tile = cells[cell]
            if tile:
                emit(log, Kind.SLID, cell, floor, tile)
                cells[cell], cells[floor] = 0, tile
                floor -= SIDE
    return size * (size - 1)


@rule
def chance(state, tables, log):
    return 0  # After the deal, there is none.


@rule
def judge(state, tables):
    groups = tiles = 0
    for cell in range(CELLS):
        tile, alike = state.cells[cell], False
        for other in neighbours(cell):
            alike |= (other != cell) & (state.cells[other] == tile)
        state.legal[cell] = alike & (tile > 0)
        groups, tiles = groups + state.legal[cell], tiles + tile
    state.won = tiles == 0
    return 0 if groups else 2 if state.won else 1


class Collapse(Game):
    """Name a cell, from a1 at the top left to h8 at the bottom right, to clear its group of two or more
    alike. The rest fall, and n tiles score n × (n − 1)."""

    title = "Collapse"
    rules = Rules(start, act, chance, judge)
    board_shape = (SIDE, SIDE)
    cell_values = COLOURS + 1
    action_names = tuple(f"{'abcdefgh'[cell % SIDE]}{cell // SIDE + 1}" for cell in range(CELLS))
    endings = ("no_moves", "cleared")
    hidden_fields = (("group", "u1", (CELLS,)),)  # A rule cannot allocate, so its working room is here.


register("examples/Collapse-v0", Collapse)
