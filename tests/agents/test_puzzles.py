"""Puzzle files, their reward functions, and scoring agents on them."""

import json
from collections import Counter

import numpy as np
import pytest
from chat_server import completion, prompt_of, serving
from harness import ROOT

from swipegym import (
    ChatModel,
    Simulator,
    evaluate_puzzles,
    format_reward,
    load,
    make_puzzles,
    prompt_for,
    read_move,
    solve,
    value_reward,
)
from swipegym.agents.puzzles.positions import position_keys

BOARD = {"shape": (2, 3)}


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    solve("2048", **BOARD)
    path = tmp_path_factory.mktemp("puzzles") / "test.jsonl"
    return path, make_puzzles("2048", 200, "test", out=path, **BOARD)


def test_on_a_solved_board_the_values_are_exact_and_the_answers_even(solved):
    path, rows = solved
    assert [*map(json.loads, path.read_text("utf-8").splitlines())] == rows
    exact = load("2048", "optimal", **BOARD).action_values([row["observation"] for row in rows])
    stored = np.array([[*row["values"].values()] for row in rows], float)
    assert np.where(np.isnan(stored), -np.inf, stored) == pytest.approx(exact, rel=1e-5)
    assert {row["judge"] for row in rows} == {"optimal"} and len({row["difficulty"] for row in rows}) == 3
    assert max(Counter(row["answer"] for row in rows).values()) <= 56


def test_sets_repeat_from_their_seed_and_the_splits_share_no_position(solved):
    def mirror_images(rows):
        boards = [np.reshape(row["observation"], (2, 3)) for row in rows]
        return {min(each[::a, ::b].tobytes() for a in (1, -1) for b in (1, -1)) for each in boards}

    test, train = solved[1], make_puzzles("2048", 200, "train", 5, **BOARD)
    assert len(mirror_images(test)) == len(mirror_images(train)) == 200
    assert not mirror_images(test) & mirror_images(train)
    assert mirror_images(test) & mirror_images(make_puzzles("2048", 200, "test", 5, **BOARD)), (
        "so a leak would show"
    )
    assert make_puzzles("2048", 200, "test", **BOARD) == test


@pytest.mark.parametrize("name", ["words", "black-to-white-grid", "bubble-versus"])
def test_a_position_and_its_images_have_one_key(name):
    simulator = Simulator(name, 0)
    obs = simulator.observe(simulator.reset(50))
    images = simulator.symmetries.observations(obs, len(simulator.symmetries) - 1)
    assert (images != obs).any() and len({*position_keys(simulator, obs)}) > 10
    assert np.array_equal(position_keys(simulator, images), position_keys(simulator, obs))


@pytest.mark.parametrize(
    ("name", "judge"),
    [
        *((name, "expert") for name in ("words", "black-to-white-grid", "2048-4d")),
        ("duel", "search"),
        *(
            pytest.param(name, "expert", marks=pytest.mark.slow)
            for name in ("2048", "2048-3d", "black-to-white", "bubble-shooter")
        ),
        *(
            pytest.param(name, "search", marks=pytest.mark.slow)
            for name in ("adversarial-2048", "bubble-versus")
        ),
    ],
)
def test_every_game_has_puzzles_with_one_best_answer(name, judge):
    for row in make_puzzles(name, 12):
        legal = sorted(each for each in row["values"].values() if each is not None)
        assert row["judge"] == judge and row["values"][row["answer"]] == legal[-1] > legal[-2]
        assert row["prompt"] == prompt_for(name, row["observation"])
        assert [*row["values"]][read_move(name, row["completion"])] == row["answer"]


def test_a_move_that_is_seldom_best_still_has_its_share():
    answers = Counter(row["answer"] for row in make_puzzles("black-to-white-grid", 200))
    assert max(answers.values()) <= 56 and answers["down"] >= 32


def test_a_game_with_no_expert_is_judged_by_search(four):
    assert make_puzzles(four, 7)[0]["judge"] == make_puzzles("2048", 4, size=5)[0]["judge"] == "search"


def test_the_rewards_take_what_trl_passes():
    values = {"up": 10.0, "right": None, "down": 30.0, "left": 15.0}
    replies = ["<move>down</move>", "left", "[up]", "right", "I'll go down"]
    as_messages = [[{"role": "assistant", "content": each}] for each in replies]
    for completions in (replies, as_messages):
        columns = {
            "prompts": [""] * 5,
            "completions": completions,
            "values": [values] * 5,
            "trainer_state": None,
        }
        assert value_reward(**columns) == [1, 0.25, 0, -1, -1]
        assert format_reward(**columns) == [1, 1, 1, 1, 0]


def test_any_agent_is_scored_beside_chance(solved, swipegym):
    path, rows = solved
    assert evaluate_puzzles(path, "optimal")["best_share"] == 1
    chance = json.loads(swipegym(f"evaluate 2048 --agent random --puzzles {path} --json"))
    assert chance["best_share_95"][0] - 0.03 < chance["chance_share"] < chance["best_share_95"][1] + 0.03
    greedy = evaluate_puzzles(path, "greedy")["best_shares"]
    assert greedy["easy"] > greedy["hard"]
    always_up = evaluate_puzzles(path, lambda prompts: ["up"] * len(prompts), obs_type="text")
    assert always_up["legal_share"] == np.mean([row["values"]["up"] is not None for row in rows]) < 1


def test_a_served_model_is_asked_each_puzzle_once(solved, swipegym):
    path, rows = solved
    right = {row["prompt"]: row["completion"] for row in rows[:150]}
    with serving(lambda number, body: completion(right.get(prompt_of(body), "Hmm."))) as server:
        terms = {"transcripts": "t.jsonl"}
        results = [evaluate_puzzles(path, ChatModel("mock", server.url), **terms) for _ in range(2)]
        assert len(server.requests) == 200 and results[0] == results[1]
        assert "75.0%" in swipegym(f"evaluate 2048 --model mock --base-url {server.url} --puzzles {path}")
    assert results[0]["best_share"] == results[0]["readable_share"] == 0.75


def test_a_stored_file_of_version_1_opens():
    result = evaluate_puzzles(ROOT / "tests" / "stored" / "puzzles-1.jsonl", "greedy")
    assert (result["count"], result["judge"], result["legal_share"]) == (3, "expert", 1)


def test_a_file_reads_as_people_save_it_or_its_fault_is_named(solved, tmp_path):
    lines, path = solved[0].read_text("utf-8").splitlines()[:3], tmp_path / "edited.jsonl"
    path.write_bytes("\r\n\r\n".join(lines).encode("utf-8-sig"))
    assert evaluate_puzzles(path, "optimal")["count"] == 3
    for change, message in [
        ({"version": 2}, "version 2"),
        ({"observation": [1]}, "shape"),
        ({"answer": "sideways"}, "no 'sideways'"),
        ({"game": "swipegym/Words-v0"}, "differ"),
    ]:
        path.write_text("\n".join([lines[0], json.dumps(json.loads(lines[1]) | change)]))
        with pytest.raises(ValueError, match=f"line 2 of .*{message}"):
            evaluate_puzzles(path, "random")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("2048 --split valid", "split must be"),
        ("2048 --judge random", "cannot judge"),
        ("bubble-shooter -o continuous=true", "discrete actions"),
        ("2048 -o size=2 --count 5000", "ask for fewer"),
    ],
)
def test_the_command_names_a_mistake_and_writes_nothing(swipegym, tmp_path, command, message):
    assert message in swipegym(f"puzzles {command} --out p.jsonl", fails=True)
    assert not [*tmp_path.glob("*.jsonl")]
