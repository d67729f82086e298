"""The `search` agent, which plays every game with no training."""

from typing import Any, NamedTuple

import numpy as np

from ..envs.black_to_white.levels import BoxGame
from ..envs.bubble_shooter import BubbleShooter
from ..envs.bubble_shooter.field import COLUMNS, ROWS, neighbour_table
from ..envs.bubble_shooter.levels import FOULS_PER_ROW
from ..envs.bubble_shooter.rules import FOULS, STAGGER
from ..envs.chance import scramble
from ..envs.compiling import rule
from ..envs.game import Game
from ..envs.records import Record
from ..envs.versus.adversarial import SLIDER, Adversarial
from ..envs.versus.bubbles import BubbleVersus
from ..envs.versus.duel import Duel
from ..envs.words import Words
from .agent import Agent
from .expectimax import MAX_DEPTH, Searcher
from .seating import Guest

_NEIGHBOURS = neighbour_table()


@rule
def _sample(
    rules: Any, state: Record, tables: Record, model: Any, level: int, index: int
) -> tuple[float, int]:
    """Sibling actions meet the same draws, so that luck does not decide between them."""
    samples = model[0][level]
    if index == samples:
        return 0.0, 0
    state.stream = scramble(state.stream + np.uint64(index + 1))
    return 1 / samples, rules.chance(state, tables, None)


@rule
def _room(state: Record, model: Any) -> float:
    empty = 0
    for cell in range(len(state.cells)):
        empty += state.cells[cell] == 0
    return empty * model[1]


@rule
def _bubbles_left(state: Record, model: Any) -> float:
    """Each bubble is work to do, and less so beside one of its colour. A foul is a share of a new row."""
    cells, neighbours = state.cells, _NEIGHBOURS[state.extras[STAGGER]]
    work = state.extras[FOULS] * COLUMNS / FOULS_PER_ROW
    for cell in range(min(state.depth + 1, ROWS) * COLUMNS):
        if cells[cell]:
            alike = False
            for side in range(6):
                alike |= (neighbours[cell, side] != cell) & (cells[neighbours[cell, side]] == cells[cell])
            work += 0.5 if alike else 1.25
    return -work * model[1]


@rule
def _level_ground(state: Record, model: Any) -> float:
    """A duel's board is worth as much to either player."""
    return 0.0


@rule
def _sliders_room(state: Record, model: Any) -> float:
    room = _room(state.boards[0], model)
    return room if state.turn == SLIDER else -room


class Plan(NamedTuple):
    depth: int
    samples: tuple[int, ...]
    """How many outcomes of chance to try at each level. The last holds for deeper ones."""
    worth: float
    """How many points a unit of the appraisal is worth."""
    loss: float
    appraise: Any = _room


_PLANS = {
    Words: Plan(2, (12, 3), 6.0, 1000.0),
    BoxGame: Plan(2, (32, 4), 100.0, 10_000.0),
    BubbleShooter: Plan(2, (1,), 60.0, 20_000.0, _bubbles_left),
    Duel: Plan(3, (16, 4), 0.0, 200.0, _level_ground),
    Adversarial: Plan(4, (1,), 60.0, 10_000.0, _sliders_room),
    Game: Plan(4, (6, 3, 2), 60.0, 3000.0),
}


class SearchAgent(Searcher):
    """Samples chance from streams of its own."""

    def __init__(self, game: Game, depth: int | None = None, seconds: float | None = None) -> None:
        self._kind = next(kind for kind in _PLANS if isinstance(game, kind))
        plan = _PLANS[self._kind]
        self.default_depth, self.loss = plan.depth, plan.loss
        self._model = (np.pad(plan.samples, (0, MAX_DEPTH), "edge"), plan.worth)
        super().__init__(game, depth, seconds)

    def own_rules(self) -> tuple[Any, Any]:
        return _sample, _PLANS[self._kind].appraise

    def model(self) -> Any:
        return self._model


def search_agent(game: Game, depth: int | None = None, seconds: float | None = None) -> Agent:
    """In Bubble versus it searches its own board alone."""
    if isinstance(game, BubbleVersus):
        return Guest(game, SearchAgent(game.base, depth, seconds))
    return SearchAgent(game, depth, seconds)
