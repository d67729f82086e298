"""`evaluate_suite`, and the leaderboard's stored results."""

import json
import math
import re
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT
from PIL import Image
from scipy import stats

import swipegym as api
from swipegym.agents.comparison.entries import Task
from swipegym.agents.comparison.statistics import mean_of
from swipegym.agents.evaluation.references import normalised, reference_scores
from swipegym.agents.leaderboard import tables
from swipegym.agents.leaderboard.stored import Store
from swipegym.agents.leaderboard.tables import BUDGETS, PHYSICS, SUITE, TABLES, Row, Training
from swipegym.agents.loading import SHIPPED
from swipegym.agents.training.trainers import settings_for
from swipegym.envs.registry import make_game
from swipegym.scripts.leaderboard.page import publish

QUICK = {"n_envs": 8, "n_steps": 8, "batch_size": 64, "network": "mlp"}


def first_legal(obs, masks):
    return masks.argmax(axis=1)


def last_legal(obs, masks):
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


def constants(game):
    task = Task.usual(game)
    return reference_scores(task.env_id, json.loads(task.options), task.max_steps)


def test_scores_are_normalised_by_their_logarithms():
    assert normalised([300, 3000, 30_000, 30], (300, 30_000)) == pytest.approx([0, 0.5, 1, -0.5], abs=1e-4)
    assert np.isfinite(scores := normalised([-5, 0, 5], (300, 30_000))).all() and (np.diff(scores) > 0).all()


@pytest.mark.parametrize("game", [*SUITE, PHYSICS, "black-to-white-v0"])
def test_the_constants_are_the_scores_of_random_and_expert(game):
    entries = Store().entries(row for row in TABLES["agents"] if row.game == game)
    means = {entry.label: mean_of(entry)["mean"] for entry in entries}
    assert constants(game) == pytest.approx((means["random"], means["expert"]), rel=0.005)
    assert (
        "| `{}` | {:,.0f} | {:,.0f} |".format(game, *constants(game))
        in (ROOT / "docs/evaluation.md").read_text()
    )
    assert means["random"] < means["rule"] < means["expert"]
    assert means["greedy"] < means["rule"]


def test_the_interquartile_mean_is_of_each_runs_log_score_on_each_game(tmp_path):
    suite = api.evaluate_suite({"mine": [first_legal, last_legal]}, episodes=10, out=tmp_path / "suite.png")
    expected = []
    for game in SUITE:
        low, high = map(math.log, constants(game))
        means = [api.evaluate(game, agent, 10)["mean_score"] for agent in (first_legal, last_legal)]
        assert [result["mean_score"] for result in suite["results"]["mine"][game]] == means
        expected += [(math.log(mean) - low) / (high - low) for mean in means]
    overall = suite["across_games"]["agents"]
    assert overall["mine"]["iqm"] == pytest.approx(stats.trim_mean(expected, 0.25), abs=1e-3)
    assert [overall[name]["iqm"] for name in ("random", "expert")] == pytest.approx([0, 1], abs=0.002)
    assert [line.split()[0] for line in repr(suite).splitlines()[1:3]] == ["expert", "rule"]
    assert suite["departures"] == {
        "mine": [
            "it has 2 of the 5 training seeds that a learner needs",
            "it played 10 of at least 100 episodes",
        ]
    }
    assert json.loads(json.dumps(suite)).keys() == api.SuiteResult.__annotations__.keys()
    with Image.open(tmp_path / "suite.png") as figure:
        assert figure.width > 1000


def test_the_command_takes_runs_results_and_curves_by_a_pattern(swipegym, capsys):
    for game in SUITE:
        later_level = {"start_level": 2} if game == "bubble-shooter" else {}
        api.train(game, steps=64, out=f"runs/{game}", settings=QUICK, episodes=1, video=False, **later_level)
        for seed, agent in enumerate((first_legal, last_legal)):
            Path(f"{game}-{seed}.json").write_text(json.dumps(api.evaluate(game, agent, 4)))
        Path(f"{game}.csv").write_text("steps,score\n1,10\n900000,2000\n")
    capsys.readouterr()
    command = "suite trained=runs/{game} saved={game}-{seed}.json --curves saved={game}.csv --episodes 4"
    suite = json.loads(swipegym(f"{command} --table 10M --json"))
    agents = suite["games"]["bubble-shooter"]["agents"]
    assert {label: len(row["run_means"]) for label, row in agents.items()} == {
        **{"trained": 1, "saved": 2, "ppo, our network": 5, "ppo, stock mlp": 5},
        **{"expert": 1, "rule": 1, "random": 1},
    }
    assert suite["results"]["trained"]["bubble-shooter"][0]["options"]["start_level"] == 1
    assert Path(suite["plot"]).name == "suite-1.png"
    assert "there is no none/2048" in swipegym("suite none/{game}", fails=True)
    assert "is not of words" in swipegym("suite 2048-0.json", fails=True)
    assert "which game is 2048.csv of?" in swipegym("suite a=greedy --curves a=2048.csv", fails=True)


def test_a_run_over_the_budget_or_not_on_pixels_is_off_the_protocol():
    training = {"training": {"agent": "ppo", "seed": 0, "steps": 2_000_000, "settings": {}}}
    results = {game: [api.evaluate(game, "random", 100) | training] * 5 for game in SUITE}
    over = "it trained for 2,000,000 steps, and the budget is 1,000,000"
    departures = [api.evaluate_suite(results, table)["departures"] for table in ("10M", "1M", "pixels")]
    assert departures == [{}, {"agent": [over]}, {"agent": [over, "it was not given pixels"]}]


