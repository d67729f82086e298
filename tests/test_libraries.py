"""Other libraries, each the real package, through the examples of docs/libraries.md."""

import re

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from harness import IDS, ROOT, every_id, run

import swipegym
from swipegym.envs.conformance.random_play import play
from swipegym.envs.registry import MATCHES

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]  # Theirs, not ours.


def scores(example):
    printed = run(ROOT / "examples" / f"{example}.py").stdout
    return [float(score) for score in re.findall(r"^(?:un)?trained: (.*)", printed, re.MULTILINE)]


@pytest.mark.parametrize(
    ("example", "gain"),
    [
        ("ppo", 3),
        ("train_with_sb3", 2),
        ("train_with_torchrl", 1.5),
        ("train_with_tianshou", 1.3),
        ("train_from_pixels", 1.25),
    ],
)
def test_an_example_learns(example, gain):
    untrained, trained = scores(example)
    assert trained > gain * untrained > 0


def test_supersuit_trains_a_model_that_beats_random():
    untrained, trained = scores("train_with_supersuit")
    assert untrained < 0.6 and trained > 0.8, "these are win rates, over 500 matches"


def test_rl_zoos_own_scripts_train_an_agent_that_beats_random(tmp_path):
    def zoo(script, *more):
        common = ("--algo", "ppo", "--env", "swipegym-flat/2048-v0", "--gym-packages", "swipegym")
        return run("-m", f"rl_zoo3.{script}", *common, *more, cwd=tmp_path, HF_HUB_OFFLINE=1).stdout

    def score_after(steps):
        zoo("train", "--conf-file", ROOT / "examples" / "rl_zoo.yml", "-n", steps, "--seed", 1)
        return float(
            re.findall(r"Mean reward: (\S+)", zoo("enjoy", "-f", "logs", "--no-render", "-n", 20_000))[0]
        )

    random = swipegym.evaluate("2048", "random")["mean_score"]
    assert 0.5 * random < score_after(1) < 1.5 * random < score_after(1_000_000) / 1.2


def test_the_benchmarks_jax_peer_has_our_network_and_learns(tmp_path):
    import jax

    from swipegym.agents.sb3.ppo import default_settings
    from swipegym.scripts.timing import jax_ppo

    agent = swipegym.load("2048", swipegym.train("2048", steps=1, out=tmp_path, episodes=2, video=False))
    settings = default_settings(agent.game)
    theirs = jax.tree.leaves(jax_ppo.new_weights(settings["layers"], jax.random.PRNGKey(0)))
    assert [each.size for each in theirs] == [each.numel() for each in agent.policy.parameters()]
    update = jax_ppo.make_update(settings)
    assert np.mean([update() for _ in range(120)][-20:]) > 5000, "random play scores 1,080"


def test_the_minari_example_reads_back_what_it_recorded(tmp_path):
    printed = run(ROOT / "examples" / "record_with_minari.py", MINARI_DATASETS_PATH=tmp_path).stdout
    assert len(re.findall(r"[1-9]\d+ points, board_full", printed)) == 5


@every_id
def test_minari_keeps_every_info(env_id, tmp_path, monkeypatch):
    import minari

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    env = minari.DataCollector(gym.make(env_id, max_episode_steps=150), record_infos=True)
    infos = [result[4] for _, result in play(env, 320)]
    episodes = [*env.create_dataset("mine/game/random-v0")]
    assert len(episodes) >= 2
    assert minari.load_dataset("mine/game/random-v0").recover_environment().spec.id == env_id
    for key in infos[0]:
        kept = np.concatenate([episode.infos[key][1:] for episode in episodes])
        given = [info[key].encode() if isinstance(info[key], str) else info[key] for info in infos]
        assert np.array_equal(kept, given), key


@pytest.mark.parametrize("env_id", [env_id for env_id in IDS if env_id.startswith("swipegym")])
@pytest.mark.parametrize("obs_type", ["cells", "onehot", "pixels"])
def test_torchrl_makes_a_game_by_its_id(env_id, obs_type):
    from torchrl.envs import GymEnv, check_env_specs

    check_env_specs(env := GymEnv(env_id, obs_type=obs_type))
    assert env.rollout(10_000)["next", "done"][-1]


@pytest.mark.parametrize(
    ("api", "env_id"), [*(("aec", env_id) for env_id in MATCHES), ("parallel", "swipegym/BubbleVersus-v0")]
)
def test_torchrl_plays_a_match_to_its_end(api, env_id):
    from torchrl.envs import PettingZooWrapper

    env = PettingZooWrapper(
        match := pettingzoo.make(api, env_id), use_mask=True, categorical_actions=True, seed=0
    )
    last = env.rollout(10_000)[-1]["next"]
    info = last[next(iter(env.group_map)), "info"]
    assert last["done"]
    assert match.unwrapped.causes[int(info["ending"][0])] not in ("", "illegal_move")
