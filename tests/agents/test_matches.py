"""Agents in the two-player games."""

import json
import pickle
from pathlib import Path

import cloudpickle
import numpy as np
import pettingzoo
import pytest
from harness import load_pair, run
from references import Twenty48

import swipegym.envs.versus  # noqa: F401
from swipegym.agents import load, make_vec_env
from swipegym.agents.actor import Pair
from swipegym.agents.evaluation.episodes import play_one
from swipegym.agents.evaluation.protocol import score_agent
from swipegym.agents.evaluation.summaries import wilson_interval
from swipegym.agents.scripted import GreedyAgent, best_of
from swipegym.agents.seeds import training_seed
from swipegym.envs.conformance.random_play import assert_same

MATCHES = [
    *(("duel", {"game": game}) for game in ("2048", "words", "black-to-white-grid")),
    ("adversarial-2048", {}),
    ("bubble-versus", {}),
]


@pytest.mark.parametrize(
    ("name", "options"), [*MATCHES[:-1], pytest.param(*MATCHES[-1], marks=pytest.mark.slow)], ids=str
)
@pytest.mark.slow
def test_search_is_an_opponent_worth_playing(name, options):
    assert score_agent(load_pair(name, "search", "greedy", **options), 150)["win_rate_95"][0] > 0.5


def test_the_hostile_placer_holds_ntuple_to_under_8000():
    """It scores about 4,800 there, and 250,000 against a placer that plays at random."""
    assert 2500 < score_agent(load_pair("adversarial-2048", "ntuple", "search"), 40)["mean_score"] < 8000


def plain_minimax(reference, board, sliding, depth):
    """For the slider, with 60 for an empty cell and 10,000 off for a jammed board."""
    if sliding:
        moves = [reference.slide(board, swipe) for swipe in range(4)]
        moves = [(after, points) for after, points in moves if (after != board).any()]
    else:
        cells = np.arange(16).reshape(4, 4)
        moves = [(np.where(cells == cell, tile, board), 0) for cell in cells[board == 0] for tile in (1, 2)]
    values = [
        points
        + (plain_minimax(reference, after, not sliding, depth - 1) if depth > 1 else 60 * (after == 0).sum())
        for after, points in moves
    ]
    return (max if sliding else min)(values, default=-10_000)


@pytest.mark.parametrize("seat", [0, 1])
def test_the_compiled_search_matches_a_plain_minimax(seat):
    agent = load("adversarial-2048", "search")
    for board in (
        [5, 4, 3, 2, 1, 2, 4, 5, 3, 5, 2, 1, 0, 1, 3, 2],
        [1, 1, 2, 0, 3, 4, 5, 6, 2, 0, 2, 7, 1, 3, 0, 4],
    ):
        values = agent._values(agent.roots(np.array([[*board, 0, 0, 99, seat]])), 4)
        expected = plain_minimax(Twenty48(agent.game.base), np.reshape(board, (4, 4)), seat == 0, 4)
        assert values.max() == (-expected if seat else expected)


class Staller(GreedyAgent):
    """Scores as little as it can, which keeps a board alive, once it leads or from the start."""

    def __init__(self, game, when_leading):
        super().__init__(game)
        self.when_leading = when_leading

    def act(self, turn):
        obs, masks, keys = turn[:3]
        roots = self.roots(obs, keys)
        own, other = (roots["scores"][np.arange(len(obs)), obs[:, -1] ^ side] for side in (0, 1))
        stalls = (own > other) | (not self.when_leading)
        return best_of(self.planner.act_every_way(roots)[1] * np.where(stalls, -1, 1)[:, None], masks, keys)


@pytest.mark.parametrize(
    ("name", "options"), [case for case in MATCHES if "adversarial" not in case[0]], ids=str
)
@pytest.mark.parametrize("when_leading", [False, True])
def test_stalling_does_not_pay(name, options, when_leading):
    greedy = load(name, "greedy", **options)
    result = score_agent(Pair(Staller(greedy.game, when_leading), greedy), 200)
    assert result["win_rate_95"][1] < result["loss_rate"]
    assert result["mean_score"] < result["rival_mean_score"]


