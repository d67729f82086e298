"""What every registered game must do, through the Gymnasium interfaces."""

import copy
import hashlib
import json
import pickle
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from harness import IDS, assert_same, every_case, every_id, play, random_actions, run_python
from references import REFERENCES

GOLDEN = json.loads(Path(__file__).with_name("golden.json").read_text())
SHARED_INFO = ("action_mask", "score", "won", "final_obs", "final_info")


def results(env, steps, **options):
    return [result for _, result in play(env, steps, **options)]


def shared(info):
    """A vector env's info has only what every step of every game has."""
    kept = {key: value for key, value in info.items() if key.lstrip("_") in SHARED_INFO}
    return {key: shared(value) if isinstance(value, dict) else value for key, value in kept.items()}


@every_case
def test_gymnasium_checker_passes_without_warnings(env_id, options):
    check_env(gym.make(env_id, **options).unwrapped)


@every_case
def test_moves_match_the_plain_reference(env_id, options):
    env = gym.make(env_id, **options).unwrapped
    reference, random = REFERENCES[env_id](env.game), np.random.default_rng(0)
    _, info = env.reset(seed=0)
    endings = 0
    while endings < 3:
        before = env.get_state()
        assert info["action_mask"].tolist() == reference.legal(before) == env.action_masks().tolist()
        action = random_actions(env.action_space, info["action_mask"], random)
        observation, reward, terminated, _, info = env.step(action)
        reference.check(before, action.item(), env.get_state(), reward)
        assert observation in env.observation_space
        assert info["score"] == before["score"] + reward
        if terminated:
            assert info["cause"] in env.game.endings
            assert not info["action_mask"].any()
            endings += 1
            _, info = env.reset()


@every_case
@pytest.mark.parametrize("mode", AutoresetMode, ids=lambda mode: mode.value)
def test_native_vector_env_matches_sync_vector_env(env_id, options, mode):
    native = gym.make_vec(env_id, 3, autoreset_mode=mode.value, **options)
    sync = gym.make_vec(env_id, 3, "sync", {"autoreset_mode": mode}, **options)
    assert type(native).__name__ == "GameVectorEnv"
    assert native.metadata["autoreset_mode"] is mode
    assert (native.observation_space, native.action_space) == (sync.observation_space, sync.action_space)

    def compare(call):
        (*ours, our_info), (*theirs, their_info) = call(native), call(sync)
        assert_same((ours, our_info), (theirs, shared(their_info)))
        return *ours, our_info

    compare(lambda envs: envs.reset(seed=7))
    random, endings = np.random.default_rng(0), np.zeros(3)
    while endings.min() < 2:
        actions = random_actions(native.single_action_space, native.action_masks(), random, illegal_share=0.2)
        _, _, terminated, truncated, _ = compare(lambda envs, actions=actions: envs.step(actions))
        endings += terminated
        if mode is AutoresetMode.DISABLED and (over := terminated | truncated).any():
            compare(lambda envs, over=over: envs.reset(options={"reset_mask": over}))


@every_id
@pytest.mark.parametrize(
    "mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP], ids=lambda mode: mode.value
)
def test_time_limit_matches_sync_vector_env(env_id, mode):
    native = gym.make_vec(env_id, 2, autoreset_mode=mode, max_episode_steps=3)
    sync = gym.make_vec(env_id, 2, "sync", {"autoreset_mode": mode}, max_episode_steps=3)
    native.reset(seed=[5, 0]), sync.reset(seed=[5, 0])
    truncations = []
    for step in range(8):
        actions = np.array([step % 4, 2])
        result = native.step(actions)
        assert_same(result[:4], sync.step(actions)[:4])
        truncations.append(result[3][0])
    assert np.flatnonzero(truncations).tolist() == ([2, 6] if mode is AutoresetMode.NEXT_STEP else [2, 5])


def fingerprint(env_id):
    """Physics is exact only on one platform, so its golden game is its first observation."""
    env = gym.make(env_id)
    digest, total = hashlib.sha256(env.reset(seed=0)[0].tobytes()), 0.0
    for observation, reward, terminated, _, info in results(env, 1000 if env.unwrapped.game.compiled else 0):
        digest.update(repr((observation.tolist(), reward, terminated, info["action_mask"].tolist())).encode())
        total += reward
    return {"total_reward": total, "sha256": digest.hexdigest()[:16]}


@every_id
def test_golden_trajectory(env_id):
    """A change here needs a new version of the id."""
    assert fingerprint(env_id) == GOLDEN[env_id]


