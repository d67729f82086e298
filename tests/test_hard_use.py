"""Damaged files and states, and a long soak."""

import copy
import gzip
import json
import mmap
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, load_pair, needs_posix, needs_proc
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from swipegym.agents import load
from swipegym.agents.evaluation.episodes import play_one
from swipegym.agents.loading import SHIPPED
from swipegym.agents.scripted import any_of
from swipegym.agents.training.flat_weights import squeeze
from swipegym.agents.training.weights import Weights, write_weights
from swipegym.envs.batch import Batch
from swipegym.envs.registry import MATCHES, find_spec, make_game, registered_ids, short_name
from swipegym.envs.replays.file import decode, encode
from swipegym.envs.state.reader import reader_of
from swipegym.render.play.saves import Saves

EVERY_GAME = [short_name(env_id) for env_id in (*registered_ids(), *MATCHES)]
JUNK = st.sampled_from(
    [None, True, -1, 0, 7, 255, 2**31, 2**70, 1e300, 0.5, "", "os:x", [], [[]], [1] * 99, {}, {"a": 1}]
)
FLIPS = st.lists(st.tuples(st.floats(0, 1, exclude_max=True), st.integers(1, 255)), min_size=1, max_size=4)


def flipped(data, flips):
    damaged = bytearray(data)
    for place, bits in flips:
        damaged[int(place * len(data))] ^= bits
    return bytes(damaged)


def spoiled(content, draw):
    """With one value somewhere inside replaced or taken out."""
    if not isinstance(content, dict | list) or not content:
        return draw(JUNK)
    content = copy.copy(content)
    key = draw(st.sampled_from(list(content) if isinstance(content, dict) else range(len(content))))
    match draw(st.integers(0, 5)):
        case 0:
            del content[key]
        case 1:
            content[key] = draw(JUNK)
        case _:
            content[key] = spoiled(content[key], draw)
    return content


def random_player(name):
    return load_pair(name, "random", "random") if find_spec(name).id in MATCHES else load(name, "random")


@pytest.mark.parametrize("name", EVERY_GAME)
def test_a_damaged_state_is_refused_whole_or_plays_by_the_rules(name):
    good = play_one(random_player(name), 0, 9).last
    batch, outcomes = Batch(make_game(name)), set()

    @given(FLIPS)
    @settings(max_examples=400 if batch.game.compiled else 100)
    def check(flips):
        batch.restore(good)
        try:
            step = batch.restore(np.frombuffer(flipped(good.tobytes(), flips), good.dtype))
        except ValueError as error:
            assert "the state's" in str(error)
            assert batch.states == good
            return outcomes.add("refused")
        for move in range(6):
            assert ((step.obs >= 0) & (step.obs < batch.game.value_counts)).all()
            step = batch.step(any_of(step.masks, np.uint64([move * 17])))
        batch.set_state(batch.get_state())
        outcomes.add("played")

    check()
    assert outcomes == {"refused", "played"}


@pytest.mark.parametrize("name", EVERY_GAME)
def test_a_replay_with_a_spoiled_value_is_refused_by_name_or_plays_through(name):
    content = json.loads(gzip.decompress(encode(find_spec(name).id, play_one(random_player(name), 0, 4))))
    del content["options"]  # Each size of board would have to be compiled.
    options, refusals = make_game(name).options, []

    @given(st.data())
    def check(data):
        damaged = gzip.compress(json.dumps({"options": options, **spoiled(content, data.draw)}).encode())
        try:
            replay = decode(damaged, "my.replay")[1]
        except ValueError as error:
            return refusals.append(str(error))
        assert len(list(replay.moves())) == len(replay.actions)

    check()
    assert len(refusals) > 30
    assert all(message.startswith("my.replay") for message in refusals)


