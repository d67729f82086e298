"""2048 in a cube, where a move may bring two new tiles."""

from .. import sliding
from ..compiling import rule
from ..merging import MergeDescriber
from ..merging.rules import RULES, most_points
from ..state.records import Record
from ..state.stream import draw
from . import Twenty48

_SECOND_TILE_PERCENT = 40


@rule
def _chance(state: Record, tables: Record, log: Record | None) -> int:
    sliding.spawn(state, tables.bag, log)
    if draw(state, 100) < _SECOND_TILE_PERCENT and sliding.empty_cells(state):
        sliding.spawn(state, tables.bag, log)
    return 0


def _most_points(state: Record, tables: Record, moves: int) -> int:
    return most_points(state, tables, 2 * moves)


class _Describer(MergeDescriber):
    def instructions(self) -> str:
        return self._rules_text(f"After {_SECOND_TILE_PERCENT}% of moves, a second appears if there is room.")


class Twenty48In3D(Twenty48):
    """2048 on a 3 × 3 × 3 board, after joppi's 2048-3D.

    The board starts with two tiles. After each legal move, a 2 (80%) or a 4 (20%) appears in a uniformly
    chosen empty cell. After 40% of moves, a second tile appears if there is room. Making 2048 sets
    `info["won"]`, and the episode continues.

    Observation:
        A cell holds its tile's exponent, or 0 if it is empty. The axes are layer, row and column.

    Actions:
        Up, right, down and left slide the tiles within each layer. Front and back slide them between layers.
        Equal tiles that meet merge. A move is legal if it changes the board.

    Reward:
        A move scores the sum of the tiles that its merges make.

    Endings:
        `no_moves` means that no move is legal. `stop_at` means that the board has the `stop_at` tile.

    Args:
        size: The side of a flat square board, from 2 to 6, to play on instead.
        stop_at: A tile, such as 2048, that ends the episode. With None, no tile does.
        shape: The board's two to four lengths, each from 2 to 6, with at most 81 cells. The default board is
            3 × 3 × 3.
    """

    title = "2048 3D"
    default_shape = (3, 3, 3)
    spawn_weights = {2: 4, 4: 1}  # noqa: RUF012
    rules = _symmetric_rules = RULES._replace(chance=_chance, most_points=_most_points)
    describer = _Describer
    # The time limit ends an episode before any tile can pass 32,768.
    profile = "swipegym.agents.games.twenty48.profile:SixteenValuesProfile"
