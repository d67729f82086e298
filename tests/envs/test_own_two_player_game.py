"""Two-player games from outside the package: Connect Four, and small games with what it lacks."""

import json
import pickle
import re
import shlex
import shutil
from collections import Counter
from itertools import product
from pathlib import Path

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from harness import ROOT, registered, run

import swipegym as sg
from swipegym.envs import versus
from swipegym.envs.compiling import rule
from swipegym.envs.conformance import matches
from swipegym.envs.registry import make_game
from swipegym.envs.state.stream import draw
from swipegym.render.controls import Input
from swipegym.render.stage import make_view

with registered(None, "examples/ConnectFour-v0"):
    from connect_four import ConnectFour

LINES = [
    [(row + n * down, column + n * across) for n in range(4)]
    for row, column, (down, across) in product(range(6), range(7), ((0, 1), (1, 0), (1, 1), (-1, 1)))
]


def plain_connect_four(moves):
    """Returns the seat that owns each cell, by height and column, and the winning seat or None."""
    owners = {}
    for number, column in enumerate(moves):
        owners[moves[:number].count(column), column] = number % 2
    full_lines = [{owners.get(cell) for cell in line} for line in LINES]
    return owners, next((seat for seat in (0, 1) if {seat} in full_lines), None)


def as_seen_by(seat, owners):
    cells = (owners.get((5 - row, column)) for row in range(6) for column in range(7))
    return [0 if owner is None else 1 if owner == seat else 2 for owner in cells]


def test_connect_four_follows_a_plain_reference(four):
    env, rng, winners = pettingzoo.make("aec", four), np.random.default_rng(0), Counter()
    drawn = [int(digit) for digit in "010101101010232323323232454545545454666666"]
    for episode in range(150):
        env.reset(seed=episode)
        moves, over = [], False
        while not over:
            mask = env.last()[0]["action_mask"]
            assert mask.tolist() == [moves.count(column) < 6 for column in range(7)]
            moves.append(int(rng.choice(np.flatnonzero(mask))) if episode else drawn[len(moves)])
            env.step(moves[-1])
            owners, winner = plain_connect_four(moves)
            over = winner is not None or len(moves) == 42
            for seat, name in enumerate(env.possible_agents):
                assert env.observe(name)["observation"][:42].tolist() == as_seen_by(seat, owners)
                assert env.rewards[name] == (0 if winner is None else 1 if winner == seat else -1)
                assert env.terminations[name] == over
        assert env.infos["player_0"]["winner"] == (-1 if winner is None else winner)
        winners[winner] += 1
    assert winners[None] and min(winners[0], winners[1]) > 40


def test_either_seats_observation_starts_the_same_position(four):
    env, other = (pettingzoo.make("aec", four) for _ in range(2))
    env.reset(seed=0)
    for column in (3, 3, 2):
        env.step(column)
    other.reset(options={"observation": env.observe("player_1")})
    assert (other.agent_selection, other.state().tolist()) == ("player_1", env.state().tolist())
    with pytest.raises(ValueError, match="above an empty cell"):
        other.reset(options={"board": np.eye(6, 7, 6, dtype=int)})


def test_search_and_greedy_beat_random_and_search_beats_greedy(four):
    for agent, opponent, least in (
        ("search", "random", 0.9),
        ("search", "greedy", 0.8),
        ("greedy", "random", 0.6),
    ):
        assert sg.evaluate(four, agent, 100, versus=opponent)["win_rate"] > least


def test_search_takes_a_win_at_once_and_blocks_the_opponents(four):
    env, agent = pettingzoo.make("aec", four), sg.load(four, "search")
    for moves, best in (([2, 2, 3, 3, 4, 4], {1, 5}), ([1, 1, 2, 2, 0], {3})):
        env.reset(seed=0)
        for column in moves:
            env.step(column)
        assert {int(agent.predict(env.last()[0])[0]) for _ in range(10)} <= best


def test_the_commands_take_it(four, swipegym):
    assert "FAILED" not in swipegym("check connect-four")
    swipegym("record connect-four --agent greedy --versus random --out four.replay")
    assert "moves in" in swipegym("replay four.replay --size 90x160 --fps 2 --out four.gif")


@pytest.mark.slow
def test_the_guides_commands_run_beside_its_file(tmp_path):
    shutil.copy(ROOT / "examples" / "connect_four.py", tmp_path)
    guide = (ROOT / "docs" / "own-two-player-game.md").read_text("utf-8")
    for line in re.findall("^swipegym (.* connect_four.*)", guide, re.MULTILINE):
        run("-P", "-m", "swipegym.scripts", *shlex.split(line), cwd=tmp_path, PYTHONPATH="")
    assert (tmp_path / "game.gif").exists() and (tmp_path / "run" / "evaluation_greedy.json").exists()


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["ppo", "afterstate"])
def test_self_play_learns_to_beat_greedy(four, swipegym, agent):
    swipegym(f"train connect-four --agent {agent} --steps 500000 --episodes 400 --no-video --out run")
    assert json.loads(Path("run/evaluation_greedy.json").read_text())["win_rate_95"][0] > 0.6


