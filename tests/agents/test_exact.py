"""`swipegym solve`, the `optimal` agent, and regret."""

import json
import time
from functools import cache

import gymnasium as gym
import numpy as np
import pytest
from fibonacci import Fibonacci
from harness import registered, run, started
from references import REFERENCES, Merging

from swipegym.agents import evaluate, load
from swipegym.agents.exact.table import Table
from swipegym.envs.merging import MergeGame
from swipegym.envs.registry import make_game

ID = "swipegym/2048-v0"


@pytest.mark.parametrize(("shape", "score", "states"), [("2x2", 66.9641, 110), ("2x3", 480.2583, 21_752)])
def test_the_known_values(swipegym, shape, score, states):
    result = json.loads(swipegym(f"solve 2048 -o shape={shape} --json"))
    assert (round(result["optimal_score"], 4), result["states"]) == (score, states)
    assert f"{score}, as a mean" in swipegym(f"solve 2048 -o shape={shape}")


@pytest.mark.slow
def test_3_by_3_survives_kills_in_both_stages(empty_cache):
    for stage in ("reached-200.npz", "valued-600.npz"):
        with started("solve 2048 -o shape=3x3", empty_cache) as process:
            while not [*empty_cache.rglob(stage)]:
                assert process.poll() is None
                time.sleep(0.05)
            process.kill()
    result = json.loads(run("-m", "swipegym.scripts", "solve", "2048", "-o", "size=3", "--json").stdout)
    assert (round(result["optimal_score"], 4), result["states"]) == (5468.4868, 48_713_519)
    assert not [*empty_cache.rglob("*.npz")]


class Levels(MergeGame):
    """Its merges do not add up, and a tile that spawns can also be made."""

    title, spawn_weights, winning_number = "Levels", {1: 3, 3: 1}, None

    def tile_numbers(self):
        return [*range(1, 9)]

    def merge(self, first, second):
        return first + 1 if first == second else None


class PlainLevels(Merging):
    def merge(self, first, second):
        return first + 1 if first == second else None

    def number(self, tile):
        return tile


@pytest.mark.parametrize(
    ("env_id", "options", "probs", "last_tile"),
    [
        (ID, {"shape": (2, 2)}, {1: 0.9, 2: 0.1}, 99),
        pytest.param(ID, {"shape": (2, 3), "stop_at": 8}, {1: 0.9, 2: 0.1}, 3, marks=pytest.mark.slow),
        ("examples/Fibonacci-v0", {"shape": (2, 2)}, {1: 0.9, 2: 0.1}, 99),
        pytest.param("mine/Mine-v0", {"shape": (2, 2)}, {1: 0.75, 3: 0.25}, 99, marks=pytest.mark.slow),
    ],
)
def test_every_value_is_that_of_plain_recursion(env_id, options, probs, last_tile):
    with registered(Levels):
        agent = load(env_id, "optimal", **options)
    reference, known = REFERENCES.get(env_id, PlainLevels)(agent.game), {}

    def after_spawn(cells, value):
        empty = [cell for cell, tile in enumerate(cells) if not tile]
        spawned = [
            (p, (*cells[:cell], tile, *cells[cell + 1 :])) for cell in empty for tile, p in probs.items()
        ]
        return sum(p * value(board) for p, board in spawned) / len(empty)

    @cache
    def best(cells):
        board, known[cells] = np.reshape(cells, options["shape"]), [-np.inf] * 4
        for action in range(4 if max(cells) < last_tile else 0):
            after, points = reference.slide(board, action)
            if (after != board).any():
                known[cells][action] = points + after_spawn(after.ravel().tolist(), best)
        return max(0, *known[cells])

    start = after_spawn((0,) * agent.game.cell_count, lambda cells: after_spawn(cells, best))
    assert agent.optimal_score == pytest.approx(start, rel=1e-12)
    np.testing.assert_allclose(agent.action_values([*known]), [*known.values()], rtol=1e-12)


def test_optimal_scores_the_solved_value_with_no_regret():
    result = evaluate(ID, "optimal", 5000, shape="2x3")
    assert abs(result["mean_score"] - 480.2583) < 1.5 * result["margin_95"] < 10
    assert (result["optimal_move_share"], result["mean_regret"]) == (1, 0)


def test_regret_is_what_an_agent_falls_short_by(swipegym):
    swipegym("solve 2048 -o shape=2x3")
    result = evaluate(ID, "greedy", 5000, shape="2x3")
    assert abs(480.2583 - result["mean_game_regret"] - result["mean_score"]) < 5
    assert result["mean_regret"] == pytest.approx(result["mean_game_regret"] / result["mean_steps"])
    assert result["optimal_score_share"] == pytest.approx(result["mean_score"] / 480.2583)
    assert 0.3 < result["optimal_move_share"] < 0.9
    assert "optimal moves" in swipegym("evaluate 2048 --agent random -o shape=2x3 --episodes 5")
    assert "mean_regret" not in evaluate(ID, "random", 5, shape="3x2")


