"""`TreeSearch`, against the solver, minimax and the formulas of its paper."""

import re
import tracemalloc

import numpy as np
import pytest
from harness import ROOT, example, run

from swipegym import Simulator, TreeSearch, evaluate, load, record
from swipegym.agents.search.gumbel import visit_schedule
from swipegym.envs.state.actions import random_legal_actions


def constant(obs, masks):
    return np.zeros(masks.shape), np.zeros(len(masks))


def test_sequential_halving_follows_the_paper():
    assert visit_schedule(4, 16) == [0] * 4 + [1] * 4 + [2, 2, 3, 3, 4, 4, 5, 5]
    assert visit_schedule(1, 3) == [0, 1, 2] and visit_schedule(16, 4) == [0] * 4


def test_one_visit_each_gives_the_papers_improved_policy():
    simulator, logits = Simulator("2048", 0), np.array([9, 0.5, -1, 0])
    states = simulator.from_observations([[1, 1, 3, 0] + [0] * 12])
    result = TreeSearch(simulator, 3, value_scale=0.01, discount=0.5).run(
        states, lambda obs, masks: (np.tile(logits, (len(obs), 1)), np.full(len(obs), 10))
    )
    assert result.action_values.tolist() == [[-np.inf, 9, 5, 9]] and result.visits.tolist() == [[0, 1, 1, 1]]
    weights = np.exp(logits + 51 * 0.01 * np.array([-np.inf, 1, 0, 1]))
    assert result.policy[0] == pytest.approx(weights / weights.sum(), abs=1e-6)
    assert result.values[0] == pytest.approx(result.policy[0, 1:] @ [9, 5, 9])


def test_with_equal_values_noisy_actions_are_samples_of_the_policy():
    simulator, probs = Simulator("2048", 0), np.array([0.1, 0.2, 0.3, 0.4])
    states = simulator.from_observations([[0] * 5 + [9] + [0] * 10] * 8000)
    search = TreeSearch(
        simulator, 4, lambda obs, _: (np.tile(np.log(probs), (len(obs), 1)), np.zeros(len(obs)))
    )
    assert np.bincount(search.run(states).actions) / 8000 == pytest.approx(probs, abs=0.02)
    assert {*search.run(states, noise=0).actions} == {3}


def test_a_spawn_has_its_exact_mean_once_each_outcome_has_been_tried():
    simulator = Simulator("2048", 0, size=2)
    search = TreeSearch(simulator, 12, lambda obs, masks: (np.zeros(masks.shape), (obs == 2).sum(1)))
    result = search.run(simulator.from_observations([[4, 0, 0, 0]] * 20))
    assert result.action_values[:, 1:3] == pytest.approx(np.full((20, 2), 0.1))


def test_other_chance_is_sampled_without_bias():
    simulator = Simulator("2048-3d", 0)
    search = TreeSearch(simulator, 1, lambda obs, masks: (np.zeros(masks.shape), (obs > 0).sum(1)))
    result = search.run(simulator.from_observations([[4] + [0] * 26] * 5000))
    assert result.action_values[result.visits > 0].mean() == pytest.approx(2.4, abs=0.03)


def test_with_the_solvers_values_it_plays_2_by_3_almost_perfectly():
    optimal, simulator = load("2048", "optimal", shape=(2, 3)), Simulator("2048", shape=(2, 3))

    def solved(obs, masks):
        return np.zeros(masks.shape), optimal.action_values(obs).max(1)

    ours, blind = (
        evaluate("2048", TreeSearch(simulator, 128, each), 60, shape=(2, 3)) for each in (solved, None)
    )
    assert ours["mean_game_regret"] < 0.04 * ours["optimal_score"] < blind["mean_game_regret"] / 2


def wins_within(simulator, states, plies):
    """For each state and action, whether it forces a win within an odd number of plies, by minimax."""
    rows, actions = simulator.masks(states).nonzero()
    after, rewards, done = simulator.step(states[rows], actions)
    wins, forced = np.zeros((len(states), 7), bool), rewards > 0
    if plies > 1:
        parents, replies = simulator.masks(after).nonzero()
        later = simulator.step(after[parents], replies).states
        escapes = ~wins_within(simulator, later, plies - 2).any(1)
        forced |= ~done & (np.bincount(parents, escapes, len(after)) == 0)
    wins[rows, actions] = forced
    return wins


