"""Two games from outside the package, which have rules and nothing else."""

from collections import Counter
from itertools import pairwise

import gymnasium as gym
import numpy as np
import pytest
from harness import example, load_pair
from scipy import ndimage

from swipegym.agents import load
from swipegym.agents.evaluation.protocol import score_agent
from swipegym.envs.conformance import CHECKS
from swipegym.envs.conformance.random_play import play

both = pytest.mark.parametrize("name", ["threes", "collapse"])


def nudged_left(row):
    """On the tiles' own numbers."""
    for place in range(len(row) - 1):
        ahead, tile = row[place : place + 2]
        if tile and (not ahead or {ahead, tile} == {1, 2} or ahead == tile >= 3):
            return [*row[:place], ahead + tile, *row[place + 2 :], 0]
    return row


def worth(board):
    return sum(3 ** (tile // 3).bit_length() for tile in board.ravel().tolist() if tile >= 3)


def test_threes_follows_its_rules():
    with example("threes") as env_id:
        env = gym.make(env_id)
    numbers, rng, entries = np.array(env.unwrapped.game.numbers), np.random.default_rng(0), Counter()
    for seed in range(60):
        obs, info = env.reset(seed=seed)
        cards, over = [card for card in obs.tolist() if card], False
        assert len(cards) == 9 + 1
        while not over:
            views = [np.rot90(numbers[obs[:16]].reshape(4, 4), turns) for turns in (1, 2, 3, 0)]
            nudged = [np.array([nudged_left(row) for row in view.tolist()]) for view in views]
            moved = (np.array(views) != nudged).any(axis=2)
            assert info["action_mask"].tolist() == moved.any(axis=1).tolist()
            swipe, shown = rng.choice(np.flatnonzero(moved.any(axis=1))), obs[16]
            obs, _, over, _, info = env.step(swipe)
            board = np.rot90(numbers[obs[:16]].reshape(4, 4), swipe + 1)
            ((line, place),) = np.argwhere(board != nudged[swipe])
            assert (moved[swipe, line], place, board[line, place]) == (True, 3, shown)
            assert info["score"] == worth(board)
            entries[line] += moved[swipe].all()
            cards.append(obs[16])
        for first in range(0, len(cards) - 11, 12):
            assert Counter(cards[first : first + 12]) == {1: 4, 2: 4, 3: 4}
    assert min(entries.values()) > 0.2 * entries.total()


def test_collapse_follows_its_rules():
    with example("collapse") as env_id:
        steps = [*play(gym.make(env_id), 400)]
    pairs = [(before, step) for (_, before), step in pairwise(steps) if not before[2]]
    assert 300 < len(pairs) < 390
    for (obs, *_, info), (tap, (after, reward, over, _, then)) in pairs:
        board = obs.reshape(8, 8).copy()
        groups = [(found := ndimage.label(board == tile)[0]) == found.flat[n] for n, tile in enumerate(obs)]
        assert info["action_mask"].tolist() == [
            tile and group.sum() > 1 for tile, group in zip(obs, groups, strict=True)
        ]
        board[groups[tap]], size = 0, groups[tap].sum()
        fallen = np.array([sorted(column, key=bool) for column in board.T]).T
        assert (after.tolist(), reward) == (fallen.ravel().tolist(), size * (size - 1))
        assert over == (not then["action_mask"].any())


@pytest.mark.slow
@both
@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
def test_they_pass_the_checks(name, check):
    with example(name) as env_id:
        check(env_id, {})


def beats(better, worse):
    return better["mean_score"] - better["margin_95"] > worse["mean_score"] + worse["margin_95"]


@both
def test_search_beats_greedy(name):
    with example(name) as env_id:
        assert beats(*(score_agent(load(env_id, agent), 20) for agent in ("search", "greedy")))


@pytest.mark.parametrize("name", ["threes", pytest.param("collapse", marks=pytest.mark.slow)])
def test_a_trained_agent_beats_random_and_an_untrained_one(name, swipegym):
    with example(name) as env_id:
        for run, steps in {"trained": "150000", "untrained": "1 --set learning_rate=1e-30"}.items():
            swipegym(f"train {env_id} --agent afterstate --out {run} --steps {steps} --episodes 2 --no-video")
        trained, *others = (
            score_agent(load(env_id, each), 200) for each in ("trained", "untrained", "random")
        )
    assert [beats(trained, other) for other in others] == [True, True]


@pytest.mark.slow
@both
def test_search_wins_their_duels(name):
    with example(name) as env_id:
        assert score_agent(load_pair("duel", "search", "greedy", game=env_id), 100)["win_rate_95"][0] > 0.5
