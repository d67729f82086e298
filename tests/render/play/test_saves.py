"""Saves in the user's data folder."""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from harness import ROOT

from swipegym.agents import load
from swipegym.agents.evaluation.episodes import play_one
from swipegym.envs.registry import make_game
from swipegym.envs.replays.replay import Replay
from swipegym.render.play.saves import Saves, slot_for

ID = "swipegym/2048-v0"
SLOT = slot_for(ID, make_game(ID))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda name, appauthor: tmp_path / name)
    (tmp_path / "swipegym").mkdir()
    return tmp_path / "swipegym"


def game(moves):
    return play_one(load(ID, "greedy"), 0, moves)


def store(replay):
    with closing(Saves()) as saves:
        saves.save_episode(SLOT, ID, replay)


def sql(folder, statement, *values):
    with closing(sqlite3.connect(folder / "saves.sqlite", isolation_level=None)) as database:
        return database.execute(statement, values).fetchall()


def test_two_windows_keep_each_others_best_score_and_settings():
    short, long = game(10), game(50)
    with closing(Saves()) as first, closing(Saves()) as second:
        assert first.best_score(SLOT) == second.best_score(SLOT) == 0
        first.save_episode(SLOT, ID, long), first.set_switch("music", False)
        assert first.best_score(SLOT) == long.last["score"][0]
        second.save_episode(SLOT, ID, short), second.set_switch("effects", False)
        assert second.best_score(SLOT) == long.last["score"][0]
        assert second.switches() == {"music": False, "effects": False}
        assert second.episode_in_progress(SLOT).last == short.last


def saved_moves():
    """Of each saved game, in the order in which a new window would offer them."""
    with closing(Saves()) as saves:
        lengths, replay = [], saves.episode_in_progress(SLOT)
        while replay and len(replay.actions) not in lengths:
            lengths.append(len(replay.actions))
            offered, replay = saves.has_another_episode(SLOT), saves.another_episode(SLOT)
            assert offered == (len(replay.actions) != lengths[-1])
        return lengths


def test_two_windows_keep_each_others_games():
    store(game(5))
    with closing(Saves()) as first, closing(Saves()) as second:
        first.episode_in_progress(SLOT), second.episode_in_progress(SLOT)
        for saves, moves in ((first, 6), (second, 20), (first, 7), (second, 21)):
            saves.save_episode(SLOT, ID, game(moves)), saves.best_score(SLOT)
        assert saved_moves() == [21, 7]
        (
            second.save_episode(SLOT, ID, game(None)),
            second.save_episode(SLOT, ID, Replay(make_game(ID), game(1).start)),
        )
    assert saved_moves() == [7]


def test_a_seeded_game_is_kept_behind_the_game_in_progress():
    store(game(5))
    with closing(Saves()) as saves:
        saves.episode_in_progress(SLOT), saves.begin_separate_episode(SLOT)
        saves.save_episode(SLOT, ID, game(9), seeded=True)
    assert saved_moves() == [5, 9]


def test_a_finished_game_leaves_only_its_score():
    store(game(10))
    with closing(Saves()) as saves:
        saves.episode_in_progress(SLOT), saves.save_episode(SLOT, ID, whole := game(None))
        assert (saves.episode_in_progress(SLOT), saves.best_score(SLOT)) == (None, whole.last["score"][0])


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"scribble" * 99, lambda data: data[:5000], lambda data: data[:100] + b"\xff" * 9000],
)
def test_a_damaged_file_is_set_aside_and_never_overwritten(folder, capsys, damage):
    for count in (1, 2):
        store(game(10))
        (folder / "saves.sqlite").write_bytes(damaged := damage((folder / "saves.sqlite").read_bytes()))
        with closing(Saves()) as saves:
            assert (saves.best_score(SLOT), saves.notices) == (0, ["A damaged save was set aside."])
        assert (folder / f"saves-damaged-{count}.sqlite").read_bytes() == damaged
        assert f"saves-damaged-{count}.sqlite" in capsys.readouterr().err


def test_a_damaged_game_is_set_aside_and_the_best_score_stays(folder):
    store(game(10))
    sql(folder, "UPDATE games SET replay = ?", b"half a game")
    with closing(Saves()) as saves:
        assert (saves.episode_in_progress(SLOT), saves.best_score(SLOT) > 0) == (None, True)
    assert (folder / "game-damaged-1.replay").read_bytes() == b"half a game"


def test_what_a_later_version_wrote_is_left_alone(folder, capsys):
    store(game(10))
    later = gzip.compress(json.dumps({"format": "swipegym-replay", "format_version": 3}).encode())
    sql(folder, "UPDATE games SET replay = ?", later)
    with closing(Saves()) as saves:
        assert saves.episode_in_progress(SLOT) is None
        saves.save_episode(SLOT, ID, game(5))
    assert sql(folder, "SELECT replay FROM games")[0] == (later,)

    sql(folder, "PRAGMA user_version = 3")
    before = (folder / "saves.sqlite").read_bytes()
    store(game(50))
    assert [path.read_bytes() for path in folder.iterdir()] == [before]
    assert "playing without saving" in capsys.readouterr().err


def test_play_goes_on_where_nothing_can_be_saved(folder, capsys):
    folder.rmdir(), folder.write_text("a file is in the way")
    store(game(5))
    assert capsys.readouterr().err.count("playing without saving") == 1


def test_version_1_saves_open_whole(folder):
    shutil.copy(ROOT / "tests" / "stored" / "saves-1.sqlite", folder / "saves.sqlite")
    with closing(Saves()) as saves:
        replay = saves.episode_in_progress(SLOT)
        assert (len(replay.actions), saves.switches(), saves.notices) == (30, {"music": False}, [])
        assert saves.best_score(SLOT) == replay.last["score"][0] > 0


@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        (ID, {}),
        (ID, {"shape": (3, 4)}),
        ("swipegym/2048-3D-v0", {}),
        ("swipegym/BlackToWhite-v1", {}),
        ("swipegym/BubbleShooter-v0", {"last_level": 2}),
    ],
)
def test_version_2_saves_open_whole(folder, env_id, options):
    shutil.copy(ROOT / "tests" / "stored" / "saves-2.sqlite", folder / "saves.sqlite")
    with closing(Saves()) as saves:
        replay = saves.episode_in_progress(slot := slot_for(env_id, make_game(env_id, **options)))
        assert (len(replay.actions), saves.switches(), saves.notices) == (30, {"music": False}, [])
        assert saves.best_score(slot) == replay.last["score"][0] > 0


@pytest.mark.parametrize("options", [{"size": 5}, {"shape": (5, 5)}])
def test_a_square_board_keeps_its_released_slot(options):
    assert slot_for("swipegym/2048-v0", make_game("2048", **options)) == (
        'swipegym/2048-v0 {"size": 5, "stop_at": null}'
    )
