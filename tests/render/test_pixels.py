"""`obs_type="pixels"`."""

import copy
import hashlib
import json
import pickle
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from harness import IDS, every_id, example, run_python
from stable_baselines3 import PPO
from toys import Pays

from swipegym.agents import load, make_vec_env
from swipegym.envs.adapters.observations import make_observer
from swipegym.envs.black_to_white.bodies import BOX
from swipegym.envs.conformance.random_play import assert_same, play, results
from swipegym.envs.registry import make_game

ID, PHYSICS, GRID, BUBBLES = (
    f"swipegym/{name}-v0" for name in ("2048", "BlackToWhite", "BlackToWhiteGrid", "BubbleShooter")
)
GOLDEN = Path(__file__).with_name("golden_pixels.json")
ON_CELLS = [env_id for env_id in IDS if "BlackToWhite-" not in env_id]


def decode(observer, pictures):
    """By comparing with pictures of boards that hold one thing each. It knows nothing of the layout."""
    counts, game = observer.game.value_counts, observer.game

    def read(entry, picture, blank):
        boards = np.tile(blank, (counts[entry], 1))
        boards[:, entry] = np.arange(counts[entry])
        samples = observer.encode(boards, boards)
        region = (samples != samples[0]).any(axis=0)
        (value,) = np.flatnonzero((samples[:, region] == picture[region]).all(axis=1))
        return value

    for picture in pictures:
        blank = np.zeros(len(counts), np.int16)
        blank[game.cell_count :] = [
            read(entry, picture, blank) for entry in range(game.cell_count, len(counts))
        ]
        yield [*(read(cell, picture, blank) for cell in range(game.cell_count)), *blank[game.cell_count :]]


def assert_nothing_is_lost(game, boards=2, **options):
    observer, rng = make_observer(game, "pixels", **options), np.random.default_rng(0)
    obs = rng.integers(game.value_counts, size=(boards, len(game.value_counts)))
    assert [*decode(observer, observer.encode(obs, obs))] == obs.tolist()


@pytest.mark.parametrize("grayscale", [False, True])
@pytest.mark.parametrize("env_id", ON_CELLS)
def test_a_picture_in_any_theme_decodes_to_its_cells(env_id, grayscale):
    for theme in (*range(12), 2**63):
        assert_nothing_is_lost(make_game(env_id), 1 if theme else 5, grayscale=grayscale, themes=[theme])


@pytest.mark.slow
@pytest.mark.parametrize("grayscale", [False, True])
@pytest.mark.parametrize("env_id", ON_CELLS)
def test_so_it_does_in_hundreds_of_themes(env_id, grayscale):
    make_observer(game := make_game(env_id), "pixels", grayscale=grayscale, themes=range(2000))
    for theme in range(12, 200):
        assert_nothing_is_lost(game, 1, grayscale=grayscale, themes=[theme])


@pytest.mark.parametrize("pixel_size", [64, 65, 84, 128])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("2048", {"size": 3}),
        ("2048", {"size": 5}),
        ("2048", {"size": 6}),
        ("words", {"size": 6}),
        (GRID, {}),
        (BUBBLES, {}),
    ],
)
def test_so_it_does_at_other_sizes(name, options, pixel_size):
    assert_nothing_is_lost(
        make_game(name, **options), 1, pixel_size=pixel_size, grayscale=True, themes=[pixel_size - 64]
    )


class Crowded(Pays):
    board_shape, extras = (13, 16), {f"extra_{n}": 3 + 20 * n for n in range(9)}

    def label(self, value):
        return "é"


def test_so_it_does_in_users_games():
    for name in ("threes", "collapse"):
        with example(name) as env_id:
            assert_nothing_is_lost(make_game(env_id), grayscale=True)
    for game in (Pays(), Crowded(7)):
        assert_nothing_is_lost(game, grayscale=True)


@pytest.mark.parametrize("env_id", ON_CELLS)
def test_pictures_of_play_are_those_of_the_same_game_in_cells(env_id):
    pixels = gym.make(env_id, obs_type="pixels", themes=[5])
    pictures, cells = ([result[0] for result in results(env, 30)][::10] for env in (pixels, gym.make(env_id)))
    assert all(picture in pixels.observation_space for picture in pictures)
    assert np.array_equal([*decode(pixels.unwrapped._observer, pictures)], cells)


def test_on_physics_tiles_are_at_their_true_poses():
    env, tilted = gym.make(PHYSICS, obs_type="pixels", grayscale=True, start_level=8).unwrapped, 0
    patterns = make_observer(make_game(GRID), "pixels", grayscale=True)
    boards = np.pad(np.arange(1, 9)[:, None], ((0, 0), (0, 25)))
    faces = patterns.encode(boards, boards)[:, 1:10, 3:12, 0].astype(int)
    offsets = np.add.outer(1j * np.arange(-4, 5), np.arange(-4, 5))
    right = total = 0
    for _, (picture, *_) in play(env, 300):
        state = env.get_state()
        for pattern, (x, y, angle) in zip(state["patterns"], state["poses"], strict=True):
            if pattern:
                points = complex(x, y) * 60 / BOX + 31.5 + 30j + offsets * np.exp(1j * angle)
                face = picture[points.imag.astype(int), points.real.astype(int), 0]
                right += np.abs(faces - face).sum(axis=(1, 2)).argmin() + 1 == pattern
                total, tilted = total + 1, tilted + (abs(np.sin(2 * angle)) > 0.3)
        assert (picture[:60] > 0).sum() <= 121 * np.count_nonzero(state["patterns"])
    assert (right, tilted > 10) == (total, True)


