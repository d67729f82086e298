"""Symmetries, against numpy's own turning of boards, and the check that finds false ones."""

import numpy as np
import pytest

from swipegym import Simulator
from swipegym.envs import boards, symmetry
from swipegym.envs.conformance.symmetries import check_symmetries
from swipegym.envs.registry import make_game
from swipegym.envs.symmetry import Symmetry


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("2048", 8),
        ("2048-4d", 384),
        ("words", 2),
        ("black-to-white-grid", 12),
        ("bubble-shooter", 24),
        ("duel", 8),
    ],
)
def test_each_symmetry_is_distinct_and_has_an_inverse(name, count):
    simulator = Simulator(name, 0)
    symmetries, rng, index = simulator.symmetries, np.random.default_rng(0), np.arange(count)
    assert len(symmetries) == count
    obs = rng.integers(simulator.game.value_counts.clip(max=99))[None].repeat(count, 0)
    images, back = symmetries.observations(obs, index), symmetries.inverse(index)
    assert len(np.unique(images, axis=0)) == count and np.array_equal(images[0], obs[0])
    assert np.array_equal(symmetries.observations(images, back), obs)
    actions = rng.integers(width := len(simulator.game.action_names), size=count)
    assert np.array_equal(symmetries.actions(symmetries.actions(actions, index), back), actions)
    assert np.array_equal(
        symmetries.masks(np.eye(width)[actions], index).argmax(1), symmetries.actions(actions, index)
    )


def test_every_symmetry_of_2048_commutes_with_its_moves_in_each_type_of_observation():
    simulator, board = Simulator("2048"), np.array([[1, 1, 2, 0], [3, 0, 2, 4], [0, 5, 0, 4], [6, 0, 0, 7]])
    symmetries, index, obs = simulator.symmetries, np.arange(8), board.reshape(1, 16).repeat(8, 0)
    images = symmetries.observations(obs, index)
    turned = {np.rot90(side, turns).tobytes() for side in (board, board.T) for turns in range(4)}
    assert {each.tobytes() for each in images} == turned
    states, mirrored = map(simulator.from_observations, (obs, images))
    for action in range(4):
        ours = simulator.afterstates(states, [action] * 8)[0]
        theirs = simulator.afterstates(mirrored, symmetries.actions([action] * 8, index))[0]
        assert np.array_equal(
            symmetries.observations(simulator.observe(ours), index), simulator.observe(theirs)
        )
    for obs_type in ("planes", "onehot"):
        found = symmetries.observations(simulator.observe(states, obs_type), index)
        assert np.array_equal(found, simulator.observe(mirrored, obs_type))


MIRROR = boards.cell_numbers((5, 5))[:, ::-1]


@pytest.mark.parametrize(
    ("name", "declared", "message"),
    [
        ("2048", Symmetry(boards.cell_numbers((4, 4)).T), "different legal actions"),
        ("words", symmetry.of_swipes((5, 5), MIRROR), "different (legal actions|afterstates)"),
        ("black-to-white-grid", Symmetry(values=[0, 8, 2, 3, 4, 5, 6, 7, 1]), "different chances"),
        ("bubble-shooter", Symmetry(values=[0, 2, 1, 3, 4, 5, 6]), "different afterstates"),
        ("2048", Symmetry([0] * 16), "each of 0 to 15 once"),
    ],
)
def test_a_false_symmetry_is_found(name, declared, message):
    (game := make_game(name)).symmetries = lambda: [declared]
    with pytest.raises((AssertionError, ValueError), match=message):
        check_symmetries(game)


def test_a_subclass_with_other_rules_inherits_no_symmetry():
    game = make_game("2048")
    game.rules = game.rules._replace(chance=make_game("2048-3d").rules.chance)
    assert len(Simulator(game).symmetries) == 1
