"""`expert` as a learnt value with a search over it."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
from harness import example, listed_score

from swipegym import Simulator, evaluate, load, train
from swipegym.agents.expert.network import WIDTH
from swipegym.agents.expert.player import ValueExpert
from swipegym.agents.games.twenty48.ntuple.player import NTupleAgent
from swipegym.agents.loading import SHIPPED, hint_agent
from swipegym.agents.profiles import profile_of
from swipegym.agents.search.sampling import SearchAgent
from swipegym.agents.training.runs import Run
from swipegym.envs.compiling import from_python
from swipegym.envs.registry import find_spec, make_game
from swipegym.envs.state.actions import random_legal_actions

GRID = "black-to-white-grid"


def played(name, count=40, moves=25, **options):
    simulator, rng = Simulator(name, 0, **options), np.random.default_rng(0)
    states = simulator.reset(count)
    for _ in range(moves):
        states = simulator.step(states, random_legal_actions(simulator.masks(states), rng)).states
    return simulator, states[~simulator.done(states)]


def facts_of(game, record):
    features = profile_of(game).expert_plan().features
    found = np.full(features.most + 50, 2**32 - 1, np.uint32)
    count = from_python(features.describe)(record, game.tables[0], features.layout, found)
    assert (found[features.most :] == 2**32 - 1).all() and (found[:count] < features.size).all()
    return found[:count]


@pytest.mark.parametrize(
    ("name", "options"),
    [("words", {"size": 6}), ("words", {"size": 4}), (GRID, {}), ("bubble-shooter", {}), ("2048-4d", {})],
)
def test_facts_stay_within_their_bounds_on_the_most_extreme_boards(name, options):
    game, rng = make_game(name, **options), np.random.default_rng(0)
    records = np.zeros(400, game.state_type)
    tops = rng.integers(1, game.cell_values, (400, 1), endpoint=True)
    obs = np.minimum(rng.integers(game.value_counts, size=(400, len(game.value_counts))), tops)
    obs[::2] = np.maximum(obs[::2], 1)
    obs[0], obs[1], obs[2] = 0, 1, game.value_counts - 1
    records["cells"], records["extras"] = np.split(obs, [game.cell_count], axis=1)
    if name == "bubble-shooter":
        records["depth"] = game.board_shape[0]
    assert len({len(facts_of(game, record)) for record in records}) > (name != "2048-4d")


def test_each_pair_of_neighbours_is_a_fact_of_its_own():
    agent = load("2048", "random", size=3)
    boards = np.array([[1, 2, 0, 0, 3, 0, 0, 0, 0], [1, 2, 0, 0, 4, 0, 0, 0, 0]])
    first, second = (set(facts_of(agent.game, root).tolist()) for root in agent.roots(boards))
    assert len(first) == len(second) == 9 + 12 and len(first - second) == 1 + 4


@pytest.mark.parametrize("name", ["words", GRID])
def test_with_no_search_a_value_is_the_points_and_the_networks_output(name):
    agent, (simulator, states) = load(name, "expert", depth=1), played(name)
    weights, obs = agent._weights.reshape(-1, WIDTH).astype(float), simulator.observe(states)
    afterstates, points = agent.planner.act_every_way(agent.roots(obs))
    hidden = [weights[1] + weights[2 + facts_of(agent.game, each)].sum(0) for each in afterstates.ravel()]
    expected = points + (np.maximum(hidden, 0) @ weights[0]).reshape(points.shape) * agent._points_scale
    masks = simulator.masks(states)
    assert agent.action_values(obs)[masks] == pytest.approx(expected[masks], abs=0.5)


@pytest.mark.parametrize("name", [GRID, "bubble-shooter"])
def test_it_does_not_care_which_colour_is_which(name):
    agent, (simulator, states) = load(name, "expert", depth=1), played(name, moves=12)
    obs, actions = simulator.observe(states), np.arange(len(agent.game.action_names))
    symmetries = simulator.symmetries
    renamings = [
        each for each in range(1, len(symmetries)) if (symmetries.actions(actions, each) == actions).all()
    ]
    images = symmetries.observations(obs, renamings[-1])
    assert (images != obs).any()
    assert agent.action_values(images) == pytest.approx(agent.action_values(obs), abs=0.5)


def test_aims_that_land_alike_have_one_value_as_they_would_if_each_were_searched():
    agent, (simulator, states) = load("bubble-shooter", "search"), played("bubble-shooter", 6, 8)
    roots = agent.roots(simulator.observe(states))
    values, (afterstates, _) = agent._values(roots, 2), agent.planner.act_every_way(roots)
    for row, boards in zip(values, afterstates["cells"], strict=True):
        same_board = (boards[:, None] == boards).all(axis=2)
        assert (row[:, None] == row)[same_board].all() and len(set(row)) > 1


def test_on_physics_it_foresees_a_moves_points_from_the_bodies():
    env = gym.make("swipegym/BlackToWhite-v1", obs_type="bodies", start_level=5).unwrapped
    agent, (obs, _), foreseen = load("black-to-white", "expert", start_level=5), env.reset(seed=0), []
    for _ in range(60):
        foreseen.append(
            agent.planner.act_every_way(agent.roots(obs[None]))[1][0] == env.afterstates().rewards
        )
        obs = env.step(agent.predict(obs)[0])[0]
    assert np.mean(foreseen) > 0.95, "rounding to float32 can change a collision"
    assert np.isfinite(load("black-to-white", "expert", depth=2).action_values(obs)).all()
    with pytest.raises(ValueError, match="NaN"):
        agent.predict(obs * np.nan)


@pytest.mark.parametrize(
    ("name", "episodes", "share"),
    [("words", 60, 0.4), (GRID, 100, 0.6), ("bubble-shooter", 12, 0.75), ("2048-4d", 20, 0.35)],
)
def test_a_shipped_network_plays_well_with_no_search_and_an_untrained_one_does_not(name, episodes, share):
    listed = listed_score(name, "expert")
    agent = load(name, "expert", depth=1)
    assert evaluate(name, pickle.loads(pickle.dumps(agent)), episodes)["mean_score"] > share * listed
    agent._weights[:] = 0
    assert evaluate(name, agent, episodes)["mean_score"] < share * listed


def test_the_shipped_networks_are_small():
    others = [path for path in SHIPPED.glob("*.expert.*") if not path.name.startswith("2048.")]
    assert len(others) == 10 and sum(path.stat().st_size for path in others) < 10_000_000


def test_it_learns_a_users_game_and_resumes(tmp_path):
    with example("threes") as env_id:
        terms = {"out": tmp_path, "episodes": 1, "video": False}
        train(env_id, "expert", steps=2000, settings={"threads": 1}, **terms)
        before = evaluate(env_id, tmp_path, 200, depth=1)["mean_score"]
        train(env_id, resume=True, steps=1_500_000, **terms)
        assert evaluate(env_id, tmp_path, 200, depth=1)["mean_score"] > 2 * before
    assert Run.open(tmp_path).history[-1].steps == 1_500_000


def test_training_that_diverges_says_so(tmp_path):
    with pytest.raises(ValueError, match="diverged"):
        train(
            "words", "expert", steps=100_000, out=tmp_path, settings={"learning_rate": 1.0, "points_scale": 1}
        )


@pytest.mark.parametrize(
    ("name", "options", "kind"),
    [
        ("2048", {}, NTupleAgent),
        ("2048", {"size": 5}, SearchAgent),
        ("2048-4d", {}, ValueExpert),
        ("2048-4d", {"shape": (2, 2, 2, 3)}, SearchAgent),
        ("words", {"size": 4}, ValueExpert),
        ("words", {"words": ["cat"]}, SearchAgent),
        ("black-to-white-v0", {}, ValueExpert),
        ("bubble-shooter", {"continuous": True}, ValueExpert),
        ("duel", {"game": "words"}, SearchAgent),
    ],
)
def test_the_hint_comes_from_the_strongest_agent_that_knows_the_game(name, options, kind):
    agent = hint_agent(make_game(find_spec(name).id, **options))
    assert type(agent) is kind and agent.seconds
