"""Merging games on boards of any shape."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
from fibonacci import Fibonacci
from hypothesis import given
from hypothesis import strategies as st
from references import REFERENCES

from swipegym import agents
from swipegym.envs import boards, sliding
from swipegym.envs.batch import Batch
from swipegym.envs.compiling import rule
from swipegym.envs.compiling.diagnosis import RuleError
from swipegym.envs.registry import make_game
from swipegym.envs.state.game_options import all_options

ID, CUBE, FIBONACCI = "swipegym/2048-v0", "swipegym/2048-3D-v0", "examples/Fibonacci-v0"
SHAPES = [
    (2, 2),
    (4, 4),
    (5, 5),
    (6, 6),
    (6, 2),
    (2, 6, 6),
    (3, 4, 5),
    (2, 2, 4, 5),
    (5, 4, 2, 2),
    (3, 3, 3, 3),
]


@pytest.mark.parametrize(
    ("env_id", "shape"),
    [
        *((env_id, shape) for env_id in (ID, FIBONACCI) for shape in SHAPES),
        *((ID, shape) for shape in [(3, 3), (2, 3), (2, 2, 2, 2), (4, 4, 4)]),
        (CUBE, (3, 3, 3)),
    ],
    ids=str,
)
@given(data=st.data())
def test_any_board_moves_as_the_reference_does(env_id, shape, data):
    """Boards with a few gaps and few merges are those on which one cell decides whether a move is legal."""
    env = gym.make(env_id, shape=shape).unwrapped
    reference, cells = REFERENCES[env_id](env.game), env.game.cell_count
    lowest = data.draw(st.integers(1, env.game.cell_values - 3))
    tiles = st.sampled_from([0, lowest, lowest + 1, lowest + 2])
    env.reset(seed=data.draw(st.integers(0, 2**64 - 1)))
    state = env.get_state(include_rng=True)
    state["cells"] = lowest + 2 * (np.indices(shape).sum(axis=0).ravel() % 2)
    changed = data.draw(st.sampled_from([1, 2, cells]))
    for cell in data.draw(st.permutations(range(cells)))[:changed]:
        state["cells"][cell] = data.draw(tiles)
    mask = env.set_state(state)[1]["action_mask"]
    assert mask.tolist() == reference.legal(state)
    for action in np.flatnonzero(mask):
        env.set_state(state)
        reward = env.step(action)[1]
        reference.check(state, action, env.get_state(), reward)


@pytest.mark.parametrize(
    ("action", "name", "place"),
    [
        (4, "west", (1, 0, 1, 1)),
        (5, "east", (1, 2, 1, 1)),
        (6, "north", (0, 1, 1, 1)),
        (7, "south", (2, 1, 1, 1)),
    ],
)
def test_each_earlier_axis_adds_two_actions(action, name, place):
    shape = (3, 3, 3, 3)
    line = boards.lines(shape)[action][(boards.lines(shape)[action] == 40).any(axis=1)][0]
    assert (boards.move_names(shape)[action], np.unravel_index(line[0], shape)) == (name, place)


def test_new_tiles_reach_every_cell_of_a_large_board():
    counts = (gym.make_vec(ID, 32_000, shape=(4, 4, 4)).reset(seed=0)[0] > 0).sum(axis=0)
    assert counts == pytest.approx([1000] * 64, abs=4.5 * 1000**0.5)


def test_the_cube_spawns_a_second_tile_after_two_moves_in_five():
    board, envs = np.zeros((3, 3, 3), int), gym.make_vec(CUBE, 50_000)
    board[1, 1, 1] = 5
    envs.reset(seed=0, options={"board": board})
    obs = envs.step(np.full(50_000, 5))[0]
    assert (obs[:, 22] == 5).all()
    assert np.bincount((obs > 0).sum(axis=1)) == pytest.approx([0, 0, 30_000, 20_000], abs=450)
    assert [(obs == 1).sum(), (obs == 2).sum()] == pytest.approx([56_000, 14_000], abs=550)


@rule
def spawn_two(state, tables, log):
    for _ in range(2):
        if sliding.empty_cells(state):
            sliding.spawn(state, tables.bag, log)
    return 0


@rule
def fill_the_first(state, tables, log):
    state.cells[0] |= sliding.empty_cells(state) & 1
    return 0


def large_variant(chance):
    return type("Variant", (Fibonacci,), {"rules": Fibonacci.rules._replace(chance=chance)})(
        shape=(3, 3, 3, 3)
    )


def test_a_rule_sees_empty_cells_past_the_63rd():
    batch, board = Batch(large_variant(spawn_two)), np.arange(81).reshape(3, 3, 3, 3) % 2 * 4 + 5
    board[2, 2, 2, 0] = 0
    batch.reset(0, options={"board": board})
    assert batch.step([sliding.LEFT]).obs[0, -1] in (1, 2)


def test_a_rule_cannot_drop_cells_past_the_63rd():
    batch = Batch(large_variant(fill_the_first))
    batch.reset(0)
    with pytest.raises(RuleError, match=r"(?s)a set of over 63 cells.*empty_cells\(state\) & 1"):
        batch.step([0])


@pytest.mark.parametrize("shape", [(5, 5), [5, 5], "5x5", " 5 X 5", "5×5", np.array([5, 5])], ids=repr)
def test_a_square_shape_is_its_size(shape):
    assert make_game("2048", shape=shape).options == {"size": 5, "stop_at": None}


class Passing(Fibonacci):
    def __init__(self, speed=1, **options):
        super().__init__(**options)


class Narrow(Fibonacci):
    def __init__(self, shape=(2, 3)):
        super().__init__(shape=shape)


@pytest.mark.parametrize("variant", [Fibonacci, Passing, Narrow])
@pytest.mark.parametrize("shape", [(5, 5), (3, 2, 2)])
def test_a_variants_options_make_its_shape_again(variant, shape):
    assert pickle.loads(pickle.dumps(variant(shape=shape))).board_shape == shape
    assert all_options(Passing(shape=(5, 5))) == all_options(Passing(size=5))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shape": 3}, "shape must be 2 to 4 lengths, .* not 3"),
        ({"shape": (3,)}, "2 to 4 lengths"),
        ({"shape": (2,) * 5}, "2 to 4 lengths"),
        ({"shape": "3x"}, "not '3x'"),
        ({"shape": (1, 4)}, "each length of shape must be a whole number from 2 to 6, not 1"),
        ({"shape": (3.0, 3)}, "not 3.0"),
        ({"shape": (5, 5, 4)}, "at most 81 cells, and 5 × 5 × 4 has 100"),
        ({"shape": (3, 3), "size": 4}, "different boards"),
    ],
)
def test_a_wrong_shape_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        gym.make(ID, **options)


@pytest.mark.parametrize(("shape", "count"), [((2, 3), 4), ((3, 3), 8), ((2, 3, 3), 16), ((2, 2, 2, 2), 384)])
def test_symmetries_keep_the_lines(shape, count):
    symmetries = boards.symmetries(shape)
    lines = {tuple(line) for each in boards.lines(shape) for line in each}
    assert len(np.unique(symmetries, axis=0)) == count
    assert all({tuple(image[[*line]]) for line in lines} == lines for image in symmetries)


@pytest.mark.parametrize("shape", [(2, 2, 2, 2), (4, 4, 4), (4, 3)])
def test_ntuple_is_for_4_by_4_alone(shape):
    with pytest.raises(ValueError, match=r"it learnt 4 × 4|ntuple plays merging games of 4 × 4 cells"):
        agents.load(ID, "ntuple", shape=shape)


def test_text_shows_a_square_of_squares():
    env, board = gym.make("swipegym/2048-4D-v0", render_mode="ansi"), np.zeros((2, 2, 2, 2), int)
    board[0, 1, 1, 0], board[1, 0, 0, 1] = 1, 4
    env.reset(options={"board": board})
    assert env.render() == "score 0\n .  . |  .  .\n .  . |  2  .\n\n . 16 |  .  .\n .  . |  .  .\n"


def test_a_network_is_not_put_on_another_board_of_as_many_cells():
    assert agents.load(ID, "ppo", shape=(4, 4)).game.options == {"size": 4, "stop_at": None}
    with pytest.raises(ValueError, match="it learnt 4 × 4, not 2 × 2 × 2 × 2"):
        agents.load(ID, "afterstate", shape=(2, 2, 2, 2))


def test_a_variant_keeps_its_own_actions():
    names = (*sliding.SWIPES, "wait")
    assert type("Variant", (Fibonacci,), {"action_names": names})().action_names == names