@pytest.mark.parametrize("limit", [-1, 5])
def test_an_agent_that_never_moves_gives_up_the_whole_optimal_score(limit):
    Table.solved(make_game(ID, shape="2x2"))
    options = {"shape": "2x2", "obs_type": "text", "max_episode_steps": limit}
    result = evaluate(ID, lambda prompts: ["no idea"] * len(prompts), 100, **options)
    assert (result["optimal_move_share"], result["mean_game_regret"]) == (0, pytest.approx(66.96, abs=1))
    assert result["mean_regret"] == pytest.approx(result["mean_game_regret"] / result["mean_steps"])


def test_a_time_limit_adds_to_an_episodes_regret_but_to_no_moves():
    result = evaluate(ID, "optimal", 300, shape="2x3", max_episode_steps=10)
    assert result["mean_regret"] == 0
    assert result["mean_score"] + result["mean_game_regret"] == pytest.approx(480.26, abs=3)


def test_an_agent_that_writes_on_its_observations_changes_no_regret():
    def vandal(obs, masks):
        obs[:] = obs[:, ::-1].copy()
        return masks.argmax(axis=1)

    Table.solved(make_game(ID, shape="2x3"))
    results = [
        evaluate(ID, each, 9, shape="2x3") for each in (vandal, lambda obs, masks: masks.argmax(axis=1))
    ]
    assert results[0]["mean_regret"] == results[1]["mean_regret"] > 0


@pytest.mark.parametrize("obs_type", ["planes", "onehot"])
def test_values_come_for_other_observations(obs_type):
    agent = load(ID, "optimal", shape=(2, 3))
    cells, marks = (gym.make_vec(ID, 9, shape=(2, 3), obs_type=t).reset(seed=0) for t in ("cells", obs_type))
    values = agent.action_values(marks[0])
    assert np.array_equal(values, agent.action_values(cells[0]))
    assert np.array_equal(values[0], agent.action_values(marks[0][0]))
    assert np.array_equal(np.isfinite(values), cells[1]["action_mask"])


@pytest.mark.parametrize("cells", [[1, 0, 0, 0], [5, 5, 5, 0]])
def test_a_board_that_no_game_reaches_is_named(cells):
    with pytest.raises(ValueError, match=rf"no episode reaches the board \[\[{cells[0]}, {cells[1]}\]"):
        load(ID, "optimal", shape=(2, 2)).action_values(cells)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("2048", "4 × 4 is too large to solve: it has an estimated 1.5e+19 positions"),
        ("2048 -o shape=4x3", "estimated 1.4e+13 positions"),
        ("2048-4d", "too large"),
        ("2048-3d -o shape=2x2x2", "no compiled rules of its own"),
        ("words", "only a MergeGame"),
        ("duel", "only a MergeGame"),
    ],
)
def test_what_cannot_be_solved_is_refused(swipegym, arguments, message):
    assert message in swipegym(f"solve {arguments}", fails=True)


def test_merges_that_keep_no_sum_are_refused():
    odd = type("Odd", (Levels,), {"merge": lambda self, a, b: max(a, b) + 1 if abs(a - b) < 2 else None})
    with pytest.raises(ValueError, match="keep no sum"):
        Table.solved(odd(shape=(2, 2)))


def test_edited_rules_do_not_get_the_old_table():
    edited = type("Fibonacci", (Fibonacci,), {"spawn_weights": {1: 1, 2: 1}})
    scores = [Table.solved(variant(shape=(2, 2))).optimal_score for variant in (Fibonacci, edited)]
    assert scores[0] != scores[1]


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("values", lambda data: data[:100] + b"\1" + data[101:]),
        ("keys", lambda data: data[:-8]),
        ("keys", lambda data: b""),
        ("table.json", lambda data: data[:-9]),
        ("table.json", lambda data: data.replace(b'"format": 1', b'"format": 2')),
    ],
)
def test_a_damaged_table_is_made_again(empty_cache, name, damage):
    game = make_game(ID, shape="2x2")
    path = Table.solved(game).folder / name
    path.write_bytes(damage(whole := path.read_bytes()))
    assert Table.cached(game) is None
    assert (Table.solved(game).states, path.read_bytes()) == (110, whole)


def test_it_goes_on_from_the_layers_that_are_whole(empty_cache, monkeypatch):
    game = make_game(ID, shape="2x3")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("swipegym.agents.exact.solver.Solver.optimal_score", lambda self: 1 / 0)
        Table.solved(game)
    assert Table.cached(game) is None
    broken = [next(empty_cache.rglob(name)) for name in ("reached-20.npz", "valued-30.npz", "valued-9.npz")]
    for path, kept in zip(broken, (0, 300, -5), strict=True):
        path.write_bytes(path.read_bytes()[:kept])
    written, save = [], np.savez
    monkeypatch.setattr(np, "savez", lambda path, *arrays: (written.append(path), save(path, *arrays)))
    assert (round(Table.solved(game).optimal_score, 4), written) == (480.2583, broken)
