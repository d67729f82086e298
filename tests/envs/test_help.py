import copy
import inspect
import pickle
import pydoc
import re
import subprocess
import sys

import gymnasium as gym
import pettingzoo
import pytest
from connect_four import ConnectFour
from threes import Threes

import swipegym
from swipegym.envs.adapters.help_text import documented_arguments, option_defaults
from swipegym.envs.adapters.single import GameEnv
from swipegym.envs.registry import MATCHES, all_ids, make_game
from swipegym.envs.twenty48 import Twenty48
from swipegym.envs.versus.zoo import TurnEnv

BUILT_IN = [env_id for env_id in all_ids() if env_id.startswith("swipegym/")]
ONE_PLAYER = [env_id for env_id in BUILT_IN if env_id not in MATCHES]
TWO_PLAYER = [env_id for env_id in BUILT_IN if env_id in MATCHES]
HEADINGS = ("Observation", "Actions", "Reward", "Endings", "Options of the game", "Options of the env")


def shown(thing):
    """What `help` prints, on one line."""
    return " ".join(pydoc.render_doc(thing, renderer=pydoc.plaintext).split())


def assert_describes_its_game(env):
    text, game = shown(env), env.unwrapped.game
    assert re.search(".*".join([re.escape(game.title), *(f" {each}: " for each in HEADINGS)]), text)
    assert " ".join(type(game).__doc__.split("\n\n")[0].split()) in text
    extras = game.extras if game.players == 1 else ()
    for name in (*game.endings, game.action_names[0], game.action_names[-1], *extras):
        assert name in text
    for name, default in option_defaults(type(game)).items():
        assert f"{name}={default!r} " in text
    assert " ".join(inspect.getdoc(env).split()) in text  # IPython's `env?` shows this.


@pytest.mark.parametrize("env_id", ONE_PLAYER)
def test_help_describes_each_one_player_game(env_id):
    env, envs = gym.make(env_id), gym.make_vec(env_id, 2)
    limit = gym.spec(env_id).max_episode_steps
    for each in (env, env.unwrapped, envs):
        assert_describes_its_game(each)
        assert f"of shape {env.observation_space.shape}" in shown(each)
        assert str(env.action_space) in shown(each)
    for each in (env, envs):
        assert (f"time limit is {limit:,} steps" if limit else "no time limit") in shown(each)
    assert "autoreset_mode=" in shown(envs) and "autoreset_mode=" not in shown(env)


@pytest.mark.parametrize(
    ("api", "env_id"), [*(("aec", env_id) for env_id in TWO_PLAYER), ("parallel", "swipegym/BubbleVersus-v0")]
)
def test_help_describes_each_two_player_game(api, env_id):
    env = pettingzoo.make(api, env_id)
    assert_describes_its_game(env)
    assert "forfeits" in shown(env) and not re.search("illegal_reward=|pixel_size=", shown(env))
    space = env.observation_space(env.possible_agents[0])["observation"]
    assert f"of shape {space.shape} and dtype {space.dtype}. A PettingZoo env gives it in a dict" in shown(
        env
    )
    assert "cells in row order." not in shown(env).partition("Actions:")[0]  # A match's layout differs.


def test_help_describes_the_sb3_vec_env():
    pytest.importorskip("stable_baselines3")
    env = swipegym.make_vec_env("words", 2, size=4)
    text = shown(env)
    for fact in ("Scrabble", "of shape (16,)", "10,000 steps", "render_mode='rgb_array'", "render_envs=16"):
        assert fact in text
    assert not re.search("autoreset_mode=|num_envs=", text)
    assert "Scrabble" not in shown(type(env))


@pytest.mark.parametrize("env_id", BUILT_IN)
def test_every_option_and_section_of_a_game_is_documented(env_id):
    game_class = type(make_game(env_id))
    docstring = inspect.cleandoc(game_class.__doc__)
    for heading in ("Observation", "Actions", "Reward", "Endings", "Args"):
        assert f"\n{heading}:\n" in docstring
    documented = re.findall(
        r"^    (\w+): ", docstring.partition("\nArgs:\n")[2].split("\n\n")[0], re.MULTILINE
    )
    assert documented == [*option_defaults(game_class)]


