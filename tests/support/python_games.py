"""A game in plain Python whose points come from every kind of thing that a program can change."""

import math
from dataclasses import dataclass
from functools import cache, partial
from types import SimpleNamespace

import numpy as np

from swipegym.envs.game import Game, Rules
from swipegym.envs.state.records import pack

CONSTANT, REMEMBERED, UNUSED = 1, 1, 1
SETTINGS = {"points": [1]}
WEIGHTS = np.ones(3, int)
OPTIONS = SimpleNamespace(points=1)
CHOSEN = {1}


class Prices:
    points = 1


@dataclass
class Bonus:
    points: int = 1


BONUS = Bonus()


def helper(points=1):
    return points


@cache
def remembered():
    return REMEMBERED


def nothing(*arguments):
    return 0


def judge(state, tables):
    state.legal[:] = 1
    return 0


class Tally(Game):
    title, board_shape, cell_values, action_names = "Tally", (2, 2), 2, ("a", "b", "c", "d")
    compiled, class_points = False, 1

    def __init__(self):
        self.own_points, self.tables = 1, pack(points=1)
        self.rules = Rules(nothing, partial(self.act, extra=1), nothing, judge)

    def act(self, state, tables, action, log, extra):
        named = CONSTANT + SETTINGS["points"][0] + WEIGHTS[0] + OPTIONS.points + Prices.points + BONUS.points
        held = self.class_points + self.own_points + tables.points + extra
        return named + held + helper() + remembered() + len(CHOSEN) + math.isqrt(1) + action