def test_a_seed_gives_the_same_game_in_another_process_with_no_import():
    code = """
        import gymnasium as gym
        for env_id in {ids}:
            env = gym.make(("fibonacci:" if env_id.startswith("tests") else "swipegym.envs:") + env_id)
            env.reset(seed=0)
            print([env.step(step % 4)[0].tolist() for step in range(8)])
    """
    expected = []
    for env_id in IDS:
        env = gym.make(env_id)
        env.reset(seed=0)
        expected.append(str([env.step(step % 4)[0].tolist() for step in range(8)]))
    assert run_python(code.format(ids=IDS)).splitlines() == expected


@every_id
def test_seeds_differ_and_unseeded_envs_differ(env_id):
    def game(seed):
        env = gym.make(env_id)
        _, info = env.reset(seed=seed)
        return str([result[0] for result in results(env, 10, info=info)])

    assert len({game(seed) for seed in (0, 1, 2**64 - 1, None, None)}) == 5


@every_id
def test_rendering_does_not_change_the_game(env_id):
    plain = results(gym.make(env_id), 12)
    for mode in gym.make(env_id).metadata["render_modes"]:
        env = gym.make(env_id, render_mode=mode, render_size=(45, 80))
        rendered = [(result, env.render())[0] for _, result in play(env, 12)]
        assert_same(rendered, plain)
        env.close()


@every_case
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_in_mid_game_goes_on_identically(env_id, options, duplicate):
    mode = "rgb_array" if "rgb_array" in gym.make(env_id).metadata["render_modes"] else "ansi"
    env = gym.make(env_id, render_mode=mode, render_size=(45, 80), **options)
    info = results(env, 9)[-1][4]
    env.render()
    twin = duplicate(env)
    assert_same(results(twin, 200, info=info), results(env, 200, info=info))
    assert_same(twin.render(), env.render())

    envs = gym.make_vec(env_id, 2, **options)
    envs.reset(seed=0)
    twins, actions = duplicate(envs), envs.action_space.sample()
    assert_same(twins.step(actions), envs.step(actions))


@every_case
def test_a_restored_state_goes_on_identically(env_id, options):
    env, other = (gym.make(env_id, **options).unwrapped for _ in range(2))
    observation, *_, info = results(env, 9)[-1]
    state = env.get_state()
    future = results(env, 200, info=info)
    for each in (env, other):
        assert_same(each.set_state(state)[0], observation)
        assert_same(results(each, 200, info=info), future)


@every_case
def test_results_belong_to_the_caller(env_id, options):
    def arrays(result):
        return [part for part in (*result[:-1], *result[-1].values()) if isinstance(part, np.ndarray)]

    for make in (lambda: gym.make(env_id, **options), lambda: gym.make_vec(env_id, 2, **options)):
        env, untouched = make(), make()
        env.action_space.seed(0)
        ours, theirs = [env.reset(seed=0)], [untouched.reset(seed=0)]
        kept = copy.deepcopy(theirs)
        for _ in range(5):
            for array in [*arrays(ours[-1]), env.unwrapped.action_masks(), env.unwrapped.get_state()]:
                array[...] = 0
            action = env.action_space.sample()
            ours.append(env.step(action))
            theirs.append(untouched.step(action))
            kept.append(copy.deepcopy(theirs[-1]))
            assert_same(ours[-1], theirs[-1])
        assert_same(theirs, kept)


@every_id
def test_a_constant_policy_finishes(env_id):
    env = gym.make(env_id)
    for action in (0, 1, 2, 3):
        env.reset(seed=action)
        assert any(any(env.step(action)[2:4]) for _ in range(5000))


@every_id
def test_planes_are_the_cells_one_hot(env_id):
    cells, planes = gym.make(env_id), gym.make(env_id, obs_type="planes")
    game = cells.unwrapped.game
    for (seen, *_), (observation, *_) in zip(results(cells, 40), results(planes, 40), strict=True):
        expected = [seen[: game.cell_count] == value for value in range(game.cell_values)]
        for shown, count in zip(seen[game.cell_count :], game.extras.values(), strict=True):
            expected += [np.full(game.cell_count, shown == value) for value in range(count)]
        assert_same(observation, np.array(expected, np.int8).reshape(-1, *game.board_shape))


@every_id
def test_a_board_from_a_game_starts_a_game(env_id):
    env = gym.make(env_id)
    game = env.unwrapped.game
    board = env.reset(seed=3)[0][: game.cell_count].reshape(game.board_shape)
    observation, info = env.reset(seed=0, options={"board": board.tolist()})
    assert (observation[: game.cell_count] == board.ravel()).all()
    observations, _ = gym.make_vec(env_id, 2).reset(seed=0, options={"board": board})
    assert_same(observations[0], observation)
    assert info["score"] == 0


