"""`action_values` agrees with the moves that each agent plays."""

import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3 import DQN, PPO

from swipegym import Simulator, collect, compare, evaluate, load, make_vec_env
from swipegym.envs.state.actions import random_legal_actions


def positions(name, **options):
    simulator, rng = Simulator(name, 0, **options), np.random.default_rng(0)
    states = simulator.reset(30)
    for _ in range(7):
        states = simulator.step(states, random_legal_actions(simulator.masks(states), rng)).states
    states = states[~simulator.done(states)]
    return simulator.observe(states), simulator.masks(states)


def check(agent, obs, masks):
    agent.seed(0)
    values = agent.action_values(obs)
    agent.seed(0)
    assert np.array_equal(np.isfinite(values), masks) and (values[~masks] == -np.inf).all()
    assert values[np.arange(len(obs)), agent.predict(obs)[0]] == pytest.approx(values.max(1), rel=1e-5)
    assert agent.action_values(obs[0]).shape == masks.shape[1:]
    if agent.values_are == "probabilities":
        assert values.clip(0).sum(1) == pytest.approx(np.ones(len(obs)))
    return values


@pytest.mark.parametrize(
    ("name", "agent", "meaning"),
    [
        *(("2048", agent, "points") for agent in ("greedy", "search", "ntuple", "afterstate")),
        ("2048", "ppo", "probabilities"),
        ("words", "search", "points"),
        ("bubble-shooter", "ppo", "probabilities"),
        ("duel", "search", "points"),
        ("duel", "ntuple", "points"),
    ],
)
def test_an_agent_plays_its_highest_value(name, agent, meaning):
    values = check(loaded := load(name, agent), *positions(name))
    assert loaded.values_are == meaning and values.max(1).std() > 0


def test_points_are_the_games_own():
    board = [1, 1, 3, 3] + [0] * 12
    assert load("2048", "greedy").action_values(board).tolist() == [-np.inf, 20, 0, 20]
    assert 2000 < load("2048", "afterstate").action_values(board).max() < 40_000


def test_ntuple_values_even_the_moves_that_its_search_prunes():
    agent, (obs, masks) = load("2048", "ntuple"), positions("2048")
    obs[:, :4] = [11, 10, 9, 8]
    masks, pruned = agent.action_masks(obs), agent._values(agent.roots(obs), agent.depth)
    assert np.isfinite(pruned).sum() < masks.sum()
    check(agent, obs, masks)


@pytest.mark.parametrize(("algorithm", "meaning"), [(DQN, "scaled points"), (PPO, "probabilities")])
def test_a_stock_model_has_values(algorithm, meaning):
    model = algorithm(
        "MlpPolicy", make_vec_env("2048", 2), seed=0, **{"buffer_size": 9} if algorithm is DQN else {}
    )
    check(agent := load("2048", model), *positions("2048"))
    assert agent.values_are == meaning


def test_an_agent_with_no_values_says_so():
    with pytest.raises(ValueError, match="does not rank"):
        load("2048", "random").action_values([1] + [0] * 15)
    with pytest.raises(ValueError, match="continuous"):
        load("bubble-shooter", "greedy", continuous=True).action_values(positions("bubble-shooter")[0])


def test_a_judge_agrees_with_itself_and_the_solver_judges_as_it_counts_regret():
    own = evaluate("2048", "ntuple", 1, judge="ntuple", max_episode_steps=300)
    assert (own["judge_agreement"], own["judge_mean_gap"], own["judge_values_are"]) == (1, 0, "points")
    result = evaluate("2048", "greedy", 200, judge="optimal", shape=(2, 3))
    assert 0.3 < result["judge_agreement"] == result["optimal_move_share"] < 0.9
    assert result["judge_mean_gap"] == pytest.approx(result["mean_regret"]) and "with optimal" in str(result)


def test_a_judge_sees_the_extras_behind_wrappers_too():
    plain, wrapped = (
        evaluate("black-to-white-grid", "random", 3, judge="greedy", wrappers=each)
        for each in (None, [gym.Wrapper])
    )
    assert 0 < plain["judge_agreement"] == wrapped["judge_agreement"] < 1


@pytest.mark.parametrize("more", [{}, {"batch_size": 2}, {"wrappers": [gym.Wrapper]}])
def test_episodes_begin_from_the_starts_in_turn(more):
    starts = [[tile, tile] + [0] * 14 for tile in (3, 5, 7)]
    result = evaluate("2048", "greedy", 5, starts=starts, max_episode_steps=1, **more)
    assert result["scores"] == [16, 64, 256, 16, 64] and "3 given positions" in str(result)


def test_results_from_other_starts_are_not_compared():
    results = [evaluate("2048", "random", 9, starts=each) for each in (None, [[1] * 16], [[2] * 16])]
    comparison = compare(results)
    assert len(comparison["games"]) == 3 and not comparison["across_games"]


def test_a_judge_or_starts_that_cannot_work_are_refused():
    for game, more, message in [
        ("2048", {"judge": "random"}, "random cannot judge"),
        ("duel", {"judge": "search"}, "one-player"),
        ("2048", {"starts": [1] * 16}, "starts"),
        ("2048", {"starts": [[1] * 16, [0] * 16]}, "in row 1"),
    ]:
        with pytest.raises(ValueError, match=message):
            evaluate(game, "greedy", 1, **more)


def test_a_dataset_has_the_values_that_its_moves_were_chosen_by(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    dataset = collect("2048", "search", "mine/values-v0", 2, depth=2, action_values=True)
    assert dataset.storage.metadata["action_values_are"] == "points"
    for episode in dataset:
        values = episode.infos["action_values"]
        assert np.array_equal(values[np.arange(len(episode)), episode.actions], values[:-1].max(1))
        assert np.array_equal(values > -np.inf, episode.infos["action_mask"])
