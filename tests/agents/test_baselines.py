"""The afterstate policy, and the shipped networks."""

import re
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch

from swipegym.agents import load
from swipegym.agents.evaluation import evaluate
from swipegym.agents.loading import SHIPPED, agent_names
from swipegym.envs.registry import registered_ids, short_name
from swipegym.envs.trials import play

LEADERBOARD = (Path(__file__).parents[2] / "docs" / "leaderboard.md").read_text()
NETWORKS = [
    (env_id, name) for env_id in registered_ids() for name in agent_names(env_id) if name.startswith("ppo")
]
GAMES = {"black-to-white": 8, "bubble-shooter": 10, "words": 20}


def listed_score(env_id, name):
    section = LEADERBOARD.split(f"## {short_name(env_id)}\n")[1]
    return float(re.search(rf"\| `{name}` \| ([\d,]+)", section)[1].replace(",", ""))


def test_every_game_ships_a_small_network():
    assert len({env_id for env_id, _ in NETWORKS}) == 5
    assert sum(path.stat().st_size for path in SHIPPED.glob("*.ppo.safetensors")) <= 15e6


@pytest.mark.parametrize(("env_id", "name"), NETWORKS)
def test_a_shipped_network_still_plays_at_its_level(env_id, name):
    result = evaluate(load(env_id, name), GAMES.get(short_name(env_id), 100), max_steps=10_000)
    assert result["mean_score"] > max(
        listed_score(env_id, name) - 2 * result["margin_95"], 3 * listed_score(env_id, "random")
    )


def observations(env_id):
    return np.array([result[0] for _, result in play(gym.make(env_id), 40) if not result[2]])


def test_the_2048_network_is_the_same_in_every_symmetry():
    policy, boards = load("2048", "ppo").policy, observations("swipegym/2048-v0").reshape(-1, 4, 4)
    values = [
        policy.predict_values(torch.tensor(image.reshape(-1, 16).copy()))
        for image in (boards, np.rot90(boards, axes=(1, 2)), boards[:, ::-1])
    ]
    assert values[0].std() > 0
    assert all(torch.allclose(values[0], other, atol=1e-3) for other in values)


def test_the_black_to_white_network_takes_patterns_as_interchangeable():
    agent, seen = load("black-to-white-grid", "ppo"), observations("swipegym/BlackToWhiteGrid-v0")
    renamed = seen.copy()
    renamed[:, :25] = -seen[:, :25] % 9
    assert agent.policy.predict_values(torch.tensor(seen)).equal(
        agent.policy.predict_values(torch.tensor(renamed))
    )


def test_sampled_actions_are_legal_and_their_odds_agree_everywhere():
    agent, seen = load("2048", "ppo"), observations("swipegym/2048-v0")
    policy, tensor = agent.policy, torch.tensor(seen)
    actions, values, log_odds = policy(tensor)
    assert agent.imagine(seen).states["legal"][np.arange(len(seen)), actions].all()
    again, same_odds, _ = policy.evaluate_actions(tensor, actions)
    assert again.equal(values) and same_odds.equal(log_odds)
    assert torch.allclose(policy.get_distribution(tensor).log_prob(actions), log_odds, atol=1e-5)
