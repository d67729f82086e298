"""`swipegym collect`."""

import re
import tracemalloc
from pathlib import Path

import minari
import numpy as np
import pytest
from harness import ROOT, run

from swipegym.agents.datasets import collect
from swipegym.agents.seeds import MAX_EPISODES, dataset_seeds, evaluation_seeds, training_seed

NAME, SLOW = "mine/game/first-v0", pytest.mark.slow


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))
    return tmp_path / "datasets"


def stubborn(observations):
    return ["hmm" if "score: 0" in each and "named no" not in each else "left" for each in observations]


@pytest.mark.parametrize(
    ("game", "agent", "options"),
    [
        ("2048", "random", {}),
        ("2048", "greedy", {"obs_type": "pixels", "themes": range(5), "size": 3}),
        ("2048", stubborn, {"obs_type": "text"}),
        pytest.param("words", "greedy", {"obs_type": "planes", "max_episode_steps": 30}, marks=SLOW),
        pytest.param("bubble-shooter", "random", {"continuous": True, "max_episode_steps": 20}, marks=SLOW),
        ("black-to-white", "random", {"obs_type": "bodies"}),
    ],
)
def test_each_episode_is_what_the_recovered_env_gives(game, agent, options):
    dataset = collect(game, agent, NAME, 3, 0, options)
    env, seeds = (
        dataset.recover_environment(),
        [each["seed"] for each in dataset.storage.get_episode_metadata(range(3))],
    )
    assert (seeds, dataset.observation_space) == ([*dataset_seeds(0, 3)], env.observation_space)
    for episode, seed in zip(dataset, seeds, strict=True):
        first, info = env.reset(seed=int(seed))
        observations, *columns, infos = zip(*(env.step(action) for action in episode.actions), strict=True)
        assert np.array_equal(episode.observations, [first, *observations])
        assert np.array_equal([episode.rewards, episode.terminations, episode.truncations], columns)
        assert episode.terminations[-1] or episode.truncations[-1]
        for key in ("action_mask", "score"):
            assert np.array_equal(episode.infos[key], [each[key] for each in (info, *infos)])
    assert 0 < dataset.storage.metadata["ref_min_score"] < dataset.storage.metadata["ref_max_score"]


def test_the_command_writes_a_dataset_that_minari_lists_and_never_replaces_it(swipegym):
    command = f"collect 2048 --agent search --depth 1 --episodes 130 --dataset {NAME}"
    assert "moves of 130 games" in swipegym(command)
    assert "minari delete" in swipegym(command, fails=True)
    assert minari.list_local_datasets()[NAME]["algorithm_name"] == "search (depth 1)"
    assert minari.get_normalized_score(minari.load_dataset(NAME), np.array([1100, 26000])).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("2048 --agent random --dataset mine/first", "named as in mine/2048/expert-v0"),
        ("2048 --agent random --dataset ../first-v0", "named as in"),
        (f"duel --agent random --dataset {NAME}", "of one player"),
        (f"2048 --agent random --dataset {NAME} --episodes 0", "episodes must be"),
        (f"2048 --agent json:dumps --dataset {NAME}", None),
    ],
)
def test_a_failure_leaves_nothing(swipegym, root, arguments, message):
    if message:
        assert message in swipegym(f"collect {arguments}", fails=True)
    else:
        with pytest.raises(TypeError):
            swipegym(f"collect {arguments}")
    assert not [*root.glob("*")]


def test_a_datasets_games_are_in_no_evaluation_or_training():
    first, last = dataset_seeds(0, 1), dataset_seeds(10**11, MAX_EPISODES)
    assert (
        evaluation_seeds(10**11, MAX_EPISODES).stop < first.start < last.stop < 2**63 <= training_seed(0, 0)
    )


@pytest.mark.slow
def test_memory_is_level():
    peaks = []
    for version, episodes in enumerate((2, 256, 2560)):
        tracemalloc.start()
        collect("2048", "random", f"mine/level-v{version}", episodes, 0, {"obs_type": "onehot"})
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.3 * peaks[1]


@pytest.mark.slow
def test_the_example_clones_behaviour_and_beats_greedy(swipegym, root):
    swipegym(f"collect 2048 --agent ntuple --depth 1 --episodes 140 --dataset {NAME}")
    printed = run(Path(ROOT, "examples", "clone_behaviour.py"), NAME, MINARI_DATASETS_PATH=root).stdout
    greedy, untrained, trained = np.array(re.findall(r"(\d+) ± (\d+)", printed), int)
    assert trained[0] - trained[1] > max(greedy.sum(), untrained.sum())