def test_every_option_of_an_env_is_documented():
    for env in (gym.make("swipegym/2048-v0").unwrapped, gym.make_vec("swipegym/2048-v0")):
        options = re.findall(r"^    (\w+)=", env.__doc__.partition("Options of the env:")[2], re.MULTILINE)
        assert {"obs_type", "themes", "illegal_move", "render_symbols"} <= set(options)
        assert set(options) <= documented_arguments(type(env)).keys()


def test_help_follows_the_options():
    env = gym.make("swipegym/2048-v0", shape="3x3x3", obs_type="planes", max_episode_steps=1234)
    for fact in ("MultiBinary of shape (29, 3, 3, 3)", "5 (back)", "The time limit is 1,234 steps"):
        assert fact in shown(env)
    assert "<move>up</move>" in shown(gym.make("swipegym/2048-v0", obs_type="text"))
    assert "one number from -1 to 1." in shown(gym.make("swipegym/BubbleShooter-v0", continuous=True))
    assert "no time limit" in shown(gym.make_vec("swipegym/Words-v0", max_episode_steps=-1))
    assert "illegal_streak (code -2)" in shown(env)
    text = shown(gym.make("swipegym/2048-v0", illegal_move="terminate"))
    assert "illegal_move (code -1)" in text and "illegal_streak" not in text
    for options in ({"render_mode": "ansi_list"}, {"max_episode_steps": -1, "disable_env_checker": True}):
        assert_describes_its_game(gym.make("swipegym/Words-v0", **options))


class WithBonus(Twenty48):
    def __init__(self, bonus=3, **options):
        """Make the game.

        Args:
            bonus (int): Extra
                points.
        """
        super().__init__(**options)


def test_a_users_game_gets_the_generated_parts_and_its_own_docstring():
    assert_describes_its_game(env := GameEnv(Threes))
    assert "next (0 to 3)" in shown(env) and "Options of the game: None." in shown(env)
    text = shown(GameEnv(WithBonus))
    assert "bonus=3 Extra points. size=None The side of a square board" in text
    assert "Cirulli" not in text and "exponent" not in text  # A subclass may have other rules.


class WideConnectFour(ConnectFour):
    """Connect Four, said to be wide.

    Actions:
        An action drops a disc.

    Args:
        width: The number of columns.
    """

    max_cycles = 21

    def __init__(self, width=7):
        super().__init__()


def test_a_users_two_player_game_gets_its_own_docstring_and_options_and_those_of_its_match():
    text = shown(TurnEnv(WideConnectFour))
    for fact in ("said to be wide", "An action drops a disc.", "the opponent's score", "reward='win'"):
        assert fact in text
    assert "width=7 The number of columns. max_cycles=21 The most moves" in text
    assert "The game, with its options" not in text


def test_help_is_not_stored_and_survives_copies():
    env = gym.make("swipegym/Words-v0")
    text = env.__doc__
    assert b"Scrabble" not in pickle.dumps(env)
    assert pickle.loads(pickle.dumps(env)).__doc__ == copy.deepcopy(env).__doc__ == text


def test_classes_and_other_libraries_envs_keep_their_help():
    assert "A Gymnasium environment for one game" in shown(GameEnv) and "get_state(" in shown(GameEnv)
    program = """
import pydoc, gymnasium as gym
env = gym.make("CartPole-v1")
things = [env, env.env, env.env.env, type(env), type(env.env), type("Sub", (type(env),), {})]
before = [(pydoc.render_doc(each), each.__doc__) for each in things]
gym.make("swipegym:swipegym/2048-v0")
assert [(pydoc.render_doc(each), each.__doc__) for each in things] == before
"""
    subprocess.run([sys.executable, "-c", program], check=True)