@every_id
def test_afterstates_and_events_leave_the_game_alone(env_id):
    env = gym.make(env_id).unwrapped
    results(env, 7)
    state = env.get_state()
    after = env.afterstates()
    assert after.boards.shape == (env.action_space.n, *env.game.board_shape)
    for action in np.flatnonzero(after.legal)[:4]:
        assert env.batch.events(action)
        assert env.get_state() == state
        assert env.step(action)[1] >= after.rewards[action]
        env.set_state(state)


@every_id
def test_mistakes_are_named_and_change_nothing(env_id):
    env, envs = gym.make(env_id).unwrapped, gym.make_vec(env_id, 3)
    for call in (
        lambda: env.step(0),
        env.render,
        env.action_masks,
        env.get_state,
        lambda: envs.step([0] * 3),
    ):
        with pytest.raises(ResetNeeded, match="reset"):
            call()
    env.reset(seed=0), envs.reset(seed=0)
    game, state, states = env.game, env.get_state(), envs.get_state()
    count, empty = env.action_space.n, np.zeros(game.board_shape, int)
    damaged = state.copy()
    damaged["cells"][1] = 200
    mistakes = [
        (lambda: env.step(count), f"action must be .*0 \\(.*not {count}"),
        (lambda: env.step(-1), "not -1"),
        (lambda: env.step(1.0), "not 1.0"),
        (lambda: env.step(True), "not True"),
        (lambda: env.step("up"), "not 'up'"),
        (lambda: env.step(None), "not None"),
        (lambda: env.step([0, 1]), r"not \[0, 1\]"),
        (lambda: env.step(2**70), str(2**70)),
        (lambda: env.step(np.uint64(2**63)), str(2**63)),
        (lambda: envs.step([0, 1, count]), f"in env 2 must be .* not {count}"),
        (lambda: envs.step([0, 1]), r"shape \(3,\), not int64 of shape \(2,\)"),
        (lambda: envs.step([0.5, 1, 2]), "not float64"),
        (lambda: env.reset(seed=-1), "seed must be .* at least 0, not -1"),
        (lambda: envs.reset(seed=[1, 2]), "each of 3 envs, not 2"),
        (lambda: envs.reset(seed=[1, 2, 0.5]), "not 0.5"),
        (lambda: env.reset(seed=1, options={"bored": empty}), "one of 'board', not 'bored'"),
        (lambda: env.reset(seed=1, options={"board": empty[1:]}), "board must be an integer array of shape"),
        (lambda: env.reset(seed=1, options={"board": [[1], [1, 2]]}), "rows differ in length"),
        (lambda: env.reset(seed=1, options={"board": empty + 0.5}), "not float64"),
        (lambda: env.reset(seed=1, options={"board": empty - 1}), r"has -1 at \[0, 0\]"),
        (lambda: envs.reset(seed=1, options={"board": empty + 256}), f"256 .* 0 to {game.cell_values - 1}"),
        (lambda: envs.reset(options={"reset_mask": [1, 0]}), "reset_mask must be a bool array"),
        (lambda: env.set_state(damaged), "cells has 200"),
        (lambda: env.set_state(states), "must come from get_state"),
        (lambda: env.set_state({}), "must come from get_state"),
        (lambda: gym.make(env_id, colour=1), "no option 'colour'; it has .*obs_type"),
        (lambda: gym.make(env_id, obs_type="pixels"), "'cells', 'planes'.* not 'pixels'"),
        (lambda: gym.make(env_id, illegal_move="end"), "'ignore', 'terminate', not 'end'"),
        (lambda: gym.make(env_id, illegal_reward=float("nan")), "finite number, not nan"),
        (lambda: gym.make(env_id, render_size=(10**5, 9)), "16 to 4,096, not 100000"),
        (lambda: gym.make_vec(env_id, 0), "num_envs must be .* not 0"),
        (lambda: gym.make_vec(env_id, 10**12), "16,777,216, not 1000000000000"),
        (lambda: gym.make_vec(env_id, 2, autoreset_mode="next"), "'NextStep', .* not 'next'"),
        (lambda: gym.make_vec(env_id, 2, render_mode="3d"), "'ansi', not '3d'"),
        (lambda: gym.make_vec(env_id, 2, max_episode_steps=0), "at least 1, not 0"),
    ]
    for call, message in mistakes:
        with pytest.raises(ValueError, match=message):
            call()
        assert env.get_state() == state
        assert (envs.get_state() == states).all()


@every_id
def test_a_finished_game_must_be_reset(env_id):
    envs = gym.make_vec(env_id, 2, autoreset_mode="Disabled", max_episode_steps=1)
    envs.reset(seed=0)
    envs.step([0, 0])
    envs.reset(options={"reset_mask": np.array([True, False])})
    states = envs.get_state()
    with pytest.raises(ResetNeeded, match="in env 1 is over"):
        envs.step([0, 0])
    assert (envs.get_state() == states).all()
