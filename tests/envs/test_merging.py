"""2048, and merging games in general."""

import gymnasium as gym
import numpy as np
import pytest
from fibonacci import Fibonacci
from references import Stream

from swipegym.envs.batch import Batch
from swipegym.envs.conformance.random_play import assert_same
from swipegym.envs.events import Kind
from swipegym.envs.merging import MergeGame
from swipegym.envs.registry import make_game

ID = "swipegym/2048-v0"
UP, RIGHT, DOWN, LEFT = range(4)


def started(*rows, **options):
    env = gym.make(ID, **options).unwrapped
    size = env.game.size
    env.reset(seed=0, options={"board": [*rows, *[[0] * size] * (size - len(rows))]})
    return env


@pytest.mark.parametrize(
    ("row", "after", "points"),
    [
        ([1, 1, 1, 1], [2, 2, 0, 0], 8),
        ([1, 1, 1, 0], [2, 1, 0, 0], 4),
        ([2, 1, 1, 0], [2, 2, 0, 0], 4),
        ([1, 1, 2, 0], [2, 2, 0, 0], 4),
        ([3, 0, 0, 3], [4, 0, 0, 0], 16),
        ([15, 15, 16, 16], [16, 17, 0, 0], 65536 + 131072),
        ([0, 17, 17, 0], [17, 17, 0, 0], 0),
    ],
)
def test_rows_merge_once_from_the_wall(row, after, points):
    afterstates = started(row).afterstates()
    assert (afterstates.boards[LEFT, 0].tolist(), afterstates.rewards[LEFT]) == (after, points)


def test_events_rebuild_the_move():
    """They come from the plain slide, so this also ties the row tables to it."""
    batch = Batch(make_game("2048"))
    step, rng = batch.reset(0), np.random.default_rng(0)
    while not step.terminated[0]:
        before, action = step.obs[0], rng.choice(np.flatnonzero(step.masks[0]))
        events, step = batch.events(action), batch.step([action])
        slid = {event.source: event.value for event in events if event.kind == Kind.SLID}
        assert slid == {cell: value for cell, value in enumerate(before) if value}
        board = np.zeros(16, int)
        for event in events:
            board[event.target] = event.value
        assert (board == step.obs[0]).all()
        assert step.rewards[0] == sum(2**event.value for event in events if event.kind == Kind.MERGED)


def test_the_reference_stream_is_splitmix64():
    stream = Stream(1234567)
    assert [stream.next() for _ in range(2)] == [6457827717110365317, 3203168211198807973]


def test_random_play_matches_the_published_means():
    """1,094.7 points and 118.4 moves, over 500,000 games by qpwoeirut/2048-solver."""
    batch, rng = Batch(make_game("2048"), 100_000, when_over="wait"), np.random.default_rng(0)
    step = batch.reset(0)
    while not step.terminated.all():
        step = batch.step(((rng.random(step.masks.shape, np.float32) + 1e-9) * step.masks).argmax(axis=1))
    assert step.scores.mean() == pytest.approx(1094.7, rel=0.01)
    assert batch.states["steps"].mean() == pytest.approx(118.4, rel=0.01)


def test_spawns_are_unbiased_on_a_nearly_full_board():
    board = [[0, 3, 4, 5], [6, 7, 8, 9], [0, 4, 5, 6], [7, 7, 9, 10]]
    envs = gym.make_vec(ID, 90_000)
    envs.reset(seed=0, options={"board": board})
    spawned = envs.step(np.full(90_000, LEFT))[0][:, [3, 11, 15]]
    assert ((spawned > 0).sum(axis=1) == 1).all()
    assert (spawned == 1).sum(axis=0) == pytest.approx([27_000] * 3, abs=4 * 138)
    assert (spawned == 2).sum(axis=0) == pytest.approx([3_000] * 3, abs=4 * 54)

    after = started(*board).afterstates()
    assert after.spawn_cells[LEFT, :, 3] == pytest.approx([1 / 3, 0, 1 / 3, 1 / 3])
    assert after.spawn_values[LEFT, :4] == pytest.approx([0, 0.9, 0.1, 0])


def test_making_2048_wins_and_play_goes_on():
    _, reward, terminated, _, info = started([10, 10, 0, 0]).step(LEFT)
    assert (reward, terminated, info["won"]) == (2048, False, True)


@pytest.mark.parametrize(("stop_at", "exponent", "won"), [(2048, 10, True), (64, 5, False), (4096, 11, True)])
def test_stop_at_ends_the_game(stop_at, exponent, won):
    _, _, terminated, _, info = started([exponent, exponent, 0, 0], stop_at=stop_at).step(LEFT)
    assert (terminated, info["cause"], info["highest_tile"], info["won"]) == (True, "stop_at", stop_at, won)


def test_an_illegal_move_changes_nothing_and_64_truncate():
    env, untouched = started([1, 2, 0, 0]), started([1, 2, 0, 0])
    assert [env.step(LEFT)[1:4] for _ in range(63)] == [(0, False, False)] * 63
    assert_same(env.step(RIGHT), untouched.step(RIGHT))

    env = started([1, 2, 0, 0], illegal_reward=-2)
    *_, (_, reward, terminated, truncated, info) = (env.step(UP) for _ in range(64))
    assert (reward, terminated, truncated, info["cause"], info["score"]) == (
        -2,
        False,
        True,
        "illegal_streak",
        0,
    )


def test_an_illegal_move_can_end_the_game():
    _, _, terminated, truncated, info = started([1, 2, 0, 0], illegal_move="terminate").step(UP)
    assert (terminated, truncated, info["cause"]) == (True, False, "illegal_move")


def test_ansi_shows_the_numbers():
    text = started([1, 0, 7], [0, 0, 2], size=3, render_mode="ansi").render()
    assert text == "score 0\n  2   . 128\n  .   .   4\n  .   .   .\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 7}, "size must be a whole number from 2 to 6, not 7"),
        ({"size": "4"}, "not '4'"),
        ({"stop_at": 1000}, "stop_at must be one of 8, 16, .* not 1000"),
        ({"size": 3, "stop_at": 2048}, "1024, not 2048"),
    ],
)
def test_wrong_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        gym.make(ID, **options)


@pytest.mark.parametrize("rows", [[], [[1, 2, 1, 2], [2, 1, 2, 1]] * 2])
def test_a_board_with_no_move_is_refused(rows):
    with pytest.raises(ValueError, match=r"must be playable.*no_moves"):
        started(*rows)


def test_a_lopsided_merge_rule_is_refused():
    class Lopsided(MergeGame):
        spawn_weights, winning_number = {1: 1}, 3

        def tile_numbers(self):
            return [1, 2, 3]

        def merge(self, first, second):
            return 3 if first < second else None

    with pytest.raises(ValueError, match="must equal"):
        Lopsided()


@pytest.mark.parametrize("weights", [{}, {1: 0}, {1: 0.9, 2: 0.1}, {1: 10**12}])
def test_spawn_weights_that_make_no_bag_are_refused(weights):
    with pytest.raises(ValueError, match="spawn_weights must be a whole number"):
        type("Variant", (Fibonacci,), {"spawn_weights": weights})()
