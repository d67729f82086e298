"""A seeded stream of distinct positions from all stages of play, on one side of the train-test split."""

from collections.abc import Iterator

import numpy as np

from ...envs.planning.simulator import Simulator
from ...envs.state.actions import random_legal_actions
from ...envs.state.stream import rngs_for, scramble
from ..agent import Agent

SPLITS = ("train", "test")
_EPISODES, _MOVES_APART, _RANDOM_SHARE = 128, 5, 0.1
_LONGEST_EPISODE = 1500
_FEW_EPISODES = 32


def position_keys(simulator: Simulator, obs: np.ndarray) -> np.ndarray:
    """Hash each observation's cells, so that a position and all its symmetric images have one key."""
    game, symmetries = simulator.game, simulator.symmetries
    board = getattr(game, "base", game)
    width, boards = len(board.value_counts), getattr(game, "board_count", 1)
    is_cell = np.zeros(obs.shape[1], bool)
    is_cell[: width * boards] = np.tile(np.arange(width) < board.cell_count, boards)
    weights = rngs_for(np.arange(is_cell.sum(), dtype=np.uint64))
    images = (symmetries.observations(obs, index)[:, is_cell] for index in range(len(symmetries)))
    return scramble(np.min([each.astype(np.uint64) @ weights for each in images], axis=0))  # pyright: ignore


def positions(
    simulator: Simulator, player: Agent, split: str, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Yield batches of "cells" observations, which may be empty. A position's key alone decides its split."""
    count = _EPISODES if simulator.game.compiled else _FEW_EPISODES
    states, met = simulator.reset(count), set()

    def advance(states: np.ndarray) -> np.ndarray:
        masks = simulator.masks(states)
        actions = player.predict(simulator.observe(states), action_masks=masks)[0]
        actions = np.where(rng.random(len(states)) < _RANDOM_SHARE, random_legal_actions(masks, rng), actions)
        states, _, done = simulator.step(states, actions)
        done |= states["steps"] >= _LONGEST_EPISODE
        states[done] = simulator.reset(done.sum())
        return states

    # Each episode has its own head start, so that even a small set has positions from later play.
    head_starts = rng.integers(2 * count, size=count)
    for move in range(head_starts.max()):
        states[head_starts > move] = advance(states[head_starts > move])
    while True:
        for _ in range(_MOVES_APART):
            states = advance(states)
        obs = simulator.observe(states)
        is_new = np.zeros(len(obs), bool)
        for row, key in enumerate(position_keys(simulator, obs).tolist()):
            is_new[row] = key % 2 == SPLITS.index(split) and key not in met
            met.add(key)
        yield obs[is_new & (simulator.masks(states).sum(axis=1) > 1)]