def test_a_tap_or_the_keys_choose_a_column(four):
    view = make_view(make_game(four))
    controls, (x, y) = view.controls(), view.board.layout.face_centre(4 * 7 + 5)
    assert [controls.feed(Input(kind, x, y)) for kind in ("press", "release")] == [None, 5]
    assert [controls.feed(Input(kind)) for kind in ("right", "right", "confirm")] == [None, None, 6]


@rule
def take(state, tables, cell, log):
    points, state.cells[cell] = state.cells[cell], 0
    return points


@rule
def refill(state, tables, log):
    state.cells[draw(state, 4)] = 1 + draw(state, 3)
    return 0


@rule
def any_cell(state, tables):
    state.legal[:] = 1
    return 0


class Grab(versus.TwoPlayerGame):
    """It has points, chance and an option, and its `judge` never names a winner."""

    title, board_shape, cell_values, action_names = "Grab", (2, 2), 4, tuple("abcd")
    rules, max_cycles = versus.two_player_rules(take, any_cell, chance=refill), 5

    def __init__(self, flavour="plain"):
        self.flavour = flavour


def test_with_no_winner_named_the_higher_score_wins_at_the_cap():
    with registered(Grab) as env_id:
        envs = versus.make_vec(env_id, 200, reward="margin", flavour="mint")
        assert envs.game.options == {"flavour": "mint", "max_cycles": 5, "reward": "margin"}
        assert pickle.loads(pickle.dumps(envs.game)).base.flavour == "mint"
        with pytest.raises(ValueError, match="it has flavour, max_cycles, reward"):
            make_game(env_id, flavor="mint")
    (obs, _), scores, paid = envs.reset(seed=0), np.zeros((200, 2)), 0
    for move in range(10):
        scores[:, move % 2] += obs[:, :4].max(axis=1)
        obs, rewards, terminated, _, info = envs.step(obs[:, :4].argmax(axis=1))
        paid += rewards[:, 0]
    lead = scores[:, 0] - scores[:, 1]
    assert terminated.all() and (info["score"] == scores).all() and (paid == lead).all()
    assert (info["winner"] == np.where(lead == 0, -1, lead < 0)).all() and len(set(info["winner"])) == 3


@rule
def take_and_refill(state, tables, cell, log):
    return take(state, tables, cell, log) + refill(state, tables, log)


@rule
def hide(state, tables, deal):
    state.secret = draw(state, 4)


@rule
def find(state, tables, cell, log):
    return int(cell == state.secret)


@rule
def all_but_the_secret(state, tables):
    for cell in range(4):
        state.legal[cell] = cell != state.secret
    return 0


@rule
def third_seat_wins(state, tables):
    state.winner = 2
    return 1


MISTAKES = {
    "afterstates_leave_out_the_random_stream": (take_and_refill, any_cell, "draw in `chance`"),
    "episodes_that_look_alike_have_the_same_afterstates": (find, any_cell, "hidden `secret`"),
    "an_observation_gives_back_its_legal_actions": (take, all_but_the_secret, "depend on a hidden field"),
    "the_rules_stay_in_bounds": (take, third_seat_wins, "winner"),
}


@pytest.mark.parametrize("check", MISTAKES)
def test_check_names_an_authors_mistake(check):
    act, judge, message = MISTAKES[check]

    class Faulty(Grab):
        rules, hidden_fields = versus.two_player_rules(act, judge, start=hide), (("secret", "u1"),)

    with registered(Faulty) as env_id, pytest.raises((AssertionError, ValueError), match=message):
        getattr(matches, check)(env_id, {})


@pytest.mark.slow
@pytest.mark.parametrize("game", ["duel", "adversarial-2048", "bubble-versus"])
def test_the_built_in_matches_pass_the_same_checks(swipegym, game):
    assert "FAILED" not in swipegym(f"check {game}")


def test_register_refuses_what_does_not_suit_the_number_of_players():
    for rules, options, message in (
        (ConnectFour, {"max_episode_steps": 9}, "max_cycles"),
        (ConnectFour, {"players": 1}, "players"),
        ("fibonacci:Fibonacci", {"simultaneous": True}, "two-player"),
    ):
        with pytest.raises(ValueError, match=message):
            sg.register("mine/Refused-v0", rules, **options)
    with registered("connect_four:ConnectFour") as env_id, pytest.raises(ValueError, match="players=2"):
        gym.make(env_id)
