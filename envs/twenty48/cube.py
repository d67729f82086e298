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
        return self._told(f"After {_SECOND_TILE_PERCENT}% of moves, a second appears if there is room.")


class Twenty48In3D(Twenty48):
    title = "2048 3D"
    default_shape = (3, 3, 3)
    spawn_weights = {2: 4, 4: 1}  # noqa: RUF012
    rules = RULES._replace(chance=_chance, most_points=_most_points)
    describer = _Describer
    # Its time limit ends a game before it can pass 32,768.
    profile = "swipegym.agents.games.twenty48.profile:SixteenValuesProfile"
