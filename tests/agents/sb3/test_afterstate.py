"""The afterstate policy."""

import json

import gymnasium as gym
import numpy as np
import pytest
import torch

from swipegym.agents import load
from swipegym.agents.loading import SHIPPED
from swipegym.envs.batch import Batch
from swipegym.envs.conformance.random_play import play
from swipegym.envs.registry import make_game


def untrained(agent):
    """It then takes the most points at once."""
    for weights in agent.policy.appraiser.parameters():
        torch.nn.init.zeros_(weights)
    return agent


@pytest.mark.parametrize("file", ["black-to-white", "black-to-white-grid"])
def test_a_black_to_white_network_foretells_its_returns_and_an_untrained_one_does_not(file):
    """An untrained one scores nearly as much in this game, so scores cannot show what was learnt."""
    agent, obs, rewards = load(file, "afterstate"), [], []
    batch = Batch(make_game("black-to-white-grid"), 300, when_over="wait")
    step, settings = batch.reset(0), json.loads((SHIPPED / f"{file}.afterstate.json").read_text())["settings"]
    for _ in range(160):
        obs.append(step.obs)
        rewards.append((step := batch.step(agent.predict(step.obs)[0])).rewards)
    returns = settings["gamma"] ** np.arange(100) @ rewards[60:] * settings["reward_scale"]

    def error(agent):
        return np.abs(
            agent.policy.predict_values(torch.tensor(obs[60])).detach().numpy().ravel() - returns
        ).mean()

    assert error(agent) < 0.3 * returns.mean() < error(untrained(agent)) / 2


def observations(env_id):
    return np.array([result[0] for _, result in play(gym.make(env_id), 40) if not result[2]])


def test_the_2048_network_is_the_same_in_every_symmetry():
    policy, boards = load("2048", "afterstate").policy, observations("swipegym/2048-v0").reshape(-1, 4, 4)
    values = [
        policy.predict_values(torch.tensor(image.reshape(-1, 16).copy()))
        for image in (boards, np.rot90(boards, axes=(1, 2)), boards[:, ::-1])
    ]
    assert values[0].std() > 0
    assert all(torch.allclose(values[0], other, atol=1e-3) for other in values)


def test_the_black_to_white_network_takes_patterns_as_interchangeable():
    agent, obs = load("black-to-white-grid", "afterstate"), observations("swipegym/BlackToWhiteGrid-v0")
    renamed = obs.copy()
    renamed[:, :25] = -obs[:, :25] % 9
    assert agent.policy.predict_values(torch.tensor(obs)).equal(
        agent.policy.predict_values(torch.tensor(renamed))
    )


def test_sampled_actions_are_legal_and_their_odds_agree_everywhere():
    agent, obs = load("2048", "afterstate"), observations("swipegym/2048-v0")
    policy, tensor = agent.policy, torch.tensor(obs)
    actions, values, log_probs = policy(tensor)
    assert agent.roots(obs)["legal"][np.arange(len(obs)), actions].all()
    again, same_probs, _ = policy.evaluate_actions(tensor, actions)
    assert again.equal(values) and same_probs.equal(log_probs)
    assert torch.allclose(policy.get_distribution(tensor).log_prob(actions), log_probs, atol=1e-5)