def test_with_no_network_it_finds_forced_wins_in_connect_four():
    with example("connect_four") as env_id:
        simulator, rng = Simulator(env_id, 0), np.random.default_rng(0)
    states = simulator.reset(900)
    for move in range(13):
        moving = np.arange(900) >= 450 * (move == 12)  # Each seat is to move in half of them.
        states[moving] = simulator.step(
            states[moving], random_legal_actions(simulator.masks(states[moving]), rng)
        ).states
    deep = wins_within(simulator, states, 3).any(1) & ~wins_within(simulator, states, 1).any(1)
    result = TreeSearch(simulator, 2000).run(states := states[deep], noise=0)
    assert len(states) > 10 and {*simulator.players(states)} == {0, 1}
    assert result.values == pytest.approx(np.ones(len(states)))
    assert wins_within(simulator, states, 5)[np.arange(len(states)), result.actions].all()


@pytest.mark.parametrize(("name", "options"), [("2048", {"obs_type": "planes", "size": 2}), ("duel", {})])
def test_the_network_gets_each_rounds_live_leaves_at_once_and_a_root_is_searched_alike_in_any_batch(
    name, options
):
    simulator, sizes = Simulator(name, 0, **options), []

    def network(obs, masks):
        assert obs.shape[1:] == simulator.observer.space().shape and masks.any(1).all()
        sizes.append(len(obs))
        return np.zeros(masks.shape), obs.reshape(len(obs), -1)[:, :9].sum(1, keepdims=True)

    search, states = TreeSearch(simulator, 20, network), simulator.reset(30)
    whole = search.run(states, seeds=np.arange(30))
    assert len(sizes) == 21 and sizes[0] == 30 and (whole.visits.sum(1) == 20).all()
    assert np.array_equal(whole.action_values > -np.inf, simulator.masks(states))
    for together, alone in zip(whole, search.run(states[7:9], seeds=[7, 8]), strict=True):
        assert np.array_equal(together[7:9], alone)
    assert len(search.run(states[:0]).actions) == 0


def test_a_finished_root_is_never_shown_to_the_network():
    simulator = Simulator("2048", size=2)
    result = TreeSearch(simulator).run(simulator.from_observations([[1, 2, 3, 4]]), lambda *_: 1 / 0)
    assert (result.actions[0], result.values[0], result.policy.sum()) == (0, 0, 0)


def test_it_is_an_agent():
    search = TreeSearch(Simulator("2048"), 64)
    result = evaluate("2048", search, 40)
    assert result["mean_score"] > 1.3 * evaluate("2048", "greedy", 200)["mean_score"]
    assert record("2048", search, seed=result["seeds"][3]).last["score"][0] == result["scores"][3]


def test_memory_is_the_trees_and_little_more():
    search = TreeSearch(simulator := Simulator("2048", 0), 100)
    search.run((states := simulator.reset(500))[:1])
    tracemalloc.start()
    search.run(states)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.05 * 500 * 101 * (48 + 40 + 4 * 24)


def test_ctrl_c_stops_a_search():
    def interrupted(obs, masks):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        TreeSearch(simulator := Simulator("2048"), 10**5).run(simulator.reset(1), interrupted)


@pytest.mark.parametrize(
    ("network", "message"),
    [
        (lambda obs, masks: masks, "a pair of logits and values"),
        (
            lambda obs, masks: (masks[:, :3], masks[:, 0]),
            r"logits of shape \(5, 4\) and values of shape \(5,\)",
        ),
        (lambda obs, masks: (masks, masks), r"not \(5, 4\) and \(5, 4\)"),
        (lambda obs, masks: (masks * np.nan, masks[:, 0]), "NaN or infinity"),
        (lambda obs, masks: (masks, masks[:, 0] * np.nan), "NaN or infinity"),
        (lambda obs, masks: (masks - np.inf, masks[:, 0]), "NaN or infinity"),
    ],
)
def test_a_wrong_answer_is_refused(network, message):
    with pytest.raises(ValueError, match=message):
        TreeSearch(simulator := Simulator("2048", 0)).run(simulator.reset(5), network)


def test_wrong_settings_are_refused():
    simulator = Simulator("2048")
    for work, message in [
        (lambda: TreeSearch("2048"), "takes a Simulator"),
        (lambda: TreeSearch(simulator, 0), "simulations"),
        (lambda: TreeSearch(simulator, discount=2), "discount"),
        (lambda: TreeSearch(Simulator("bubble-shooter", continuous=True)), "discrete actions"),
        (lambda: TreeSearch(simulator, 10**6).run(simulator.reset(1000), constant), "GiB"),
    ]:
        with pytest.raises(ValueError, match=message):
            work()


@pytest.mark.slow
def test_the_alphazero_example_learns():
    def mean_score(minutes):
        printed = run(
            ROOT / "examples" / "alphazero.py", "2048", "--minutes", minutes, "--episodes", 30
        ).stdout
        return int(re.search(r"mean score +([\d,]+)", printed)[1].replace(",", ""))

    assert mean_score(1) > 1.5 * mean_score(1e-9)
