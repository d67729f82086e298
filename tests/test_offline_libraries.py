"""A dataset from `swipegym collect`, in d3rlpy and in TorchRL, through the examples of docs/datasets.md."""

import re
import subprocess
import sys

import minari
import numpy as np
import pytest
from harness import ROOT, environment, run

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]  # Theirs, not ours.
DATASET, D3RLPY_VENV = "mine/2048/greedy-v0", ROOT / ".venv-d3rlpy"

# Saves every transition that a learner can sample, by the example's loader and by d3rlpy's own.
D3RLPY_TRANSITIONS = """
import sys, d3rlpy, gymnasium, minari, numpy as np, offline_with_d3rlpy

def env_without_swipegym(dataset):
    env = gymnasium.Env()
    env.observation_space, env.spec = dataset.observation_space, dataset.env_spec
    return env

minari.MinariDataset.recover_environment = env_without_swipegym
ours, theirs = offline_with_d3rlpy.load(sys.argv[1]), d3rlpy.datasets.get_minari(sys.argv[1])[0]
for name, buffer in (("ours", ours), ("theirs", theirs)):
    rows = [buffer.transition_picker(*buffer.buffer[row]) for row in range(buffer.transition_count)]
    fields = ("observation", "action", "reward", "next_observation", "terminal")
    np.savez(name, **{field: np.squeeze([getattr(row, field) for row in rows]) for field in fields})
"""


@pytest.fixture
def expected(swipegym, tmp_path, monkeypatch):
    """Collects the dataset, and gives its columns, with a row for each move."""
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))
    options = "-o obs_type=onehot -o max_episode_steps=180"
    swipegym(f"collect 2048 --agent greedy --episodes 20 --dataset {DATASET} {options}")
    episodes = [
        {
            "observation": episode.observations[:-1],
            "mask": episode.infos["action_mask"][:-1],
            "action": episode.actions,
            "reward": episode.rewards,
            "next_observation": episode.observations[1:],
            "next_mask": episode.infos["action_mask"][1:],
            "terminal": episode.terminations,
            "truncated": episode.truncations,
        }
        for episode in minari.load_dataset(DATASET)
    ]
    columns = {name: np.concatenate([each[name] for each in episodes]) for name in episodes[0]}
    assert columns["terminal"].any() and columns["truncated"].any(), "both kinds of ending must be tried"
    return columns


def wrong_columns(found, expected):
    return [name for name in found if not np.array_equal(found[name], expected[name])]


def assert_it_learns(printed):
    untrained, trained = map(float, re.findall(r"^(?:un)?trained: (.*)", printed, re.MULTILINE))
    assert untrained < 0.45 and trained > 0.7


def output(*command):
    done = subprocess.run([*map(str, command)], env=environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def d3rlpy_python():
    """d3rlpy pins Gymnasium 1.0.0, so it has an environment of its own, without swipegym."""
    python, pins = D3RLPY_VENV / "bin" / "python", D3RLPY_VENV / "constraints.txt"
    output(sys.executable, "-m", "venv", D3RLPY_VENV)
    pins.write_text(re.sub(r"(?m)^gymnasium==.*", "", (ROOT / "constraints.txt").read_text()))
    output(python, "-m", "pip", "install", "--constraint", pins, "d3rlpy", "minari[hdf5]", "pillow")
    return python


def test_d3rlpy_gets_every_transition_and_learns(d3rlpy_python, expected):
    output(d3rlpy_python, "-c", D3RLPY_TRANSITIONS, DATASET)
    expected["next_observation"][expected["terminal"]] = 0  # As d3rlpy has it.
    with np.load("ours.npz") as ours, np.load("theirs.npz") as theirs:
        assert (len(ours), wrong_columns(ours, expected)) == (5, [])
        assert "observation" in wrong_columns(theirs, expected), "d3rlpy's own loader may now do"
    assert_it_learns(output(d3rlpy_python, ROOT / "examples" / "offline_with_d3rlpy.py", DATASET))


def test_torchrl_gets_every_transition_and_learns(expected, tmp_path):
    from offline_with_torchrl import load
    from torchrl.data.datasets import MinariExperienceReplay

    keys = {
        "observation": "observation",
        "mask": "action_mask",
        "action": "action",
        "reward": ("next", "reward"),
        "next_observation": ("next", "observation"),
        "next_mask": ("next", "action_mask"),
        "terminal": ("next", "terminated"),
        "truncated": ("next", "truncated"),
        "done": ("next", "done"),
    }
    expected["done"], ours = expected["terminal"] | expected["truncated"], load(DATASET)[:]
    assert wrong_columns({name: ours[key].squeeze() for name, key in keys.items()}, expected) == []
    theirs = MinariExperienceReplay(DATASET, 1, root=tmp_path, download=False, load_from_local_minari=True)[:]
    assert wrong_columns({"observation": theirs["observation"]}, expected), "TorchRL's own loader may now do"
    assert_it_learns(run(ROOT / "examples" / "offline_with_torchrl.py", DATASET).stdout)