@pytest.mark.parametrize(("game", "agent"), [("black-to-white-grid", "ppo"), ("2048", "ntuple")])
def test_damaged_weights_are_refused_by_name_or_play_legal_moves(game, agent, tmp_path):
    good, path, refusals = tmp_path / "good.safetensors", tmp_path / "mine.safetensors", []
    if agent == "ntuple":
        arrays = squeeze(np.arange(0, 900, 3), weights=np.ones(300, np.float16))
        write_weights(good, Weights(find_spec(game).id, {}, agent, {"tuples": [[0, 1, 2]]}, arrays))
    else:
        shutil.copy(SHIPPED / f"{game}.{agent}.safetensors", good)
    with safe_open(good, "np") as file:
        header, arrays = (
            json.loads(file.metadata()["swipegym"]),
            load_file(good),
        )
    step = Batch(make_game(game)).reset(0)
    changes = st.sampled_from(
        [np.ravel, np.isnan, lambda a: a[None], lambda a: a * np.nan, lambda a: a.ravel()[1:]]
    )

    @given(st.data(), st.sampled_from(["bytes", "cut", "header", "array"]))
    def check(data, kind):
        whole = good.read_bytes()
        if kind == "bytes":
            path.write_bytes(flipped(whole[:1500], data.draw(FLIPS)) + whole[1500:])
        elif kind == "cut":
            path.write_bytes(whole[: data.draw(st.integers(0, len(whole) - 1))])
        elif kind == "header":
            save_file(arrays, path, {"swipegym": json.dumps(spoiled(header, data.draw))})
        else:
            key = data.draw(st.sampled_from(sorted(arrays)))
            changed = np.array(data.draw(changes)(arrays[key]))
            save_file(arrays | {key: changed}, path, {"swipegym": json.dumps(header)})
        before = path.read_bytes()
        try:
            action = load(game, path).predict(step.obs[0])[0]
        except ValueError as error:
            refusals.append(str(error))
        else:
            assert step.masks[0, action]
        assert path.read_bytes() == before

    check()
    assert len(refusals) > 30
    assert all(message.startswith(str(path)) for message in refusals), refusals


@needs_posix
def test_damaged_saves_are_read_or_set_aside_and_never_lost(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
    with closing(Saves()) as saves:
        saves.path.parent.mkdir()
        stored = shutil.copy(ROOT / "tests" / "stored" / "saves-1.sqlite", saves.path)
        saves.switches()  # Brings it up to date.
    with closing(sqlite3.connect(f"file:{stored}?mode=ro", uri=True)) as database:
        ((slot,),) = database.execute("SELECT slot FROM games LIMIT 1")
    whole, outcomes = stored.read_bytes(), set()
    used = np.flatnonzero(np.frombuffer(whole, np.uint8))

    @given(FLIPS)
    def check(flips):
        monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        damaged = flipped(
            whole, [((used[int(at * len(used))] + 0.5) / len(whole), bits) for at, bits in flips]
        )
        with closing(Saves()) as saves:
            saves.path.parent.mkdir()
            saves.path.write_bytes(damaged)
            saves.switches(), saves.best_score(slot), saves.episode_in_progress(slot)
        kept = {path.name: path.read_bytes() for path in saves.path.parent.iterdir()}
        if damaged not in kept.values():
            assert "game-damaged-1.replay" in kept
        assert bool(saves.notices) >= (kept.get("saves.sqlite") != damaged)
        outcomes.update(kept)

    check()
    assert {"saves-damaged-1.sqlite", "game-damaged-1.replay"} <= outcomes


@pytest.mark.parametrize("suffix", [".safetensors", ".zip"])
def test_a_huge_weights_file_is_refused_unread(tmp_path, suffix):
    with (path := tmp_path / f"huge{suffix}").open("wb") as file:
        file.truncate(5 * 10**9)
    with pytest.raises(ValueError, match="over the limit of 4 GB"):
        load("2048", path)


@pytest.mark.slow
@needs_proc
def test_a_billion_steps_keep_the_invariants_in_level_memory():
    names, envs, rounds = ("2048", "words", "black-to-white-grid", "bubble-shooter"), 4096, 61
    batches, rng = (
        [Batch(make_game(name), envs, max_episode_steps=10_000) for name in names],
        np.random.default_rng(0),
    )
    moves = [rng.integers(len(batch.game.action_names), size=(1009, envs)) for batch in batches]
    held, steps, endings = [], 0, np.zeros(len(names))
    for batch in batches:
        batch.reset(0)
    for _ in range(rounds):
        for index, (batch, actions) in enumerate(zip(batches, moves, strict=True)):
            scores, restarts = batch.states["score"].astype(float), batch.states["ending"] != 0
            for action in actions:
                step = batch.step(action)
                scores = (scores + step.rewards) * ~restarts
                restarts = step.terminated | step.truncated
                endings[index] += np.count_nonzero(restarts)
            steps += actions.size
            assert (scores == step.scores).all(), "every score is the sum of its game's rewards"
            assert (step.masks.any(axis=1) != step.terminated).all()
            rejudged = Batch(batch.game, envs).restore(batch.states)
            assert (rejudged.masks == step.masks).all() and (rejudged.obs == step.obs).all()
            reader_of(batch.game).check_start(batch.states)  # No bubble floats.
        held.append(int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE)
    assert steps > 10**9
    assert endings.min() > 10**6
    assert max(held[-20:]) - max(held[:20]) < 10**7
