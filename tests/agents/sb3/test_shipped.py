"""The shipped networks play as the leaderboard says."""

import pytest
import torch
from harness import listed_score

from swipegym.agents import evaluate, load
from swipegym.agents.loading import SHIPPED, agent_names
from swipegym.envs.registry import find_spec

# How many games to play, and the share of its listed score that a network must reach in so few.
GAMES = {
    "2048": (100, 0.85),
    "2048-3d": (10, 0.6),
    "2048-4d": (20, 0.7),
    "black-to-white": (10, 0.55),
    "black-to-white-grid": (200, 0.8),
    "bubble-shooter": (10, 0.75),
    "words": (40, 0.7),
}


def test_every_game_ships_both_small_networks():
    assert all({"ppo", "afterstate"} <= {*agent_names(find_spec(game).id)} for game in GAMES)
    networks = [path for path in SHIPPED.glob("*.*.*") if path.name.split(".")[1] not in ("ntuple", "expert")]
    assert sum(path.stat().st_size for path in networks) <= 5e6


@pytest.mark.parametrize(
    ("game", "name"),
    [
        *((game, name) for game in GAMES for name in ("ppo", "afterstate")),
        ("black-to-white", "afterstate-grid"),
        ("black-to-white", "ppo-grid"),
    ],
)
def test_a_network_still_plays_at_its_level_and_an_untrained_one_does_not(game, name):
    games, share = GAMES[game]
    floor, agent = share * listed_score(game, name), load(game, name)
    assert evaluate(game, agent, games)["mean_score"] > floor
    if not (game == "black-to-white" and name.startswith("afterstate")):  # Those have a test of their own.
        for weights in agent.policy.parameters():
            torch.nn.init.zeros_(weights)
        assert evaluate(game, agent, games)["mean_score"] < floor
