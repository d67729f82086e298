"""`train --seeds` makes the runs that separate commands would, side by side, and resumes them."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from desktop import eventually
from harness import children_of, has_ended, needs_proc, registered, started
from safetensors.numpy import load_file

import swipegym as api
from swipegym.agents.training.runs import Run, runs_in
from swipegym.envs.twenty48 import Twenty48
from swipegym.scripts.training import side_by_side

QUICK = "--set n_envs=8 --set n_steps=16 --set batch_size=64 --episodes 2 --no-video"
NTUPLE = "--agent ntuple --set tuples=[[0,1]] --episodes 2 --no-video"
RESUME = "--out runs --resume --episodes 2 --no-video"
TWO_CORES = "from swipegym.scripts.training import side_by_side; side_by_side.usable_cores = lambda: 2"


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(side_by_side, "usable_cores", lambda: 2)


def steps_by_seed():
    runs = map(Run.open, runs_in(Path("runs")))
    return {run.config.seed: run.history[-1].steps if run.history else 0 for run in runs}


def same_weights(first, second):
    first, second = (load_file(f"{run}/weights.safetensors") for run in (first, second))
    return all(np.array_equal(first[name], second[name]) for name in first)


def test_each_seed_gets_the_run_that_it_would_get_alone(swipegym, two_cores):
    printed = swipegym(f"train 2048 --seeds 3,10 --steps 512 --out runs {QUICK}")
    swipegym(f"train 2048 --seed 10 --steps 512 --out alone {QUICK}")
    assert steps_by_seed() == {3: 512, 10: 512} and printed.count("mean score") == 2
    assert same_weights("runs/seed-10", "alone") and not same_weights("runs/seed-3", "alone")
    (row,) = api.compare(Path("runs"))["games"]["2048"]["agents"].values()
    assert len(row["run_means"]) == 2
    assert "name one, such as runs" in swipegym("evaluate 2048 --agent runs", fails=True)


def test_resuming_can_add_steps_and_seeds_and_never_mixes_budgets(swipegym):
    swipegym(f"train 2048 --seeds 0..1 --steps 1000 --out runs {NTUPLE}")
    assert "is not empty" in swipegym(f"train 2048 --seeds 5..6 --out runs {NTUPLE}", fails=True)
    swipegym(f"train 2048 --seeds 1..2 --steps 2000 {RESUME}")
    assert steps_by_seed() == {0: 1000, 1: 2000, 2: 2000}
    assert "different budgets" in swipegym(f"train 2048 {RESUME}", fails=True)
    swipegym(f"train 2048 --steps 2000 {RESUME}")
    assert steps_by_seed() == {0: 2000, 1: 2000, 2: 2000}


@needs_proc
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_stopped_runs_are_saved_and_the_rest_wait_for_the_resume(swipegym, tmp_path, stop):
    with started(f"train 2048 --seeds 0..2 --minutes 60 --out runs {NTUPLE}", tmp_path, TWO_CORES) as process:
        begun = {process.stderr.readline()[:6] for _ in range(2)}
        trainers = children_of(process.pid)
        try:
            assert begun == {"seed 0", "seed 1"}
            process.send_signal(signal.Signals[stop])
            eventually(lambda: all(map(has_ended, trainers)), seconds=60)
            assert stop == "SIGKILL" or "--out runs --resume" in process.stderr.read()
        finally:
            for trainer in trainers:
                with suppress(ProcessLookupError):
                    os.kill(trainer, signal.SIGKILL)
    assert [(run / "weights.safetensors").exists() for run in runs_in(Path("runs"))] == [True, True, False]
    swipegym(f"train 2048 --steps {(steps := max(steps_by_seed().values()) + 1000)} {RESUME}")
    assert steps_by_seed() == dict.fromkeys(range(3), steps)


def test_an_error_in_one_run_is_shown_in_a_line(swipegym, two_cores):
    swipegym(f"train 2048 --seeds 0..1 --steps 1000 --out runs {NTUPLE}")
    Path("runs/seed-1/checkpoint.safetensors").write_text("half")
    assert "checkpoint.safetensors is damaged" in swipegym(f"train 2048 --steps 2000 {RESUME}", fails=True)


def test_users_games_train_whether_or_not_another_process_can_import_them(swipegym, two_cores):
    class Local(Twenty48):
        pass

    settings = {"tuples": [[0, 1]], "threads": 1}
    for name, rules in {"local": Local, "path": "swipegym.envs.twenty48:Twenty48"}.items():
        with registered(rules) as env_id:
            terms = {"steps": 1000, "settings": settings, "episodes": 2, "video": False}
            folder = api.train(env_id, "ntuple", seeds=range(2), out=name, **terms)
        assert [(run / "evaluation.json").exists() for run in runs_in(folder)] == [True, True]
    assert same_weights("local/seed-1", "path/seed-1")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--seeds 5", "a range such as 0..4"),
        ("--seeds 4..0", "a range such as 0..4"),
        ("--seeds 1,1", "must all differ"),
        ("--seeds 0..99999999999", "1 to 1,000 seeds"),
        ("--seeds 0..1 --seed 0", "either seed or seeds"),
    ],
)
def test_bad_seeds_are_refused_before_any_folder_is_made(swipegym, arguments, message):
    assert message in swipegym(f"train 2048 {arguments}", fails=True) and not Path("runs").exists()
