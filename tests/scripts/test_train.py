"""`swipegym train` loses no work, and resuming runs no code from the run's folder."""

import base64
import errno
import io
import json
import math
import os
import pickle
import shutil
import signal
import zipfile
from pathlib import Path

import pytest
import torch
from desktop import eventually
from harness import ROOT, needs_posix, started
from sb3_contrib import MaskablePPO

from swipegym.agents.games.twenty48.ntuple.learning import Learner
from swipegym.agents.training.runs import Run
from swipegym.agents.training.trainers import settings_for
from swipegym.envs.batch import Batch
from swipegym.envs.registry import make_game
from swipegym.scripts.videos import Video

GRID = "black-to-white-grid"
QUICK = "--set n_envs=8 --set n_steps=16 --set batch_size=64 --episodes 2 --no-video"
SMALL_NTUPLE = "--agent ntuple --set tuples=[[0,1]] --episodes 2 --no-video"
RESUME = "--out run --resume --episodes 2 --no-video"


def stored(name):
    return Path(shutil.copytree(ROOT / "tests" / "stored" / "runs" / name, "run"))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".lock"}


@needs_posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_stopped_run_resumes_and_no_second_process_joins_it(swipegym, tmp_path, name):
    stop = signal.Signals[name]
    with started(f"train 2048 --out run {QUICK}", tmp_path) as process:
        assert "0 steps" in process.stderr.readline()
        assert "another process is training in run" in swipegym(f"train 2048 {RESUME}", fails=True)
        if stop == signal.SIGHUP:  # The terminal goes, and both it and the shell send the signal.
            process.stderr.close()
            process.send_signal(stop)
        process.send_signal(stop)
        assert process.stderr.closed or "--resume" in process.stderr.read()
        process.wait(60)
    steps = MaskablePPO.load("run/checkpoint.zip").num_timesteps
    swipegym(f"train 2048 {RESUME} --steps {steps + 256}")
    assert MaskablePPO.load("run/checkpoint.zip").num_timesteps == steps + 256


def test_ntuple_saves_within_seconds_and_survives_being_killed_outright(swipegym, tmp_path):
    prelude = "from swipegym.agents.training import runs; runs._FIRST_CHECKPOINT_SECONDS /= 10"
    with started(f"train 2048 --minutes 60 --out run {SMALL_NTUPLE}", tmp_path, prelude):
        eventually(Path("run/progress.csv").exists, seconds=25)
    Path("run/.checkpoint.swipegym-part-0123abcd.safetensors").write_text("half")
    steps = max([0] + [row.steps for row in Run.open(Path("run")).history])
    swipegym(f"train 2048 {RESUME} --steps {steps + 1000}")
    assert Run.open(Path("run")).history[-1].steps == steps + 1000
    assert not [*Path("run").glob(".checkpoint*")]


@pytest.mark.parametrize(("name", "game"), [("ppo-1", GRID), ("ntuple-1", "2048")])
@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:999])])
def test_without_a_whole_checkpoint_resuming_changes_nothing(swipegym, name, game, harm):
    harm(next((run := stored(name)).glob("checkpoint.*")))
    before = contents(run)
    assert "checkpoint." in swipegym(f"train {game} {RESUME} --steps 99999", fails=True)
    assert contents(run) == before


@pytest.mark.parametrize(("name", "game"), [("ppo-1", GRID), ("ntuple-1", "2048")])
@pytest.mark.parametrize("budget", ["--steps 500", "--minutes 0.00001"])
def test_resuming_with_a_budget_that_is_already_spent_changes_nothing(swipegym, name, game, budget):
    before = contents(run := stored(name))
    assert "has already trained for" in swipegym(f"train {game} {RESUME} {budget}", fails=True)
    assert contents(run) == before


def test_a_full_disk_at_the_start_leaves_a_folder_that_can_be_used(swipegym, monkeypatch):
    def full(file):
        raise OSError(errno.ENOSPC, "No space left on device")

    command = f"train 2048 --steps 1000 --out run {SMALL_NTUPLE}"
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert "No space left" in swipegym(command, fails=True)
    assert "mean score" in swipegym(command)


def test_a_report_that_another_program_holds_open_does_not_end_training(swipegym, monkeypatch):
    def as_on_windows(source, target):
        if Path(target).name in ("progress.csv", "evaluation.json", "learning_curve.png"):
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(source, target)

    run, replace = stored("ppo-1"), os.replace
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", as_on_windows)
        swipegym(f"train {GRID} {RESUME} --steps 2304")
    assert (Run.open(run).history[-1].steps, len([*run.glob("*.new.*")])) == (2304, 3)
    swipegym(f"train {GRID} {RESUME} --steps 2560")
    assert {2048, 2304, 2560} <= {row.steps for row in Run.open(run).history}
    assert not [*run.glob("*.new.*")]


class Marker:
    def __reduce__(self):
        return Path.touch, (Path("code ran"),)


def rewrite(archive, name, change):
    with zipfile.ZipFile(archive) as old:
        members = {each: old.read(each) for each in old.namelist()}
    with zipfile.ZipFile(archive, "w") as new:
        for each, content in (members | {name: change(members[name])}).items():
            new.writestr(each, content)


