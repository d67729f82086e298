"""What `get_state`, `set_state`, the starts of `reset` and `np_random` give away, keep and refuse."""

import copy
import io
import pickle

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from harness import every_id

import swipegym.envs.versus  # noqa: F401
from swipegym.agents import load, make_vec_env
from swipegym.envs.conformance.random_play import assert_same, play, results

GRID, BUBBLES = "swipegym/BlackToWhiteGrid-v0", "swipegym/BubbleShooter-v0"
MATCHES = [
    ("aec", "swipegym/Duel-v0"),
    ("aec", "swipegym/Adversarial2048-v0"),
    ("parallel", "swipegym/BubbleVersus-v0"),
]


def started(env_id, seed=0, **options):
    env = gym.make(env_id, **options).unwrapped
    env.reset(seed=seed)
    return env


def share_foreseen(**keywords):
    """How often a planner's trial of a move gives the very board that the real move then gives."""
    env, hits = started("swipegym/2048-v0"), []
    for _ in range(60):
        state, action = env.get_state(**keywords), env.action_masks().argmax()
        tried = env.step(action)[0]
        env.set_state(state)
        hits.append((env.step(action)[0] == tried).all())
    return np.mean(hits)


def test_a_planner_sees_the_coming_draws_only_if_it_asks_to():
    assert share_foreseen() < 0.35
    assert share_foreseen(include_rng=True) == 1


@every_id
def test_one_state_goes_to_a_whole_batch_and_each_env_draws_for_itself(env_id):
    env, envs = started(env_id), gym.make_vec(env_id, 6)

    def futures(state):
        envs.set_state(state)
        return {row.tobytes() for row in np.hstack([envs.step([move % 4] * 6)[0] for move in range(8)])}

    assert len(futures(env.get_state())) == 6, "it was never reset"
    assert len(futures(env.get_state(include_rng=True))) == 1


@pytest.mark.parametrize(("api", "env_id"), MATCHES)
def test_a_matchs_state_holds_none_of_its_streams(api, env_id):
    env, other = pettingzoo.make(api, env_id), pettingzoo.make(api, env_id)
    env.reset(seed=0), other.reset(seed=1)
    state, own = env.get_state(), other.get_state(include_rng=True)
    assert not (state["stream"] or state["boards"]["stream"].any())
    other.set_state(state)
    after = other.get_state(include_rng=True)
    assert (after["stream"], *after["boards"]["stream"]) == (own["stream"], *own["boards"]["stream"])
    assert other.get_state() == state


def saved_and_loaded(state):
    np.save(file := io.BytesIO(), state)
    return np.load(io.BytesIO(file.getvalue()))


@pytest.mark.parametrize("include_rng", [False, True])
@pytest.mark.parametrize(
    "carry",
    [copy.deepcopy, saved_and_loaded, list, np.stack, lambda states: pickle.loads(pickle.dumps(states))],
)
def test_states_survive_copying_saving_and_stacking(carry, include_rng):
    envs, others = (gym.make_vec("swipegym/Words-v0", 3) for _ in range(2))
    envs.reset(seed=0), others.reset(seed=9)
    others.set_state(carry((states := envs.get_state(include_rng))[::-1]))
    assert (others.get_state(include_rng) == states[::-1]).all()


@pytest.mark.parametrize("env_id", [GRID, "swipegym/BlackToWhite-v0", BUBBLES])
def test_a_state_keeps_its_level_in_an_env_that_starts_at_another(env_id):
    high, default = started(env_id, start_level=6), started(env_id)
    observation, _ = default.set_state(high.get_state(include_rng=True))
    agent, total = load(env_id, "greedy"), 0
    for _ in range(25):
        action = agent.predict(observation)[0]
        assert_same(result := default.step(action), high.step(action))
        observation, total = result[0], total + result[1]
        if result[2]:
            break
    assert total > 0


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        (("swipegym/2048-v0", {"stop_at": 64}), ("swipegym/2048-v0", {}), "stop_at=64.*stop_at=null"),
        (("swipegym/2048-v0", {}), ("examples/Fibonacci-v0", {}), "is of 2048 .* in 2584"),
        (("swipegym/2048-v0", {"size": 3}), ("swipegym/2048-v0", {}), "size=3.*size=4"),
        (("swipegym/Words-v0", {"words": ["cat"]}), ("swipegym/Words-v0", {}), 'words=."cat".*words=null'),
        (
            ("swipegym/Words-v0", {"words": [f"ca{letter}" for letter in "bdfgmnprt"]}),
            ("swipegym/Words-v0", {"words": [f"ca{letter}" for letter in "bdfgmnprw"]}),
            "words=#",
        ),
        ((GRID, {}), ("swipegym/BlackToWhite-v0", {}), "BlackToWhiteGrid"),
    ],
)
def test_a_state_that_would_play_otherwise_is_refused(source, target, message):
    with pytest.raises(ValueError, match=message):
        started(target[0], **target[1]).set_state(started(source[0], **source[1]).get_state())


