"""Checks that the symmetries which a game declares are true of its rules."""

import numpy as np

from ..batch import Batch
from ..game import Game
from ..planning.simulator import Simulator
from ..state.actions import random_legal_actions
from .random_play import expect

# How many episodes are played and for how long, and then how many moves are sampled and how often.
_COMPILED, _PYTHON = (16, 60, 12, 3000), (2, 8, 2, 30)
_STANDARD_ERRORS = 5.5


def _positions(simulator: Simulator, episodes: int, moves: int, rng: np.random.Generator) -> np.ndarray:
    states, met = simulator.reset(episodes), []
    for _ in range(moves):
        met.append(simulator.observe(states := states[~simulator.done(states)]))
        states = simulator.step(states, random_legal_actions(simulator.masks(states), rng)).states
    return np.concatenate(met)


def _previews(game: Game, obs: np.ndarray, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each afterstate's board and points. Unlike a simulator's, these never include chance."""
    (batch := Batch(game, len(obs))).from_observations(obs, np.zeros(len(obs), np.uint64))
    afterstates, points = (each[np.arange(len(obs)), actions] for each in batch.act_every_way())
    batch.adopt(afterstates)
    return np.minimum(batch.look().obs, game.value_counts - 1), points


def _agree(first: np.ndarray, second: np.ndarray) -> bool:
    """Return whether two samples could have the same mean in every column."""
    error = np.sqrt((first.var(0) + second.var(0)) / len(first))
    return bool((np.abs(first.mean(0) - second.mean(0)) <= _STANDARD_ERRORS * error + 1e-9).all())


def check_symmetries(game: Game) -> None:
    """Compare masks and afterstates exactly, and the results of chance by sampling."""
    simulator, rng = Simulator(game, 0), np.random.default_rng(0)
    if game.continuous or len(symmetries := simulator.symmetries) == 1:
        return
    episodes, moves, sampled, samples = _COMPILED if game.compiled else _PYTHON
    states = simulator.from_observations(obs := _positions(simulator, episodes, moves, rng))
    actions = random_legal_actions(masks := simulator.masks(states), rng)
    boards, points = _previews(game, obs, actions)
    values = np.arange(game.cell_values)
    for place, index in enumerate(symmetries.declared):
        fault = f"symmetry {place} of `symmetries()` is false: a position and its image have different"
        images, same_moves = symmetries.observations(obs, index), symmetries.actions(actions, index)
        mirrored = simulator.from_observations(images)
        expect(
            np.array_equal(simulator.masks(mirrored), symmetries.masks(masks, index)),
            f"{fault} legal actions",
        )
        their_boards, their_points = _previews(game, images, same_moves)
        alike = np.array_equal(their_boards, symmetries.observations(boards, index))
        expect(alike and np.array_equal(their_points, points), f"{fault} afterstates")
        for row in rng.integers(len(obs), size=sampled):
            results = []
            for start, action, turn in ((states, actions, index), (mirrored, same_moves, 0)):
                after, rewards, done = simulator.step(start[[row] * samples], action[[row] * samples])
                shown = symmetries.observations(simulator.observe(after), turn)
                marks = (shown[:, :, None] == values).reshape(samples, -1)
                results.append(np.column_stack([marks, rewards, done]).astype(np.float32))
            expect(_agree(*results), f"{fault} chances")
