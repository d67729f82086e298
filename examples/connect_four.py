"""Connect Four: a two-player game of your own. docs/own-two-player-game.md goes through this file."""

import swipegym
from swipegym.envs.compiling import rule
from swipegym.envs.events import Kind, emit
from swipegym.envs.state.reader import Reader
from swipegym.envs.symmetry import Symmetry
from swipegym.envs.versus import TwoPlayerGame, two_player_rules

ROWS, COLUMNS = 6, 7
PLAYING, FOUR_IN_A_ROW, BOARD_FULL = range(3)


@rule
def act(state, tables, column, log):
    disc, cell = 1 + state.turn, column
    while cell + COLUMNS < ROWS * COLUMNS and not state.cells[cell + COLUMNS]:
        cell += COLUMNS
    state.cells[cell] = disc
    emit(log, Kind.SPAWNED, 0, column, disc)  # The view shows the disc at the top, and then falling.
    emit(log, Kind.SLID, column, cell, disc)
    return 0


@rule
def starts_a_line(cells, row, column):
    """Whether four equal discs run from this cell to the right, downwards, or along either diagonal."""
    cell = row * COLUMNS + column
    for down, across in ((0, 1), (1, 0), (1, 1), (1, -1)):
        step = down * COLUMNS + across
        fits = row + 3 * down < ROWS and 0 <= column + 3 * across < COLUMNS
        if fits and cells[cell] == cells[cell + step] == cells[cell + 2 * step] == cells[cell + 3 * step]:
            return True
    return False


@rule
def judge(state, tables):
    for cell in range(ROWS * COLUMNS):
        if state.cells[cell] and starts_a_line(state.cells, cell // COLUMNS, cell % COLUMNS):
            state.winner = state.cells[cell] - 1
            return FOUR_IN_A_ROW
    open_columns = 0
    for column in range(COLUMNS):
        state.legal[column] = state.cells[column] == 0
        open_columns += state.legal[column]
    return PLAYING if open_columns else BOARD_FULL


class ConnectFourReader(Reader):
    def check_start(self, states):
        filled = states["cells"].reshape(-1, ROWS, COLUMNS) > 0
        if (filled[:, :-1] & ~filled[:, 1:]).any():
            raise ValueError("a disc cannot rest above an empty cell")


class ConnectFour(TwoPlayerGame):
    """Drop a disc into a column. The first player with four in a row, in any direction, wins."""

    title = "Connect Four"
    rules = two_player_rules(act, judge)
    board_shape = (ROWS, COLUMNS)
    cell_values = 3
    pieces_per_seat = 1
    action_names = tuple("1234567")
    endings = ("four_in_a_row", "board_full")
    reader = ConnectFourReader
    view = "swipegym.render.tabletop.columns:ColumnView"

    def label(self, value):
        return "X" if value == 1 else "O"

    def symmetries(self):
        mirrored = [row * COLUMNS + column for row in range(ROWS) for column in reversed(range(COLUMNS))]
        return [Symmetry(cells=mirrored, actions=mirrored[:COLUMNS])]


swipegym.register("examples/ConnectFour-v0", ConnectFour)