def test_a_matchs_state_is_refused_under_other_rewards_but_keeps_its_own_cap():
    short, default, margin = (
        pettingzoo.make("aec", "swipegym/Duel-v0", **options)
        for options in ({"max_cycles": 3}, {}, {"reward": "margin"})
    )
    short.reset(seed=0)
    default.set_state(short.get_state())
    assert default.state()[-2] == 3
    with pytest.raises(ValueError, match=r'reward="win".*reward="margin"'):
        margin.set_state(short.get_state())


@pytest.mark.parametrize("obs_type", ["cells", "planes"])
def test_a_bubble_shooter_observation_starts_the_same_geometry(obs_type):
    env, other, staggers = started(BUBBLES, obs_type=obs_type), started(BUBBLES, obs_type=obs_type), []
    for _, (observation, _, terminated, *_) in play(env, 120):
        if not terminated:
            assert_same(other.reset(options={"observation": observation})[0], observation)
            assert_same(other.afterstates().boards, env.afterstates().boards)
            state = env.get_state()
            staggers.append(state["extras"][2])
            other.reset(options={"board": state["cells"].reshape(15, 11), "stagger": staggers[-1]})
            assert other.get_state()["extras"][2] == staggers[-1]
    assert 0.3 < np.mean(staggers) < 0.7


def test_a_bubble_shooter_start_that_is_ambiguous_or_impossible_is_refused():
    env, board = started(BUBBLES, obs_type="planes"), np.zeros((15, 11), int)
    board[0, 1] = board[1, 0] = 1
    planes, _ = env.reset(options={"board": board, "stagger": 0})
    for options, message in [
        ({"board": board}, "needs its 'stagger'"),
        ({"stagger": 1}, "goes with a 'board'"),
        ({"board": board, "stagger": 2}, "stagger has 2"),
        ({"board": board, "stagger": 1}, r"stagger of 1 the one at \[1, 0\]"),
        ({"observation": [*board.ravel(), 0, 1, 0, 0, 0, 8]}, "observation's extras has 0"),
        ({"observation": [*board.ravel(), 1, 1, 0, 0, 0, 0]}, "is over: out_of_shots"),
        ({"observation": 1 - planes}, "must mark one value"),
    ]:
        with pytest.raises(ValueError, match=message):
            env.reset(options=options)


def test_each_env_of_a_batch_takes_its_own_start_as_a_single_env_would():
    boards = np.zeros((3, 15, 11), int)
    boards[:, 0] = np.arange(33).reshape(3, 11) % 6 + 1
    starts = [{"board": board, "stagger": env % 2} for env, board in enumerate(boards)]
    expected = np.array([gym.make(BUBBLES).reset(seed=env, options=starts[env])[0] for env in range(3)])
    envs, options = gym.make_vec(BUBBLES, 3), {"board": boards, "stagger": [0, 1, 0]}
    assert_same(envs.reset(seed=0, options=options)[0], expected)
    dealt, mask = envs.reset(seed=5)[0], np.array([False, True, True])
    assert_same(
        envs.reset(seed=0, options=options | {"reset_mask": mask})[0], np.vstack([dealt[0], expected[1:]])
    )
    native = make_vec_env(BUBBLES, 3)
    seeds = native.seed(0)
    native.set_options(starts)
    expected = [gym.make(BUBBLES).reset(seed=seeds[env], options=starts[env])[0] for env in range(3)]
    assert_same(native.reset(), np.array(expected))


@pytest.mark.parametrize(("api", "env_id"), MATCHES)
def test_a_match_starts_from_the_observation_of_either_seat(api, env_id):
    env, other = pettingzoo.make("aec", env_id), pettingzoo.make(api, env_id)
    env.reset(seed=0)
    for _ in range(14):
        observation = env.last()[0]
        other.reset(options={"observation": observation})
        assert_same(other.state(), env.state())
        env.step(np.flatnonzero(observation["action_mask"])[-1])


def test_an_assigned_generator_decides_the_games_before_and_after_a_reset():
    def game(seed, first_seed):
        env = gym.make(GRID)
        if first_seed is not None:
            env.reset(seed=first_seed)
        env.np_random = np.random.default_rng(seed)
        return [result[0].tolist() for result in results(env, 10, env.reset()[1])]

    def batch(seed, first_seed):
        envs = gym.make_vec(GRID, 3)
        if first_seed is not None:
            envs.reset(seed=first_seed)
        envs.np_random = np.random.default_rng(seed)
        return [envs.reset()[0].tolist(), *(envs.step([1] * 3)[0].tolist() for _ in range(10))]

    for games in (game, batch):
        assert games(5, None) == games(5, 0) == games(5, 1) != games(6, 1)


def test_an_assigned_generator_decides_the_rest_of_a_game():
    env = started(GRID)
    state, futures = env.get_state(include_rng=True), []
    for seed in (1, 1, 2):
        info = env.set_state(state)[1]
        env.np_random = np.random.default_rng(seed)
        futures.append([result[0].tolist() for result in results(env, 10, info)])
    assert futures[0] == futures[1] != futures[2]