def digest(env_id):
    total = hashlib.sha256()
    for options in ({}, {"grayscale": True, "pixel_size": 84}, {"themes": range(1, 9)}):
        envs = gym.make_vec(env_id, 16, obs_type="pixels", **options)
        total.update(envs.reset(seed=0)[0])
        for move in range(40):
            total.update(envs.step(np.full(16, move * 7 % envs.single_action_space.n))[0])
    return total.hexdigest()[:16]


@pytest.mark.parametrize("env_id", ON_CELLS)
def test_pictures_are_pinned(env_id):
    assert digest(env_id) == json.loads(GOLDEN.read_text())[env_id]


def test_each_episode_keeps_one_theme_and_all_come_up():
    envs = gym.make_vec(GRID, 400, obs_type="pixels", themes=[3, 9, 4], max_episode_steps=3)
    grounds = [gym.make(GRID, obs_type="pixels", themes=[n]).reset()[0][0, 0].tolist() for n in (3, 4, 9)]
    pictures = [envs.reset(seed=0)[0], *(envs.step(np.zeros(400, int))[0] for _ in range(7))]
    themes = np.array([[grounds.index(each) for each in batch[:, 0, 0].tolist()] for batch in pictures])
    first, second = themes.reshape(2, 4, 400)
    assert (first == first[0]).all() and (second == second[0]).all()
    assert np.bincount(3 * first[0] + second[0], minlength=9).min() > 25


@every_id
def test_every_interface_shows_the_same(env_id):
    options = {"obs_type": "pixels", "themes": range(5), "max_episode_steps": 3}
    native = gym.make_vec(env_id, 3, autoreset_mode="SameStep", **options)
    sync = gym.make_vec(env_id, 3, "sync", {"autoreset_mode": "SameStep"}, **options)
    sb3 = make_vec_env(env_id, 3, **options)
    seeds = sb3.seed(4)
    assert_same([native.reset(seed=seeds)[0], sb3.reset()], [sync.reset(seed=seeds)[0]] * 2)
    for move in range(1, 8):
        native = pickle.loads(pickle.dumps(native)) if move % 2 else copy.deepcopy(native)
        ours, theirs, third = (envs.step(np.array([0, 1, move % 4])) for envs in (native, sync, sb3))
        assert_same([ours[0], third[0]], [theirs[0]] * 2)
        if move % 3 == 0:
            finals = ours[-1]["final_obs"][1], third[-1][1]["terminal_observation"]
            assert_same([*finals], [theirs[-1]["final_obs"][1]] * 2)


def test_threads_draw_the_same_and_nothing_loads_opengl():
    code = """
        import sys, numpy as np, gymnasium as gym, swipegym.envs
        envs = gym.make_vec("swipegym/2048-v0", 101, obs_type="pixels", themes=range(4))
        alone, tuner = envs.reset(seed=0)[0], envs._observer._tuner
        tuner._threaded, tuner._parts, tuner._seconds_left = True, 3, 99
        print(np.array_equal(envs.reset(seed=0)[0], alone), "pyglet" in sys.modules)
    """
    assert run_python(code, OMP_NUM_THREADS=2) == "True False"


@pytest.mark.parametrize(
    "options", [{"obs_type": "onehot"}, {"obs_type": "pixels", "pixel_size": 40, "grayscale": True}]
)
def test_a_model_is_given_what_it_was_trained_on(options, monkeypatch):
    env = make_vec_env(ID, 8, seed=0, **options)
    model = PPO("CnnPolicy" if "grayscale" in options else "MlpPolicy", env, seed=0)
    given, predict = [], model.policy.obs_to_tensor
    monkeypatch.setattr(model.policy, "obs_to_tensor", lambda obs: given.append(obs) or predict(obs))
    load(ID, model).predict(make_vec_env(ID, 8, seed=0).reset())
    assert_same(given, [env.reset()])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pixel_size": 0}, "pixel_size must be a whole number from 8 to 512"),
        ({"pixel_size": (64, 64)}, "pixel_size must be a whole number"),
        ({"pixel_size": 63}, "63 is too small to show all of Bubble Shooter"),
        ({"grayscale": "yes"}, "grayscale must be one of"),
        ({"themes": 200}, r"themes must list whole numbers, as range\(200\)"),
        ({"themes": []}, "themes must list 1 to 10,000"),
        ({"themes": range(10**12)}, "themes must list 1 to 10,000"),
        ({"themes": [1, -1]}, "each of themes must be a whole number.*-1"),
        ({"themes": range(9999), "pixel_size": 512}, "need over 1,000 MB"),
        ({"themes": [1], "obs_type": "planes"}, 'themes goes with obs_type="pixels"'),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        gym.make_vec(BUBBLES, 2, **{"obs_type": "pixels", **options})


def test_every_size_is_drawn_whole_or_refused():
    for game in (make_game(ID), make_game(GRID), Pays(), Crowded(7)):
        for size in range(8, 40, 3):
            try:
                make_observer(game, "pixels", pixel_size=size)
            except ValueError as error:
                assert "too small" in str(error)
            else:
                assert_nothing_is_lost(game, 1, pixel_size=size, grayscale=True)
