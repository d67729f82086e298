"""Run folders that a release wrote, less their pictures and TensorBoard logs, which nothing reads."""

import json
import shutil
from pathlib import Path

import pytest
from harness import ROOT
from safetensors.numpy import load_file
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO

from swipegym.agents import evaluate, load
from swipegym.agents.evaluation.episodes import play_one, play_out
from swipegym.agents.games.twenty48.expert.network import SIZE
from swipegym.agents.loading import split_observation
from swipegym.agents.training.flat_weights import stored_weights
from swipegym.agents.training.runs import Run
from swipegym.agents.training.weights import read_weights
from swipegym.envs.registry import make_game

RUNS = ROOT / "tests" / "stored" / "runs"
VERSION_2 = sorted(path.name for path in RUNS.glob("*-2"))
ALGORITHMS = {
    **dict.fromkeys(["ppo-1", "self-play-1"], MaskablePPO),
    **dict.fromkeys(["ppo-2", "ppo-pixels-2", "afterstate-2", "self-play-2"], MaskablePPO),
    **dict.fromkeys(["ppo-aim-1", "ppo-aim-2"], PPO),
    **dict.fromkeys(["dqn-1", "dqn-2"], DQN),
}


def updates(model):
    return {int(entry["step"]) for entry in model.policy.optimizer.state.values()}


@pytest.mark.parametrize("name", ALGORITHMS)
def test_a_network_opens_whole_from_its_weights_and_from_its_checkpoint(name, tmp_path):
    config = Run.open(RUNS / name).config
    agent = load(config.env_id, RUNS / name)
    assert agent.game.options == config.options
    stored = load_file(RUNS / name / "weights.safetensors")
    for policy in (agent.policy, ALGORITHMS[name].load(RUNS / name / "checkpoint.zip").policy):
        assert {key: value.ravel().tolist() for key, value in policy.state_dict().items()} == {
            key: value.ravel().tolist() for key, value in stored.items()
        }
    observation = split_observation(config.env_options)[1]
    from_zip = load(
        config.env_id, shutil.copy(RUNS / name / "checkpoint.zip", tmp_path), **config.options, **observation
    )
    assert play_one(from_zip, 0, 30).actions == play_one(agent, 0, 30).actions


@pytest.mark.parametrize("file", ["weights.safetensors", "compact.safetensors"])
def test_an_ntuple_network_scores_what_it_scored(file):
    then, agent = (
        json.loads((RUNS / "ntuple-1" / "evaluation.json").read_text()),
        load("2048", RUNS / "ntuple-1" / file, depth=1),
    )
    scores = [play_one(agent, then["seed"] + game, None).last["score"][0] for game in range(then["episodes"])]
    assert sum(scores) / len(scores) == then["mean_score"]


@pytest.mark.parametrize("name", VERSION_2)
def test_a_run_of_version_2_plays_the_games_that_it_played(name):
    then = json.loads((RUNS / name / "evaluation.json").read_text())
    terms = {key: then.get(key) for key in ("episodes", "seed", "depth")}
    now = evaluate(then["game"], RUNS / name, versus="random" if "rival" in then else None, **terms)
    assert (now["options"], now["training"]) == (then["options"], then["training"])
    if make_game(then["game"]).compiled:  # Physics repeats only on one platform.
        assert now["scores"] == then["scores"]


@pytest.mark.parametrize(
    "name",
    [
        *sorted(path.name for path in RUNS.glob("*-1")),
        *(pytest.param(name, marks=pytest.mark.slow) for name in VERSION_2),
    ],
)
def test_a_run_resumes_where_it_stopped(swipegym, name):
    before = Run.open(RUNS / name)
    shutil.copytree(before.folder, name)
    steps = before.history[-1].steps + 256
    swipegym(f"train {before.config.env_id} --out {name} --resume --steps {steps} --episodes 2 --no-video")
    after = Run.open(Path(name))
    assert str(after.history[: len(before.history)]) == str(before.history)
    assert after.history[-1].steps == steps
    old, new = (load_file(run.folder / "weights.safetensors") for run in (before, after))
    assert any(old[key].tolist() != new[key].tolist() for key in old)
    if name in ALGORITHMS:
        old, new = (ALGORITHMS[name].load(run.folder / "checkpoint.zip") for run in (before, after))
        assert min(updates(new)) > max(updates(old)), "the optimiser goes on too"
    elif before.config.agent == "expert":  # Its weights have both signs, so their sum tells little.
        old, new = (stored_weights(arrays, SIZE) for arrays in (old, new))
        assert (new == old)[old != 0].mean() > 0.25
    else:
        assert abs(new["weights"].sum(dtype=float) / old["weights"].sum(dtype=float) - 1) < 0.2


@pytest.mark.parametrize(
    ("name", "agent"),
    [("ppo-1", "afterstate"), ("self-play-1", "afterstate"), ("ppo-aim-1", "ppo"), ("dqn-1", "dqn")],
)
def test_a_run_is_called_what_it_is_and_scores_what_it_scored(name, agent):
    config, then = Run.open(RUNS / name).config, json.loads((RUNS / name / "evaluation.json").read_text())
    assert config.agent == read_weights(RUNS / name / "weights.safetensors", config.env_id).agent == agent
    if "rival" not in then:
        seeds = range(then["seed"], then["seed"] + then["episodes"])
        scores = play_out(load(config.env_id, RUNS / name), seeds, 10_000).finals["score"]
        assert scores.mean() == pytest.approx(then["mean_score"])
