"""`swipegym compare`."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT
from PIL import Image
from scipy import stats

from swipegym.agents import evaluate

QUICK = "--steps 256 --set n_envs=8 --set batch_size=64 --episodes 2 --no-video"


def saved(path, game="2048", agent="random", episodes=30, encoding="utf-8", **options):
    Path(path).write_text(json.dumps(result := evaluate(game, agent, episodes, **options)), encoding)
    return result


def test_differences_are_paired_on_the_games_that_both_played(swipegym):
    first, second = saved("a.json", agent="greedy"), saved("b.json", episodes=20, encoding="utf-16")
    other = saved("c.json", agent="search", depth=1, seed=5)
    game = json.loads(swipegym("compare a.json b.json c.json --json"))["games"]["2048"]
    assert game["agents"]["greedy"]["margin_95"] == pytest.approx(first["margin_95"])
    paired, unpaired, _ = game["differences"]
    low, high = stats.ttest_rel(first["scores"][:20], second["scores"]).confidence_interval()
    assert paired.pop("interval_95") == pytest.approx([low, high])
    assert paired == pytest.approx(
        {
            "agent": "greedy",
            "less": "random",
            "mean": (low + high) / 2,
            "margin_95": (high - low) / 2,
            "paired_games": 20,
        }
    )
    low, high = stats.ttest_ind(first["scores"], other["scores"], equal_var=False).confidence_interval()
    assert (unpaired["paired_games"], unpaired["margin_95"]) == (0, pytest.approx((high - low) / 2, rel=0.04))
    assert re.search(r"greedy − random +\+[\d,]+ ± [\d,]+ +20 paired", swipegym("compare a.json b.json"))
    assert sorted(path.name for path in Path().glob("*.png")) == ["comparison-1.png", "comparison-2.png"]


def test_runs_that_differ_in_their_seed_alone_are_pooled_and_scored_on_the_others_games(swipegym):
    for folder, more in {"one": "--seed 1", "two": "--seed 2", "other": "--set gamma=0.5"}.items():
        swipegym(f"train 2048 {QUICK} --out {folder} {more}")
    saved("a.json", seed=3)
    game = json.loads(swipegym("compare one two other a.json --json --out plot.png"))["games"]["2048"]
    assert [label.split(" reward")[0] for label in game["agents"]] == [
        "ppo gamma=0.997",
        "ppo gamma=0.5",
        "random",
    ]
    pooled, means = (
        next(iter(game["agents"].values())),
        [evaluate("2048", each, 30, 3) for each in ("one", "two")],
    )
    assert pooled["run_means"] == pytest.approx([each["mean_score"] for each in means])
    assert pooled["margin_95"] > 12.7 * stats.sem(pooled["run_means"])
    assert {each["paired_games"] for each in game["differences"]} == {30}
    with Image.open("plot.png") as plot:
        assert plot.width > 1500, "with learning curves"


def test_namesakes_stay_apart_unless_labelled_alike_and_a_label_stays_text(swipegym):
    saved("a.json", agent=lambda obs, masks: masks.argmax(axis=1))
    saved("b.json", agent=lambda obs, masks: 3 - masks[:, ::-1].argmax(axis=1))
    assert [*json.loads(swipegym("compare a.json b.json --json"))["games"]["2048"]["agents"]] == ["a", "b"]
    assert re.search(r"_\[/b\]\$\\x\$ .* 2, from", swipegym(r"compare _[/b]$\x$=a.json _[/b]$\x$=b.json"))


def test_scores_of_other_options_or_opponents_are_never_set_against_each_other(swipegym):
    saved("a.json"), saved("b.json", size=3), saved("c.json", agent="greedy", size=3)
    match = saved("d.json", agent="greedy", versus="random")
    comparison = json.loads(swipegym("compare a.json b.json c.json d.json --json"))
    games = {name: [*game["agents"]] for name, game in comparison["games"].items()}
    assert games == {
        "2048 size=4": ["random"],
        "2048 size=3": ["random", "greedy"],
        "duel against random": ["greedy"],
    }
    assert comparison["games"]["duel against random"]["agents"]["greedy"]["mean"] == pytest.approx(
        match["win_rate"]
    )
    overall = comparison["across_games"]
    assert (overall["left_out"], overall["reference_scores"]["2048 size=4"]) == (["greedy"], [1080, 650_000])
    low, high = overall["agents"]["random"]["interval_95"]
    assert -0.1 < low < overall["agents"]["random"]["iqm"] < high < 0.1


def test_a_label_and_a_path_may_both_hold_equals_signs(swipegym):
    def labels(arguments):
        return [*json.loads(swipegym(f"compare {arguments} --json"))["games"]["2048"]["agents"]]

    saved("a.json"), saved("lr=3.json", agent="greedy")
    assert labels("lr=0.1=a.json lr=3.json") == ["lr=0.1", "greedy"]
    assert labels("lr=0.3=lr=3.json") == ["lr=0.3"]
    saved("3.json")
    assert "could name lr=3.json or 3.json" in swipegym("compare lr=3.json", fails=True)
    assert labels("./lr=3.json lr=./3.json") == ["greedy", "lr"]


def test_a_win_rate_of_100_percent_has_an_interval_with_room_in_it(swipegym):
    match = saved("a.json", agent="search", versus="random", episodes=20)
    shutil.copy("a.json", "b.json")
    printed = swipegym("compare one=a.json other=b.json")
    assert (match["win_rate"], f"100.0% ({match['win_rate_95'][0]:.1%} to 100.0%)" in printed) == (1, True)
    assert re.search(r"one − other +\+0.0% \(-2\d.\d% to \+2\d.\d%\)", printed)


def test_across_games_one_training_seed_gives_no_interval_but_a_scripted_agent_needs_only_one(swipegym):
    def first(obs, masks):
        return masks.argmax(axis=1)

    for game in ("2048", "words"):
        saved(f"{game}-random.json", game), saved(f"{game}-mine.json", game, first)
        saved(f"{game}-other.json", game, lambda obs, masks: 3 - masks[:, ::-1].argmax(axis=1))
    command = "compare 2048-random.json words-random.json m=2048-mine.json m=words-mine.json"
    rows = json.loads(swipegym(f"{command} --json"))["across_games"]["agents"]
    assert rows["random"]["interval_95"] == rows["random"]["episodes_interval_95"] is not None
    assert rows["m"]["interval_95"] is None and "needs 2 training seeds" in swipegym(command)
    both = json.loads(swipegym(f"{command} m=2048-other.json m=words-other.json --json"))
    row = both["across_games"]["agents"]["m"]
    assert np.ptp(row["interval_95"]) > np.ptp(row["episodes_interval_95"]) > 0


def test_small_scores_keep_their_digits(swipegym):
    result = saved("a.json", episodes=4)
    Path("a.json").write_text(json.dumps(result | {"scores": [1, 0, 0, 0]}))
    assert "0.250 ± 0.796" in swipegym("compare a.json")
    printed = swipegym("evaluate duel --agent greedy --episodes 10 -o max_cycles=1")
    scores = evaluate("duel", "greedy", 10, max_cycles=1)
    shown = re.search(r"mean score +([\d.]+) to ([\d.]+)", printed).groups()
    assert [*map(float, shown)] == pytest.approx(
        [scores["mean_score"], scores["rival_mean_score"]], abs=0.005
    )
    assert "." in "".join(shown)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is not a result"),
        ("[1]", "is not a result"),
        ((ROOT / "tests/stored/runs/ppo-1/evaluation.json").read_text(), "so evaluate the agent again"),
        ({"scores": [1]}, "its seeds must be"),
        ({"scores": [float("nan")] * 30}, "not a number for each game"),
    ],
    ids=range(5),
)
def test_a_file_that_is_no_result_is_named(swipegym, content, message):
    result = saved("good.json")
    Path("bad.json").write_text(content if isinstance(content, str) else json.dumps(result | content))
    assert re.search(
        f"bad.json .*{message}|bad.json {message}", swipegym("compare good.json bad.json", fails=True)
    )
    assert "given twice" in swipegym("compare good.json ./good.json", fails=True)
    assert "not a run's folder" in swipegym("compare .", fails=True)
    assert not [*Path().glob("*.png")]


def test_a_released_run_is_compared(swipegym):
    shutil.copytree(ROOT / "tests/stored/runs/ppo-1", "run")
    saved("a.json", "black-to-white-grid", start_level=2, episodes=4)
    assert "afterstate − random" in swipegym("compare run a.json")


@pytest.mark.parametrize("name", ["ppo-2", "dqn-2", "ntuple-2", "ppo-pixels-2", "self-play-2"])
def test_a_released_result_is_compared(name, swipegym):
    path = ROOT / "tests" / "stored" / "runs" / name / "evaluation.json"
    then, (game,) = (
        json.loads(path.read_text()),
        json.loads(swipegym("compare", path, "--json"))["games"].values(),
    )
    (agent,) = game["agents"].values()
    assert then["version"] == "0.3.0"
    assert agent["mean"] == pytest.approx(then.get("win_rate" if "rival" in then else "mean_score"))


def test_a_runs_config_cannot_choose_what_is_imported(swipegym):
    shutil.copytree(ROOT / "tests/stored/runs/ppo-1", "run")
    config = json.loads(Path("run/config.json").read_text())
    Path("run/config.json").write_text(json.dumps(config | {"env_id": "planted:2048"}))
    assert "its game must be one of" in swipegym("compare run", fails=True)
