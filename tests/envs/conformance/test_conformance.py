"""What every registered game must do, through the Gymnasium interfaces."""

import hashlib
import json
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from harness import IDS, ROOT, VARIANTS, every_case, every_id, over_games, run_python
from references import REFERENCES

from swipegym.envs.batch import Batch
from swipegym.envs.conformance import CHECKS
from swipegym.envs.conformance.random_play import assert_same, random_actions, results
from swipegym.envs.registry import make_game
from swipegym.envs.replays.file import read_replay

IN_BOUNDS, *OTHER_CHECKS = CHECKS
GOLDEN = json.loads(Path(__file__).with_name("golden.json").read_text())


@every_case
@pytest.mark.parametrize("check", OTHER_CHECKS, ids=lambda check: check.__name__)
def test_the_packages_own_checks_pass(env_id, options, check):
    check(env_id, options)


@every_id
def test_the_rules_stay_in_bounds(env_id):
    IN_BOUNDS(env_id, {})


@pytest.mark.slow
@over_games(VARIANTS)
def test_the_rules_stay_in_bounds_with_other_options(env_id, options):
    """Each is compiled once more."""
    IN_BOUNDS(env_id, options)


@every_case
def test_moves_match_the_plain_reference(env_id, options):
    env = gym.make(env_id, **options).unwrapped
    reference, rng = REFERENCES[env_id](env.game), np.random.default_rng(0)
    _, info = env.reset(seed=0)
    endings = 0
    while endings < 3:
        before = env.get_state(include_rng=True)
        assert info["action_mask"].tolist() == reference.legal(before) == env.action_masks().tolist()
        action = random_actions(env.action_space, info["action_mask"], rng)
        observation, reward, terminated, _, info = env.step(action)
        reference.check(before, action.item(), env.get_state(), reward)
        assert observation in env.observation_space
        assert info["score"] == before["score"] + reward
        if terminated:
            assert info["cause"] in env.game.endings
            assert not info["action_mask"].any()
            endings += 1
            _, info = env.reset()


@every_id
@pytest.mark.parametrize(
    "mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP], ids=lambda mode: mode.value
)
def test_time_limit_matches_sync_vector_env(env_id, mode):
    native = gym.make_vec(env_id, 2, autoreset_mode=mode, max_episode_steps=3)
    sync = gym.make_vec(env_id, 2, "sync", {"autoreset_mode": mode}, max_episode_steps=3)
    assert type(native).__name__ == "GameVectorEnv"
    native.reset(seed=[5, 0]), sync.reset(seed=[5, 0])
    truncations = []
    for step in range(8):
        actions = np.array([step % 4, 2])
        result = native.step(actions)
        assert_same(result[:4], sync.step(actions)[:4])
        truncations.append(result[3][0])
    assert np.flatnonzero(truncations).tolist() == ([2, 6] if mode is AutoresetMode.NEXT_STEP else [2, 5])


def fingerprint(env_id):
    env = gym.make(env_id)
    digest, total = hashlib.sha256(env.reset(seed=0)[0].tobytes()), 0.0
    for observation, reward, terminated, _, info in results(env, 1000):
        digest.update(repr((observation.tolist(), reward, terminated, info["action_mask"].tolist())).encode())
        total += reward
    return {"total_reward": total, "sha256": digest.hexdigest()[:16]}


@pytest.mark.parametrize("name", ["black-to-white-1", "black-to-white-v1-1"])
def test_golden_physics(name):
    """Physics is exact only on one platform, so each move is played from where a release left the last."""
    _, replay = read_replay(ROOT / "tests" / "stored" / f"{name}.replay")
    batch, alike = Batch(replay.game), []
    for before, action, after in zip(
        [replay.start, *replay.rests], replay.actions, replay.rests, strict=False
    ):
        batch.restore(before)
        batch.step([action])
        same = all((batch.states[field] == after[field]).all() for field in ("cells", "score", "stream"))
        alike.append(same and np.abs(batch.states["poses"] - after["poses"]).max() < 0.005)
    assert np.mean(alike) >= 0.9


@pytest.mark.parametrize("env_id", [env_id for env_id in IDS if make_game(env_id).compiled])
def test_golden_trajectory(env_id):
    """A change here needs a new version of the id."""
    assert fingerprint(env_id) == GOLDEN[env_id]


def test_a_seed_gives_the_same_game_in_another_process_with_no_import():
    code = """
        import gymnasium as gym
        for env_id in {ids}:
            env = gym.make(("fibonacci:" if env_id.startswith("examples") else "swipegym.envs:") + env_id)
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
    game, state, states = env.game, env.get_state(include_rng=True), envs.get_state(include_rng=True)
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
        (lambda: env.reset(seed=1, options={"bored": empty}), "one of 'board', 'observation'.* not 'bored'"),
        (lambda: env.reset(seed=1, options={"board": empty[1:]}), "board must be an integer array of shape"),
        (lambda: env.reset(seed=1, options={"board": [[1], [1, 2]]}), "rows differ in length"),
        (lambda: env.reset(seed=1, options={"board": empty + 0.5}), "not float64"),
        (lambda: env.reset(seed=1, options={"board": empty - 1}), r"has -1 at \[0(, 0)+\]"),
        (lambda: envs.reset(seed=1, options={"board": empty + 256}), f"256 .* 0 to {game.cell_values - 1}"),
        (lambda: envs.reset(options={"reset_mask": [1, 0]}), "reset_mask must be a bool array"),
        (lambda: env.set_state(damaged), "cells has 200"),
        (lambda: env.set_state(states), "one state, or one for each of 1 env.*not 3"),
        (lambda: env.reset(seed=1, options={"observation": empty}), "observation must be an integer array"),
        (lambda: env.reset(seed=1, options={"observation": game.value_counts}), "observation has"),
        (
            lambda: env.reset(options={"observation": game.value_counts - 1, "board": empty}),
            "cannot also have 'board'",
        ),
        (lambda: envs.reset(seed=1, options={"board": [empty] * 2}), r"or \(3, "),
        (lambda: setattr(env, "np_random", 7), "must be a numpy Generator, not 7"),
        (lambda: env.set_state({}), "must come from get_state"),
        (lambda: gym.make(env_id, colour=1), "no option 'colour'; it has .*obs_type"),
        (lambda: gym.make(env_id, obs_type="picture"), "'cells', 'onehot'.* not 'picture'"),
        (lambda: gym.make(env_id, illegal_move="end"), "'ignore', 'terminate', 'random', not 'end'"),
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
        assert env.get_state(include_rng=True) == state
        assert (envs.get_state(include_rng=True) == states).all()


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