def test_a_win_rate_counts_each_seed_from_both_seats():
    pair, wins = load_pair("duel", "greedy", "random", max_cycles=5), 0
    result = score_agent(pair, 40, 0)
    games = [
        *zip(*(result[key] for key in ("seeds", "seats", "scores", "rival_scores", "outcomes")), strict=True)
    ]
    assert len({game[:2] for game in games}) == 2 * len(set(result["seeds"])) == 40
    for seed, seat, own, opponents, outcome in games:
        scores = play_one(Pair(*pair[:: 1 - 2 * seat]), seed, None).last["scores"][0]
        assert (own, opponents, outcome) == (scores[seat], scores[1 - seat], np.sign(own - opponents))
        wins += own > opponents
    assert 0 < result["win_rate"] == wins / 40 < 1
    assert result["win_rate"] + result["draw_rate"] + result["loss_rate"] == pytest.approx(1)


def test_the_interval_is_wilsons():
    assert wilson_interval(0.5, 10) == pytest.approx([0.2366, 0.7634], abs=1e-4)
    assert wilson_interval(1.0, 100) == pytest.approx([0.9630, 1.0], abs=1e-4)


@pytest.mark.parametrize(
    ("name", "agent"), [("2048", "ntuple"), ("words", "ppo"), ("bubble-versus", "search"), ("duel", "search")]
)
def test_an_agent_can_be_pickled_after_use(name, agent):
    player = load(name, agent)
    actions = play_one(player, 0, 10).actions
    assert len(sent := cloudpickle.dumps(player)) < 13_000_000
    assert play_one(pickle.loads(sent), 0, 10).actions == actions


class FirstLegal(GreedyAgent):
    def act(self, turn):
        return turn.masks.argmax(axis=1)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("Duel", {"game": "words", "reward": "margin"}),
        ("Duel", {}),
        ("Adversarial2048", {}),
        ("BubbleVersus", {}),
    ],
)
def test_the_vec_env_plays_as_pettingzoo_does_in_both_seats(name, options):
    env_id = f"swipegym/{name}-v0"
    opponent = FirstLegal(load(env_id, "random", **options).game)
    vec_env, rng = make_vec_env(env_id, 2, seed=5, opponent=opponent, **options), np.random.default_rng(0)
    envs = [pettingzoo.make("aec", env_id, **options) for _ in range(2)]

    def learners_turn(seat):
        env = envs[seat]
        while env.agent_selection != env.possible_agents[seat]:
            env.step(None if env.last()[2] else opponent.predict(env.last()[0])[0])
        return env.last()

    observations, endings = vec_env.reset(), np.zeros(2)
    for seat, env in enumerate(envs):
        env.reset(seed=training_seed(5, 0) + seat)
    owed = [learners_turn(seat)[1] for seat in range(2)]
    while endings.min() < 2:
        masks = np.array(vec_env.env_method("action_masks"))
        actions = (rng.random(masks.shape) * masks).argmax(axis=1)
        for seat, env in enumerate(envs):
            assert_same(learners_turn(seat)[0]["observation"], observations[seat])
            env.step(actions[seat])
        observations, rewards, dones, infos = vec_env.step(actions)
        for seat, env in enumerate(envs):
            obs, reward, over, _, info = learners_turn(seat)
            assert (reward + owed[seat], over, info["score"]) == (
                rewards[seat],
                dones[seat],
                infos[seat]["score"],
            )
            owed[seat] = 0
            if over:
                assert_same(obs["observation"], infos[seat]["terminal_observation"])
                assert infos[seat]["won"] == (info["winner"] == seat)
                env.reset()
                owed[seat], endings[seat] = learners_turn(seat)[1], endings[seat] + 1


@pytest.mark.slow
@pytest.mark.parametrize(("match", "steps"), [("duel -o game=words", 3_000_000), ("bubble-versus", 200_000)])
def test_self_play_learns_to_beat_greedy(match, steps, tmp_path):
    """An untrained network plays as `greedy` does, so beating `random` would show nothing."""

    def least_win_rate(steps, *settings):
        command = [
            "train",
            *match.split(),
            "--agent",
            "afterstate",
            "--steps",
            steps,
            "--episodes",
            400,
            "--no-video",
            *settings,
        ]
        run("-m", "swipegym.scripts", *command, "--out", folder := tmp_path / str(steps))
        return json.loads((folder / "evaluation_greedy.json").read_text())["win_rate_95"][0]

    assert least_win_rate(1, "--set", "learning_rate=0") < 0.5 < least_win_rate(steps)


@pytest.mark.slow
def test_model_free_self_play_learns_to_beat_random(swipegym):
    def win_rate(steps):
        swipegym(f"train bubble-versus --steps {steps} --episodes 200 --no-video --out run{steps[:2]}")
        return json.loads(Path(f"run{steps[:2].strip()}", "evaluation.json").read_text())["win_rate_95"][0]

    assert win_rate("1 --set learning_rate=0") < 0.6 < 0.9 < win_rate("200000")