def test_neither_resuming_nor_naming_a_checkpoint_unpickles_it(swipegym):
    def with_pickle(data):
        planted = {":serialized:": base64.b64encode(pickle.dumps(Marker())).decode()}
        return json.dumps(json.loads(data) | {"_last_obs": planted})

    checkpoint = stored("ppo-1") / "checkpoint.zip"
    rewrite(checkpoint, "data", with_pickle)
    shutil.copy(checkpoint, "planted.zip")
    swipegym(f"evaluate {GRID} --agent {checkpoint} --episodes 1")
    (weights := Path("run/weights.safetensors")).rename("aside")
    assert "could run any code" in swipegym(f"evaluate {GRID} --agent {checkpoint}", fails=True)
    Path("aside").rename(weights)
    swipegym(f"train {GRID} {RESUME} --steps 2304")
    torch.save({"state": Marker()}, file := io.BytesIO())
    rewrite(checkpoint, "policy.optimizer.pth", lambda data: file.getvalue())
    assert "holds more than tensors" in swipegym(f"train {GRID} {RESUME} --steps 2560", fails=True)
    assert not Path("code ran").exists()
    MaskablePPO.load("planted.zip")
    assert Path("code ran").exists(), "the library's own way does run it"


@pytest.mark.parametrize(
    ("part", "change", "message"),
    [
        ("env_options", {"opponent": "planted.zip"}, "each of env_options must be"),
        ("options", {"opponent": "planted.zip"}, "no option 'opponent'"),
        ("options", {"game": "planted:game"}, "its game must be one of"),
        ("settings", {"tensorboard_log": "elsewhere"}, "a setting of afterstate must be"),
    ],
)
def test_a_runs_config_cannot_name_a_file_or_a_module(swipegym, part, change, message):
    path = stored("self-play-1") / "config.json"
    config = json.loads(path.read_text())
    path.write_text(json.dumps(config | {part: config[part] | change}))
    assert message in swipegym(f"train duel {RESUME}", fails=True)


@pytest.mark.parametrize(
    ("settings", "owner", "method"),
    [(QUICK, Batch, "reset"), (f"{SMALL_NTUPLE} --set threads=4", Learner, "start_episodes")],
)
def test_runs_with_neighbouring_seeds_share_no_stream(swipegym, monkeypatch, settings, owner, method):
    def noting(self, *arguments):
        result = original(self, *arguments)
        states = [self.states] if owner is Batch else [player[2] for player in self._players]
        if sum(map(len, states)) in (4, 8):
            rngs.extend(stream for each in states for stream in each["stream"].tolist())
        return result

    rngs, original = [], getattr(owner, method)
    monkeypatch.setattr(owner, method, noting)
    for seed in (0, 1):
        swipegym(f"train 2048 --steps 128 --seed {seed} {settings}")
    swipegym(f"train 2048 --steps 256 --out {min(Path('runs').iterdir())} --resume --episodes 2 --no-video")
    assert len(set(rngs)) == len(rngs) >= 12


@pytest.mark.parametrize("learner", [QUICK, SMALL_NTUPLE], ids=["ppo", "ntuple"])
def test_a_film_keeps_weights_from_the_start_to_the_end_even_across_a_resume(swipegym, monkeypatch, learner):
    filmed = []
    monkeypatch.setattr(Video, "write", lambda video, replays, labels: filmed.append((replays, labels)))
    swipegym(f"train 2048 --out run --steps 512 --film {learner}")
    swipegym(f"train 2048 {RESUME} --steps {2 * Run.open(Path('run')).history[-1].steps}")
    run, (replays, labels) = Run.open(Path("run")), filmed[-1]
    snapshots = run.snapshots()
    assert len(filmed) == 2 and len(filmed[0][1]) < len(labels) <= 6
    assert (labels[0], labels[-1]) == ("after 0 steps", f"after {run.history[-1].steps:,} steps")
    assert snapshots[0].read_bytes() != snapshots[max(snapshots)].read_bytes() == run.weights.read_bytes()
    assert len({replay.start.tobytes() for replay in replays}) == 1


def test_a_resumed_runs_curve_waits_until_long_episodes_can_have_ended(swipegym, monkeypatch):
    monkeypatch.setattr("swipegym.agents.sb3.trainer._SECONDS_BETWEEN_ROWS", 0)
    swipegym(f"train 2048 --out run --steps 2048 {QUICK} --set learning_rate=0")
    before = len(Run.open(Path("run")).history)
    swipegym(f"train 2048 {RESUME} --steps 6144")
    scored = [row for row in Run.open(Path("run")).history[before:] if not math.isnan(row.mean_score)]
    # Random play lasts 118 moves on average, and each of the 8 envs first plays about two episodes.
    assert 200 < (scored[0].steps - 2048) / 8 < 400


def test_a_chosen_network_brings_its_own_defaults():
    words = make_game("words")
    usual, stock = (settings_for("ppo", words, changes) for changes in ({}, {"network": "mlp"}))
    names = ("network", "learning_rate", "vf_coef", "gamma")
    assert [usual[name] for name in names] == ["ngrams", 0.005, 100, 0.9]
    assert [stock[name] for name in names] == ["mlp", 0.0007, 1, 0.9] and stock["layers"] == [128, 64]
    changed = {name for name, value in stock.items() if usual[name] != value} - {*names}
    assert changed == {"layers", "n_envs", "n_steps", "batch_size", "gae_lambda", "ent_coef"}
    assert settings_for("ppo", words, {"learning_rate": 1, "network": "mlp"})["learning_rate"] == 1
