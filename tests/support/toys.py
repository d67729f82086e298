"""Small games that are like none of the built-in ones."""

from swipegym.envs.compiling import rule
from swipegym.envs.events import Kind, emit
from swipegym.envs.game import Game, Rules
from swipegym.envs.sliding import empty_cells, place
from swipegym.envs.state.stream import draw
from swipegym.envs.twenty48 import Twenty48


@rule
def deal(state, tables, deal):
    state.extras[0] = draw(state, 3)


@rule
def pay(state, tables, action, log):
    cell = state.steps % len(state.cells)
    state.cells[cell] = 1 + action
    emit(log, Kind.SPAWNED, 0, cell, 1 + action)
    return 10 * action


@rule
def no_chance(state, tables, log):
    return 0


@rule
def six_moves(state, tables):
    state.legal[:] = state.steps < 6
    return int(state.steps >= 6)


class Pays(Game):
    """Each action pays ten times its number."""

    title, board_shape, extras = "Pays", (2, 3), {"weather": 3}
    rules = Rules(deal, pay, no_chance, six_moves)

    def __init__(self, actions=5):
        self.action_names, self.cell_values = tuple(f"{10 * n}" for n in range(actions)), actions + 1


@rule
def always_an_eight(state, tables, log):
    cell = 0
    while not empty_cells(state) >> cell & 1:
        cell += 1
    place(state, cell, 3, log)
    return 0


class Eights(Twenty48):
    """2048, but an 8 comes after every move, in the first empty cell."""

    title, rules = "Eights", Twenty48.rules._replace(chance=always_an_eight)
