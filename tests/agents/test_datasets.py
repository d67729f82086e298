"""`swipegym collect`."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import minari
import numpy as np
import pytest
from desktop import eventually
from harness import ROOT, children_of, environment, has_ended, needs_proc, run, started

from swipegym import collect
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
    dataset = collect(game, agent, NAME, 3, **options)
    assert len(dataset) == 3
    assert_replays(dataset)


def test_a_released_dataset_opens_whole(root):
    shutil.copytree(ROOT / "tests" / "stored" / "datasets", root)
    dataset = minari.load_dataset("released/2048/greedy-v0")
    assert (len(dataset), dataset.total_steps) == (2, 81)
    assert_replays(dataset)


def assert_replays(dataset):
    env, count = dataset.recover_environment(), len(dataset)
    seeds = [each["seed"] for each in dataset.storage.get_episode_metadata(range(count))]
    assert (seeds, dataset.observation_space) == ([*dataset_seeds(0, count)], env.observation_space)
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
    assert "moves of 130 episodes" in swipegym(command)
    assert "minari delete" in swipegym(command, fails=True)
    assert minari.list_local_datasets()[NAME]["algorithm_name"] == "search (depth 1)"
    references = np.array([1080, 650_000])
    assert minari.get_normalized_score(minari.load_dataset(NAME), references).tolist() == [0, 1]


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


def collecting(episodes):
    return f"collect 2048 --agent random --episodes {episodes} --dataset {NAME}"


def writer_of(process, root):
    """Once it has written something."""
    eventually(lambda: any(path.stat().st_size for path in root.glob(".*/dataset/data/*.hdf5")))
    (writer,) = children_of(process.pid)
    return writer


@needs_proc
@pytest.mark.parametrize("delay", [0, *(pytest.param(n / 37, marks=SLOW) for n in range(1, 20))])
def test_ctrl_c_stops_it_and_leaves_nothing(root, tmp_path, delay):
    with started(collecting(10**6), tmp_path) as process:
        writer = writer_of(process, root)
        time.sleep(delay)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert has_ended(writer) and not [*root.iterdir()]


def test_h5py_opens_no_file_in_the_users_process(monkeypatch):
    """Its finalizers would swallow Ctrl-C."""
    monkeypatch.setattr("h5py.File", None)
    assert collect("2048", "random", NAME, 3).total_episodes == 3


@needs_proc
def test_what_a_kill_leaves_is_removed_by_the_next_collect(root, tmp_path):
    with started(collecting(10**6), tmp_path) as process:
        writer = writer_of(process, root)
        collect("2048", "random", "meanwhile-v0", 1)
        assert writer_of(process, root) == writer
    eventually(lambda: has_ended(writer))
    assert [*root.glob(".*/dataset")]
    collect("2048", "random", NAME, 1)
    assert {path.name for path in root.iterdir()} == {"meanwhile-v0", "mine"}


@needs_proc
def test_a_writer_that_dies_is_reported_in_one_line(root, tmp_path):
    with started(collecting(10**6), tmp_path) as process:
        os.kill(writer_of(process, root), signal.SIGKILL)
        assert process.wait(30) == 1
        assert "could not be written: it was ended by signal 9" in process.stderr.readlines()[-1]
    assert not [*root.iterdir()]


@pytest.mark.skipif(sys.platform == "win32", reason="it has no limit on a file's size")
def test_a_limit_on_a_files_size_gives_one_line_and_leaves_nothing(root):
    code = f"""
import resource, sys
resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))
sys.argv[1:] = {collecting(300).split()}
import swipegym.scripts.__main__
"""
    done = run("-c", code, check=False)
    assert (done.returncode, done.stderr) == (1, f"swipegym: [Errno 27] File too large: '{root / NAME}'\n")
    assert not [*root.iterdir()]


@pytest.mark.parametrize("size", ["8k", "1m"])
def test_a_full_disk_gives_one_line_and_is_left_empty(root, size):
    root.mkdir()
    script = f'mount -t tmpfs -o size={size} none "$0" || exit; "$@"; echo $?; ls -A "$0"'
    mounted = ["unshare", "-rm", "sh", "-c", script, root]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"], capture_output=True).returncode:
        pytest.skip("it cannot mount a small file system")
    command = [*mounted, sys.executable, "-m", "swipegym.scripts", *collecting(300).split()]
    done = subprocess.run(command, capture_output=True, text=True, env=environment())
    errors = [line for line in done.stderr.splitlines() if "only once" not in line]
    assert done.stdout == "1\n" and len(errors) == 1 and "No space left on device" in errors[0]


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
        collect("2048", "random", f"mine/level-v{version}", episodes, obs_type="onehot")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.3 * peaks[1]


@pytest.mark.slow
def test_the_example_clones_behaviour_and_beats_greedy(swipegym, root):
    swipegym(f"collect 2048 --agent ntuple --depth 1 --episodes 140 --dataset {NAME}")
    printed = run(Path(ROOT, "examples", "clone_behaviour.py"), NAME, MINARI_DATASETS_PATH=root).stdout
    greedy, untrained, trained = np.array(re.findall(r"(\d+) ± (\d+)", printed), int)
    assert trained[0] - trained[1] > max(greedy.sum(), untrained.sum())
