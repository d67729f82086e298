"""The network: each fact adds its row of weights to one hidden layer, whose rectified sum is the value.

Row 0 of the weights is the output layer, row 1 is the hidden layer's bias, and the facts' rows follow.
"""

from typing import Any, NamedTuple

import numpy as np

from ...envs.compiling import rule
from ...envs.compiling.lanes import add_scaled, dot, floats_from, load, store, where_positive
from ...envs.state.records import Record
from ..features import Features

WIDTH = 32
_FIRST_FACT = 2
_RANDOM_ROWS = 2500
# The output layer's inputs are larger than a fact's, which is 1.
_OUTPUT_RATE = 0.1


class Model(NamedTuple):
    """What the compiled rules read. Each thread has its own `found`."""

    weights: np.ndarray
    layout: np.ndarray
    found: np.ndarray
    points_scale: float
    """The points that an output of 1 stands for."""
    samples: np.ndarray
    """How many outcomes of chance a search tries at each level."""


def new_model(features: Features, weights: np.ndarray, points_scale: float, samples: Any = ()) -> Model:
    found = np.empty(features.most, np.uint32)
    return Model(weights, features.layout, found, float(points_scale), np.array(samples, np.int64))


def weight_count(features: Features) -> int:
    return (_FIRST_FACT + features.size) * WIDTH


def initial_weights(features: Features, spread: float, rng: np.random.Generator) -> np.ndarray:
    """Start the later facts' rows at zero, so that a fact that is never met is ignored, and is not stored."""
    weights = np.zeros((_FIRST_FACT + features.size, WIDTH), np.float32)
    weights[:_RANDOM_ROWS] = rng.normal(0, spread, weights[:_RANDOM_ROWS].shape)
    weights[0] = np.resize([1, -1], WIDTH) / np.sqrt(WIDTH)
    weights[1] = rng.uniform(-0.1, 0.2, WIDTH)
    return weights.ravel()


@rule
def _row_start(model: Model, fact: int) -> np.int64:
    return (_FIRST_FACT + np.int64(model.found[fact])) * WIDTH


@rule
def _hidden(model: Model, count: int) -> Any:
    total = load(floats_from(model.weights, WIDTH), WIDTH)
    for fact in range(np.uint64(count)):
        row = floats_from(model.weights, _row_start(model, fact))
        total = add_scaled(total, np.float32(1), load(row, WIDTH))
    return where_positive(total, total)


@rule
def value(rules: Any, state: Record, tables: Record, model: Model) -> float:
    """Value an afterstate in points."""
    if rules.is_goal(state):
        return 0.0
    hidden = _hidden(model, rules.describe(state, tables, model.layout, model.found))
    return rules.baseline(state) + model.points_scale * dot(hidden, load(model.weights, WIDTH))


@rule
def _nudge(model: Model, start: int, step: float, gradient: Any) -> None:
    row = floats_from(model.weights, start)
    store(row, add_scaled(load(row, WIDTH), np.float32(step), gradient))


@rule
def fit(rules: Any, state: Record, tables: Record, model: Model, target: float, rate: float) -> None:
    """Take one step of gradient descent on the squared error of an afterstate's value."""
    count = rules.describe(state, tables, model.layout, model.found)
    hidden, output = _hidden(model, count), load(model.weights, WIDTH)
    error = (target - rules.baseline(state)) / model.points_scale - dot(hidden, output)
    gradient, step = where_positive(hidden, output), rate * error
    _nudge(model, 0, step * _OUTPUT_RATE, hidden)
    _nudge(model, WIDTH, step, gradient)
    for fact in range(np.uint64(count)):
        _nudge(model, _row_start(model, fact), step, gradient)