@pytest.mark.parametrize(
    ("agents", "options", "message"),
    [
        ({}, {}, "no agent"),
        ("rule", {}, "has its own 'rule'"),
        ("greedy", {"table": "2M"}, "table must be one of '1M', '10M', 'pixels'"),
        ("greedy", {"size": 5}, "each option of the suite"),
        ({"mine": {"2048": "greedy"}}, {}, "nothing is given for words"),
        ("greedy", {"curves": {"other": "a.csv"}}, "each label of curves"),
    ],
)
def test_a_mistake_is_named(agents, options, message):
    with pytest.raises(ValueError, match=message):
        api.evaluate_suite(agents, **options)


@pytest.mark.parametrize("name", BUDGETS)
def test_a_table_has_one_budget_five_seeds_a_stock_network_and_the_references(name):
    entries = Store().entries(TABLES[name])
    for game in SUITE:
        own = {entry.label: entry for entry in entries if entry.task == Task.usual(game)}
        assert own.keys() == {row.label for row in TABLES[name]} > {"random", "rule", "expert"}
        assert any("stock" in label for label in own)
        for entry in (entry for label, entry in own.items() if "," in label):
            assert [result["training"]["seed"] for result in entry.results] == [0, 1, 2, 3, 4]
            assert all(1 <= each["training"]["steps"] / BUDGETS[name] < 1.02 for each in entry.results)


def test_the_page_is_generated_from_the_stored_results(tmp_path):
    written = {path.name: path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md")}
    for name, text in written.items():
        emptied = re.sub(
            r"(<!-- (?:table|headroom): .*? -->).*?(<!-- end -->)", r"\1\2", text, flags=re.DOTALL
        )
        (tmp_path / name).write_text(emptied, "utf-8")
    for name, rows in TABLES.items():
        publish(name, Store().entries(rows), tmp_path)
    assert {name: (tmp_path / name).read_text("utf-8") for name in written} == written


@pytest.mark.parametrize("game", [*SUITE, PHYSICS])
def test_the_open_table_gives_the_command_that_trained_each_shipped_network(game):
    shipped = json.loads((SHIPPED / f"{game}.ppo.json").read_text())
    page = (ROOT / "docs" / "leaderboard.md").read_text("utf-8")
    minutes = shipped["minutes"]
    (options,) = re.findall(rf"^swipegym train {game} --minutes {minutes:g} (.*)", page, re.MULTILINE)
    given = re.findall(r'--set "?(\w+)=([^\s"]+)', options)
    changes = {name: value if name == "network" else json.loads(value) for name, value in given}
    assert shipped["history"][-1][1] < (minutes + 0.1) * 60
    if "--init" in options:
        (earlier,) = re.findall(rf"--minutes (\d+) .* --out {shipped['init']}$", page, re.MULTILINE)
        minutes += int(earlier)
        changes |= {name: shipped["settings"][name] for name in ("layers", "reward_scale")}
    assert settings_for("ppo", make_game(game), changes) == shipped["settings"] and minutes == 30


@pytest.mark.parametrize("name", [*BUDGETS, "open"])
def test_a_table_is_written_while_only_one_game_has_its_learners(name, tmp_path):
    (tmp_path / "words.md").write_text(untouched := "<!-- headroom: words -->\n<!-- end -->\n")
    rows = [row for row in TABLES[name] if row.game == "2048" or not isinstance(row.agent, Training)]
    publish(name, Store().entries(rows), tmp_path)
    assert "| 2048 | `ppo`, stock" in (tmp_path / "leaderboard.md").read_text("utf-8")
    assert (tmp_path / "words.md").read_text() == untouched


@pytest.mark.parametrize("game", SUITE)
def test_a_stored_result_is_what_the_agent_scores_today(game):
    (entry,) = Store().entries([Row(game, "rule", "rule")])
    today = api.evaluate(game, "rule", 3)
    assert [entry.results[0][key][:3] for key in ("seeds", "scores")] == [today["seeds"], today["scores"]]


@pytest.mark.slow
def test_a_table_is_trained_and_scored_once_and_goes_on_after_a_stop(swipegym, monkeypatch):
    rows = [Row("2048", "ppo", Training("ppo", 64, QUICK)), Row("2048", "random", "random")]
    monkeypatch.setitem(TABLES, "themes", rows)
    monkeypatch.setattr(tables, "TRAINING_SEEDS", (0, 1))
    command = "leaderboard themes --docs . --results results --most 3"
    assert swipegym(command).count(" on 2048") == 3
    page, stored = Path("leaderboard.md").read_text(), Path("results/2048.jsonl")
    assert re.search(
        r"\| 2048 \| `ppo` \| [\d,.]+ ± [\d,.]+ \| \d+ \| 3 \|.*\| [\d,]+ / [\d,]+ \| 0.0 \|", page
    )
    assert " on 2048" not in swipegym(command)

    next(Path("runs").glob("**/seed-1/evaluation.json")).unlink()
    stored.write_text(
        "".join(line for line in stored.read_text().splitlines(True) if '"seed":1}' not in line)
    )
    assert swipegym(command).count(" on 2048") == 1
    assert Path("leaderboard.md").read_text() == page
    rows[0] = rows[0]._replace(agent=Training("ppo", 128, QUICK))
    assert swipegym(command).count(" on 2048") == 2, "other terms are another run"
