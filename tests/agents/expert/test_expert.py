"""Its network, its search and its training."""

import json
import pickle

import numpy as np
import pytest
from references import Twenty48

from swipegym.agents import evaluate, load
from swipegym.agents.games.twenty48.expert import network, search
from swipegym.agents.games.twenty48.expert.player import ExpertAgent
from swipegym.agents.loading import SHIPPED
from swipegym.agents.training.weights import read_weights
from swipegym.envs.registry import make_game

ID, FILE = "swipegym/2048-v0", SHIPPED / "2048.expert.safetensors"
SMALL_TUPLES = [[0, 1, 2, 3, 4, 5], [4, 5, 6, 7, 8, 9], [0, 1, 2, 4, 5, 6], [4, 5, 6, 8, 9, 10]]
CROWDED = [
    [[14, 9, 8, 7], [3, 4, 5, 6], [2, 1, 3, 1], [1, 2, 2, 3]],
    [[5, 4, 3, 2], [1, 2, 4, 5], [3, 5, 2, 1], [0, 1, 3, 2]],
]


def with_endgames_to(largest_goal, **limits):
    """The shipped network. Solving all of its endgames takes minutes."""
    saved = read_weights(FILE, ID)._replace(settings={"largest_goal": largest_goal})
    return ExpertAgent(make_game(ID), saved, **limits)


@pytest.fixture(scope="module")
def agent():
    return with_endgames_to(32, depth=3)


def plain_risk(agent, board):
    views = [(cells, np.minimum(board, 10)) for cells in SMALL_TUPLES]
    views += [(cells, np.clip(board - 4, 0, 10)) for cells in SMALL_TUPLES[::2]]
    logit = 2.0
    for weights, (cells, obs) in zip(agent._model.weights.reshape(6, *[11] * 6), views, strict=True):
        for image in (np.rot90(side, turns) for side in (obs, obs.T) for turns in range(4)):
            logit += weights[tuple(image.ravel()[cells[::-1]])]
    return 1 / (1 + np.exp(-logit))


def plain_risks(agent, board, depth):
    """A 4 counts as two moves of depth, since it is two layers on."""
    for action in range(4):
        after, risk = Twenty48(agent.game).slide(board, action)[0], 0
        if (after == board).all():
            risk = np.inf
        elif depth <= 1:
            risk = plain_risk(agent, after)
        else:
            for cell in (empty := np.argwhere(after == 0)):
                for tile, probs in ((1, 0.9), (2, 0.1)):
                    (spawned := after.copy())[tuple(cell)] = tile
                    least = min(1, *plain_risks(agent, spawned, depth - tile))
                    risk += network.DISCOUNT * probs / len(empty) * least
        yield risk


def test_every_legal_move_has_a_risk_and_the_least_is_played_in_endgames_too(agent):
    obs = np.reshape([[[14, 13, 12, 1], [9, 10, 5, 0], [3, 2, 1, 0], [1, 2, 0, 0]], *CROWDED], (-1, 16))
    values, masks = agent.action_values(obs), agent.action_masks(obs)
    assert (agent._values(agent.roots(obs), 3) == 0).any(), "one is an endgame"
    assert ((values[masks] >= -1) & (values[masks] < 0)).all() and (values[~masks] == -np.inf).all()
    assert np.array_equal(values.argmax(1), agent.predict(obs)[0])


def values_of(agent, board, depth):
    return agent._values(agent.roots(np.reshape(board, (1, 16))), depth)[0]


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_with_nothing_left_out_the_search_is_a_plain_expectimax(agent, depth, monkeypatch):
    monkeypatch.setattr(search, "least_stake", lambda depth: -1.0)
    for board in map(np.array, CROWDED):
        assert -values_of(agent, board, depth) == pytest.approx([*plain_risks(agent, board, depth)], rel=1e-4)


def test_a_search_that_outgrows_its_room_stops_and_leaves_no_trace(monkeypatch):
    agent, open_board = with_endgames_to(16, depth=7), [1, 0, 0, 2, 0, 3, *[0] * 10]
    before = values_of(agent, CROWDED[0], 7)
    with monkeypatch.context() as patch:
        patch.setattr(search, "least_stake", lambda depth: -1.0)
        assert (np.abs(values_of(agent, open_board, 7)) < 1).all()
    (tree,) = agent._spare_trees
    assert tree.sizes["outcomes"] > len(tree.outcomes) - 200 or tree.sizes["nodes"] > len(tree.nodes) - 200
    assert (values_of(agent, CROWDED[0], 7) == before).all()


def test_tiles_past_its_training_are_played_as_smaller_ones(agent):
    known = np.array([14, 13, 12, 1, 9, 4, 3, 2, 2, 1, 0, 0, 1, 0, 0, 0])
    for more in (1, 2, 3):
        assert (values_of(agent, known + more * (known > 11), 3) == values_of(agent, known, 3)).all()
    fullest = np.array([17, 16, 15, 14, 10, 11, 12, 13, 9, 8, 7, 6, 1, 2, 3, 0])
    action, _ = agent.predict(fullest)
    assert agent.roots(fullest[None])["legal"][0, action]


def test_a_game_goes_the_same_way_in_any_batch_and_after_pickling(agent):
    def scores(agent, batch_size):
        return evaluate(ID, agent, 4, batch_size=batch_size, max_episode_steps=300)["scores"]

    assert scores(agent, 4) == scores(pickle.loads(pickle.dumps(agent)), 1)


def test_the_shipped_network_is_small_and_plays_well_with_few_endgames():
    """It learnt to leave the endgames to their tables, so it needs some of them."""
    assert FILE.stat().st_size <= 12_000_000
    assert evaluate(ID, with_endgames_to(128, depth=3), 24)["mean_score"] > 150_000


@pytest.mark.parametrize("options", [{"size": 3}, {"shape": (2, 2, 4)}])
def test_it_is_for_4_by_4_alone(options):
    with pytest.raises(ValueError, match=r"it learnt 4 × 4|the expert of another board"):
        load(ID, "expert", **options)


@pytest.mark.slow
def test_it_reaches_32768_and_every_command_takes_it(swipegym):
    result = json.loads(swipegym("evaluate 2048 --agent expert --depth 4 --episodes 30 --seed 1 --json"))
    assert result["mean_score"] > 430_000
    swipegym("record 2048 --agent expert --steps 3 --size 180x320 --fps 5 --out expert.gif")
    swipegym("collect 2048 --agent expert --episodes 2 -o max_episode_steps=50 --dataset mine/2048/expert-v0")


@pytest.mark.slow
def test_a_run_learns_and_resumes(swipegym):
    train = "train 2048 --agent expert --episodes 100 --no-video"
    swipegym(f"{train} --steps 1 --set largest_goal=32 --set learning_rate=0 --out untrained")
    swipegym(f"{train} --steps 2000000 --set largest_goal=32 --out run")
    early = evaluate(ID, "run", 100, depth=1)["mean_score"]
    swipegym(f"{train} --steps 10000000 --out run --resume")
    untrained, late = (evaluate(ID, run, 100, depth=1)["mean_score"] for run in ("untrained", "run"))
    assert untrained < 3000 < early < late
    assert late > 20_000
