"""`train --init` starts a new run from trained weights."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT
from safetensors.numpy import load_file

import swipegym as api
from swipegym.agents.loading import SHIPPED
from swipegym.agents.training.runs import Run

STORED = ROOT / "tests" / "stored" / "runs"
QUICK = "--out run --episodes 2 --no-video"
FROZEN = "--set learning_rate=0 --set n_envs=2 --set batch_size=8 --steps 32"


def assert_same_weights(path, expected):
    found, expected = load_file(path), load_file(expected)
    assert found.keys() == expected.keys() and any(array.any() for array in found.values())
    for name in found:
        np.testing.assert_array_equal(found[name], expected[name])


def test_a_network_from_the_grid_goes_on_to_physics(swipegym):
    shutil.copy(SHIPPED / "black-to-white-grid.ppo.safetensors", "grid.safetensors")
    swipegym(f"train black-to-white --init grid.safetensors {FROZEN} {QUICK} -o last_level=1")
    assert_same_weights("run/weights.safetensors", "grid.safetensors")
    result = json.loads(Path("run/evaluation.json").read_text())
    assert result["game"] == "swipegym/BlackToWhite-v1"
    assert (result["training"]["steps"], result["training"]["settings"]["init"]) == (32, "grid.safetensors")


@pytest.mark.parametrize(
    "name", ["afterstate-2", "dqn-1", "ppo-2", "ppo-pixels-2", "ppo-aim-1", "self-play-2"]
)
def test_a_run_takes_the_agent_network_and_observations_of_any_stored_run(swipegym, name):
    parent = Run.open(STORED / name).config
    swipegym(f"train {parent.env_id} {FROZEN} {QUICK}", "--init", STORED / name)
    assert_same_weights("run/weights.safetensors", STORED / name / "weights.safetensors")
    config = Run.open(Path("run")).config
    assert (config.agent, config.observation) == (parent.agent, parent.observation)
    assert config.settings["reward_scale"] == parent.settings["reward_scale"]


def test_ntuple_goes_on_from_what_it_has_learnt(swipegym):
    small = {"settings": {"tuples": [[0, 1, 2, 3], [4, 5, 6, 7]]}, "episodes": 2, "video": False}
    api.train("2048", "ntuple", steps=500_000, out="first", **small)
    api.train("2048", steps=1, out="more", init="first", episodes=2, video=False)
    api.train("2048", "ntuple", steps=1, out="fresh", **small)
    scores = [api.evaluate("2048", run, 100, depth=1)["mean_score"] for run in ("more", "fresh")]
    assert scores[0] > 2 * scores[1]


def test_a_run_needs_its_parent_no_more_once_it_is_created(swipegym):
    shutil.copytree(STORED / "ppo-2", "parent")
    env_id = Run.open(Path("parent")).config.env_id
    swipegym(f"train {env_id} --init parent {FROZEN} {QUICK}")
    shutil.rmtree("parent")
    for saved in ("checkpoint.zip", "weights.safetensors", "progress.csv"):  # As if killed at its start.
        Path("run", saved).unlink()
    swipegym(f"train {env_id} --resume {QUICK}")
    assert_same_weights("run/weights.safetensors", STORED / "ppo-2" / "weights.safetensors")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("2048 --init nothing", "no agent 'nothing'"),
        ("2048 --init greedy", "no agent 'greedy'"),
        ("2048 --init ppo --agent dqn", "has agent='ppo'"),
        ("2048 --init ppo --set layers=[8]", "do not fit a run with layers=[8]"),
        ("2048 --init ppo -o size=5", "does not fit"),
        ("2048 --init ppo -o obs_type=pixels", "cannot be given"),
        ("duel --init ppo", "a match has another network"),
        ("2048 --init ppo --resume", "resume needs out"),
    ],
)
def test_weights_that_do_not_fit_are_refused_before_any_folder_is_made(swipegym, arguments, message):
    assert message in swipegym(f"train {arguments} {QUICK}", fails=True) and not Path("run").exists()
