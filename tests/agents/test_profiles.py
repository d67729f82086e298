"""The default profiles are right for games that they have never met."""

import numpy as np
import pytest
import torch
from harness import example, registered
from toys import Eights, Pays

from swipegym.agents import load
from swipegym.agents.evaluation.protocol import score_agent
from swipegym.agents.games.twenty48.ntuple.learning import Learner
from swipegym.agents.games.twenty48.ntuple.network import layout
from swipegym.agents.profiles import profile_of
from swipegym.agents.training.trainers import settings_for
from swipegym.envs.batch import Batch
from swipegym.envs.merging import MergeGame
from swipegym.envs.registry import make_game


@pytest.mark.parametrize("actions", [4, 5])
def test_search_finds_the_best_move_whatever_the_number_of_actions(actions):
    with registered(Pays) as env_id:
        scores = score_agent(load(env_id, "search", actions=actions), 200)["scores"]
    assert scores == [6 * 10 * (actions - 1)] * 200


def default_network_values(game, states):
    profile = profile_of(game)
    network = profile.afterstate_network(settings_for("afterstate", game, {})["network"], [])
    torch.manual_seed(0), torch.nn.init.normal_(network.weights)
    return network(states).tolist()


@pytest.mark.parametrize(("name", "size"), [("fibonacci", 4), ("2048", 5)])
def test_the_default_network_tells_every_tile_apart(name, size):
    game = make_game(name, size=size)
    states = np.zeros(game.cell_values, game.state_type)
    states["cells"][:, 0] = np.arange(game.cell_values)
    assert len({*default_network_values(game, states)}) == game.cell_values > 17


def test_the_default_network_reads_the_extras_together_with_the_cells():
    with example("threes") as env_id:
        games = make_game(env_id), Pays()
    for game in games:
        states = np.zeros(4, game.state_type)
        states["extras"][:, 0], states["cells"][:, 0] = (1, 2, 1, 2), (1, 1, 2, 2)
        assert abs(np.dot(default_network_values(game, states), (1, -1, -1, 1))) > 1e-3


def test_ntuple_tells_every_tile_of_a_variant_apart():
    settings = settings_for("ntuple", game := make_game("fibonacci"), {})
    assert (
        len({*layout(settings["tuples"], settings["tile_values"])[0][: game.cell_values]})
        == game.cell_values
        > 17
    )


def test_ntuple_learns_and_searches_through_a_variants_own_chance(swipegym):
    small = "--set threads=1 --set tuples=[[0,1,2]]"
    with registered(Eights) as env_id:
        swipegym(f"train {env_id} --agent ntuple --steps 20000 {small} --out run --episodes 1 --no-video")
        agent = load(env_id, "run", depth=2)
    roots = agent.roots(np.array([[3, 4, 5, 0, 3, 3, 0, 0, 6, 0, 0, 0, 0, 0, 0, 4]]))
    batch = Batch(agent.game, 4)
    batch.reset(0), batch.restore(roots.repeat(4))
    rewards = batch.step(np.arange(4)).rewards
    agent.margin = np.inf
    assert agent._values(roots, 2)[0] == pytest.approx(rewards + agent._values(batch.states, 1).max(axis=1))

    learner = Learner(agent.game, [[0]], False, 0.0)
    learner.start_episodes(1, 0), learner.learn(10, 0.1)
    board = learner._players[0][2]["cells"][0].astype(int)
    assert (2 ** board[board > 0]).sum() - 10 * 8 in (4, 6, 8)


def test_what_was_said_of_a_rule_goes_with_it():
    claims = [(rules.spawns, rules.most_points) for rules in (MergeGame.rules, Eights.rules)]
    assert all(claims[0])
    assert claims[1] == (None, None)
