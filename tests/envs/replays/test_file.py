"""Replay files."""

import gzip
import json

import numpy as np
import pytest
from harness import ROOT, every_id
from hypothesis import given
from hypothesis import strategies as st

from swipegym.agents import load
from swipegym.agents.evaluation.episodes import play_one
from swipegym.envs.batch import Batch
from swipegym.envs.black_to_white import world
from swipegym.envs.registry import make_game
from swipegym.envs.replays import file as replay_file
from swipegym.envs.replays.file import decode, encode, read_replay, write_replay
from swipegym.envs.replays.replay import Replay

STORED = ROOT / "tests" / "stored"


def states(replay):
    return [move.after for move in replay.moves()]


def recorded(env_id, moves=20, **options):
    return play_one(load(env_id, "random", **options), 0, moves)


def altered(env_id="swipegym/2048-v0", **changes):
    content = json.loads(gzip.decompress(encode(env_id, recorded(env_id, 5)))) | changes
    return gzip.compress(json.dumps({key: value for key, value in content.items() if value != ...}).encode())


@every_id
def test_a_whole_game_comes_back_exactly_from_a_small_file(env_id, tmp_path):
    replay = recorded(env_id, None)
    write_replay(tmp_path / "game.replay", env_id, replay)
    found_id, found = read_replay(tmp_path / "game.replay")
    assert (found_id, states(found), found.last) == (env_id, states(replay), replay.last)
    assert (tmp_path / "game.replay").stat().st_size < (1000 if replay.game.compiled else 60_000)


def test_a_replay_keeps_who_played_and_their_values():
    replay = play_one(load("2048", "search"), 7, 30, ["=mine <b>"], with_values=True)
    found = decode(encode("swipegym/2048-v0", replay), "it")[1]
    assert (found.players, found.seed, found.values_are) == (("=mine <b>",), 7, ("points",))
    assert len(found.values) == 30 and np.isinf([*found.values.values()]).any()
    np.testing.assert_allclose([*found.values.values()], [*replay.values.values()], rtol=1e-6)


def test_a_replay_holds_its_word_list_and_starting_board(tmp_path):
    (words := tmp_path / "words.txt").write_text("ZZZ\n")
    batch = Batch(make_game("words", size=4, words=words))
    batch.reset(0, {"board": np.diag([26, 26, 26, 0])})
    replay = Replay(batch.game, batch.states)
    batch.step([0])
    replay.add(0, batch.states)
    words.unlink()
    assert decode(encode("swipegym/Words-v0", replay), "it")[1].last["score"] == 30


def test_physics_replays_on_a_machine_that_computes_otherwise(monkeypatch):
    replay = recorded("swipegym/BlackToWhite-v0", 60)
    data, expected = encode("swipegym/BlackToWhite-v0", replay), states(replay)
    monkeypatch.setattr(world, "_LONGEST_FALL_SECONDS", 0.3)  # Games that are made from now on.
    assert recorded("swipegym/BlackToWhite-v0", 60).last != replay.last
    assert states(decode(data, "it")[1]) == expected


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 3}, "has format version 3, and this swipegym reads .*2"),
        ({"players": ["a", "b"]}, "its players must be text for each seat"),
        ({"seed": -1}, "its seed"),
        ({"values": {"0": [1, 2]}}, "do not fit the game's actions"),
        ({"values": {"5": [1, 2, 3, 4]}}, "a move with values"),
        ({"format": "other"}, "its format must be"),
        ({"game": "swipegym/2048-v9"}, "its game must be one of .* not 'swipegym/2048-v9'"),
        ({"game": "antigravity:swipegym/2048-v0"}, "its game must be"),
        ({"actions": ...}, "it has no 'actions'"),
        ({"actions": [0, 7]}, "not 7"),
        ({"actions": [0, 1, 2, 3] * 500}, "its episode is over after"),
        ({"score": 5}, "its moves score .*, not 5"),
        ({"options": {"size": 99}}, "not 99"),
        ({"start": {"cells": [99] * 16}}, "cells has 99"),
        ({"start": {"cells": [1.5] * 16}}, "cells cannot be"),
        ({"env_id": "swipegym/Words-v0", "options": {"words": "words.txt"}}, "may not name a file"),
        ({"env_id": "swipegym/BlackToWhite-v0", "rests": []}, "5 moves but 0 resting states"),
    ],
)
def test_a_wrong_replay_is_refused_with_the_cause(changes, message):
    with pytest.raises(ValueError, match=f"^game.replay .*{message}"):
        decode(altered(**changes), "game.replay")


def test_one_that_unpacks_too_far_is_refused(monkeypatch):
    monkeypatch.setattr(replay_file, "MAX_BYTES", 10**6)
    with pytest.raises(ValueError, match="over 1 MB"):
        decode(gzip.compress(bytes(10**7)), "it")


@given(st.data())
def test_damage_is_refused_or_makes_no_difference(data):
    whole = (STORED / "2048-1.replay").read_bytes()
    at = data.draw(st.integers(0, len(whole) - 1))
    damaged = (
        whole[:at] + data.draw(st.binary(max_size=2)) + whole[at + data.draw(st.sampled_from([1, 10**6])) :]
    )
    try:
        found = decode(damaged, "it")[1]
    except ValueError as error:
        assert str(error).startswith("it ")
    else:
        assert found.last == decode(whole, "it")[1].last


@pytest.mark.parametrize("path", sorted(STORED.glob("*.replay")), ids=lambda path: path.name)
def test_stored_replays_open_whole(path):
    content, (_, replay) = json.loads(gzip.decompress(path.read_bytes())), read_replay(path)
    assert len(states(replay)) == len(content["actions"]) == 30
    assert states(replay)[-1].score == content["score"] > 0
