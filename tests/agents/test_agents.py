"""The scripted agents, evaluation and weights files."""

import itertools
import json

import gymnasium as gym
import numpy as np
import pytest
from harness import every_case, every_id, run_python
from safetensors.numpy import save

from swipegym import Simulator
from swipegym.agents import load
from swipegym.agents.evaluation.episodes import play_one, play_out
from swipegym.agents.evaluation.protocol import score_agent
from swipegym.agents.evaluation.summaries import margin_95
from swipegym.agents.seeds import MAX_EPISODES, evaluation_seeds, training_seed
from swipegym.agents.training.weights import Weights, read_weights, write_weights
from swipegym.envs.batch import MAX_ENVS
from swipegym.envs.conformance.random_play import play

ID = "swipegym/2048-v0"


@every_case
@pytest.mark.parametrize("name", ["random", "greedy", "search"])
def test_agents_play_legal_moves_with_or_without_masks(env_id, options, name):
    env = gym.make(env_id, **options)
    agent = load(env_id, name, **env.unwrapped.game.options)
    obs = [(result[0], result[4]["action_mask"]) for _, result in play(env, 60) if not result[2]]
    observations, masks = map(np.array, zip(*obs, strict=True))
    for given in (masks, None):
        actions, _ = agent.predict(observations, action_masks=given)
        assert all(action in env.action_space for action in actions)
        assert agent.game.continuous or masks[np.arange(len(masks)), actions].all()
    assert agent.predict(observations[0], action_masks=masks[0])[0] in env.action_space


@every_id
def test_greedy_takes_the_best_afterstate(env_id):
    env, agent = gym.make(env_id).unwrapped, load(env_id, "greedy")
    for _, (observation, _, terminated, _, _) in play(env, 60):
        if not terminated:
            rewards = agent.planner.act_every_way(agent.roots(observation[None]))[1][0]
            assert rewards[agent.predict(observation)[0]] == rewards.max()
            assert not env.game.compiled or (rewards == env.afterstates().rewards).all()


def test_evaluation_plays_the_same_games_as_a_plain_loop():
    agent = load(ID, "greedy")
    agent.act = lambda turn: turn.masks.argmax(axis=1)
    env, scores, result = gym.make(ID), [], score_agent(agent, 20, seed=50)
    for seed in result["seeds"]:
        (_, info), over = env.reset(seed=seed), False
        while not over:
            _, _, over, _, info = env.step(info["action_mask"].argmax())
        scores.append(info["score"])
    assert result["scores"] == scores
    assert (result["mean_score"], result["max_score"]) == (np.mean(scores), max(scores))
    assert result["margin_95"] == pytest.approx(2.093024 * np.std(scores, ddof=1) / 20**0.5)
    assert result["cause_shares"] == {"no_moves": 1.0}


def test_wrong_observations_and_names_are_refused():
    with pytest.raises(ValueError, match=r"has shape \(16,\) or \(288,\) or \(18, 4, 4\), not \(4, 4\)"):
        load(ID, "random").predict(np.zeros((4, 4), int))
    with pytest.raises(ValueError, match="observation has 2048"):
        load(ID, "greedy").predict(np.full(16, 2048))
    with pytest.raises(ValueError, match="no agent 'best': give one of random, greedy"):
        load(ID, "best")


def test_weights_are_refused_with_the_cause(tmp_path):
    path = tmp_path / "weights.safetensors"
    write_weights(path, Weights(ID, {}, "ppo", {}, {"bias": np.arange(3.0)}))
    assert read_weights(path, ID).arrays["bias"].tolist() == [0, 1, 2]
    with pytest.raises(ValueError, match="trained on swipegym/2048-v0, not swipegym/2048-v1"):
        read_weights(path, "swipegym/2048-v1")
    for content, message in [
        (path.read_bytes()[:-5], "is damaged"),
        (save({"bias": np.zeros(1)}), "not a swipegym weights file"),
        (save({}, {"swipegym": json.dumps({"format_version": 9})}), "format version 9"),
    ]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=message):
            read_weights(path, ID)


def test_the_interval_covers_the_true_mean_95_times_in_100_at_five_games():
    samples = np.random.default_rng(0).normal(size=(4000, 5))
    assert np.mean([abs(sample.mean()) < margin_95(sample) for sample in samples]) == pytest.approx(
        0.95, abs=0.01
    )


def test_no_two_seeds_share_a_game_in_evaluation_or_in_training():
    games = [range(2**32 + MAX_ENVS), *(evaluation_seeds(seed, MAX_EPISODES) for seed in (0, 1, 2, 10**11))]
    for seed in (0, 1, 2, 512):
        games += [range(first := training_seed(seed, steps), first + MAX_ENVS) for steps in (0, 1, 512)]
    games.sort(key=lambda each: each.start)
    assert all(first.stop <= second.start for first, second in itertools.pairwise(games))
    assert games[-1].stop < 2**64


@pytest.mark.parametrize("name", ["ppo", "afterstate", "ntuple"])
def test_weights_load_without_pickle(name):
    code = f"""
        import sys
        from swipegym.agents import load
        load("2048", "{name}")  # Numba reads its own cache with pickle.
        sys.addaudithook(lambda event, details: event == "pickle.find_class" and print(details))
        load("2048", "{name}")
        print("loaded")
    """
    assert run_python(code) == "loaded"


@pytest.mark.parametrize("name", ["random", "greedy", "search"])
def test_a_game_goes_the_same_way_whichever_others_are_played_beside_it(name):
    agent = load("black-to-white-grid", name)
    together = play_out(agent, range(7, 12), 40).finals
    apart = [play_one(agent, seed, 40).last[0] for seed in range(7, 12)]
    assert together["score"].tolist() == [state.score for state in apart]
    assert together["cells"].tolist() == [state.cells.tolist() for state in apart]


def touching(board):
    return [
        pair for lines in (board, board.T) for line in lines.tolist() for pair in itertools.pairwise(line)
    ]


def meeting_at_a_corner(board):
    cells = itertools.combinations(np.ndindex(board.shape), 2)
    return [(board[a], board[b]) for a, b in cells if abs(a[0] - b[0]) == abs(a[1] - b[1]) == 1]


def smoothness(first, second):
    first, second = first and 2**first, second and 2**second
    return first if first == second else -abs(first - second) / 4


def alternation(first, second):
    vowels = [chr(96 + letter) in "aeiou" for letter in (first, second) if letter]
    return 0 if len(vowels) < 2 else 0.25 if vowels[0] != vowels[1] else -0.25


@pytest.mark.parametrize(
    ("name", "pairs_of", "worth_of_pair"),
    [
        ("2048", touching, smoothness),
        ("words", touching, alternation),
        ("black-to-white-grid", meeting_at_a_corner, lambda first, second: (first == second > 0) / 128),
    ],
)
def test_rule_plays_by_its_one_sentence_and_breaks_ties_toward_up(name, pairs_of, worth_of_pair):
    agent, simulator = load(name, "rule"), Simulator(name, seed=0)
    states, game = simulator.reset(1), agent.game
    for _ in range(40):
        legal, values = np.flatnonzero(simulator.masks(states)[0]), []
        for action in legal:
            after, (points,) = simulator.afterstates(states, [action])
            board = simulator.observe(after)[0, : game.cell_count].reshape(game.board_shape)
            values.append(points + sum(itertools.starmap(worth_of_pair, pairs_of(board))))
        action = agent.predict(simulator.observe(states)[0])[0]
        assert action == legal[values.index(max(values))]
        states = simulator.step(states, [action])[0]
