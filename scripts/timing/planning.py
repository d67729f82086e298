"""The simulator and the tree search."""

from typing import Any

import numpy as np

from ...envs.state.actions import random_legal_actions
from .method import calls_per_second

ROOTS, OPENING_MOVES = 256, 20


def _positions(game: str, count: int) -> tuple[Any, np.ndarray, np.ndarray]:
    """Play some random moves, and return the simulator, its states and a legal action for each."""
    from ...envs.planning.simulator import Simulator

    simulator, rng = Simulator(game, 0), np.random.default_rng(0)
    states = simulator.reset(count)
    for _ in range(OPENING_MOVES):
        states, _, done = simulator.step(states, random_legal_actions(simulator.masks(states), rng))
        states[done] = simulator.reset(done.sum())
    return simulator, states, random_legal_actions(simulator.masks(states), rng)


def simulator_steps(game: str, num_envs: int, seconds: float) -> float:
    simulator, states, actions = _positions(game, num_envs)
    return num_envs * calls_per_second(lambda: simulator.step(states, actions), seconds)


def tree_search(game: str, simulations: int, seconds: float) -> float:
    """Measure the simulations a second, with a network whose logits and values are all 0."""
    from ...agents.search.tree import TreeSearch

    simulator, states, _ = _positions(game, ROOTS)
    search = TreeSearch(simulator, simulations)
    return ROOTS * simulations * calls_per_second(lambda: search.run(states), seconds)
