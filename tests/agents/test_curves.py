"""`compare` plots learning curves that other programs wrote."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from stable_baselines3.common.env_util import make_vec_env as sb3_vec_env
from stable_baselines3.common.logger import configure

import swipegym as api
from swipegym.agents.comparison.curves import read_curves
from swipegym.agents.comparison.entries import read_entries

POINTS = [(1000, 5.5), (2000, 1234.5), (3000, 7.0)]


def points(curve):
    return [(each.steps, each.mean_score) for each in curve]


def read(tmp_path, text, name="log.csv", **options):
    (path := tmp_path / name).write_text(text, "utf-8", newline="")
    return [(curve.game, points(curve.points)) for curve in read_curves(path, **options)]


@pytest.mark.parametrize(
    "text",
    [
        "steps,score\n1000,5.5\n2000,1234.5\n3000,7\n",
        "\ufeffMy steps, by day\r\n\r\nSteps, Mean Score\r\n3000, 7\r\n,\r\n1000, 5.5\r\n2e3, 1234.5\r\n\r\n",
        "step;score\n1000;5,5\n2000;1234,5\n3000;7\n",
        "loss\tglobal_step\treturn\n1\t1000\t5.5\n1\t1500\t\n1\t2000\t1234.5\n1\t3000\t7\n",
        "Wall time,Step,Value\n1.5,1000,5.5\n2.5,2000,1234.5\n3.5,3000,7\n",
    ],
    ids=["clean", "titled", "semicolons", "tabs", "tensorboard's export"],
)
def test_a_table_reads_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text, "LOG.CSV") == [(None, POINTS)]


def test_columns_split_a_table_into_games_and_runs(tmp_path):
    text = "game,seed,steps,score\n2048,0,1,10\n2048,1,1,11\nwords,0,1,12\n2048,0,2,13\n"
    assert read(tmp_path, text) == [("2048", [(1, 10), (2, 13)]), ("2048", [(1, 11)]), ("words", [(1, 12)])]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs a column named steps"),
        ("steps,loss\n1,2\n", "no score among 'steps', 'loss'"),
        ("steps,score,reward\n1,2,3\n", "its score could be any of 'score', 'reward'"),
        ("steps,score\n", "has no scores"),
        ('steps,score\n"1,000",2\n', "'1,000' on line 2 could be in thousands"),
        ("steps;score\n1.000;2\n", "'1.000' on line 2 could be in thousands"),
        ("steps,score\n1,000,2\n", "line 2 has more cells"),
        ("steps,score\n1,2\n2,high\n", "'high' on line 3 is not a plain number"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(tmp_path, text, message):
    with pytest.raises(ValueError, match=rf"log\.csv.*({message})"):
        read(tmp_path, text)


def test_sb3s_csv_and_tensorboard_logs_give_the_same_curves(tmp_path):
    for seed in range(2):
        logger = configure(str(tmp_path / "logs" / f"PPO_{seed}"), ["csv", "tensorboard"])
        for steps, score in POINTS:
            logger.record("rollout/ep_rew_mean", score + seed)
            logger.record("eval/mean_reward", -1.0)
            logger.record("time/total_timesteps", steps, exclude="tensorboard")
            logger.record("notes", "some text")
            logger.dump(steps)
        logger.close()
    for path in (tmp_path / "logs", tmp_path / "logs" / "PPO_0" / "progress.csv"):
        with pytest.raises(ValueError, match=r"could be any of .*eval/mean_reward.*score_key"):
            read_curves(path)
        assert points(read_curves(path, "rollout/ep_rew_mean")[0].points) == POINTS
    assert points(read_curves(tmp_path / "logs", "rollout/ep_rew_mean")[1].points)[0] == (1000, 6.5)


@pytest.mark.parametrize("make", [api.make_vec_env, sb3_vec_env], ids=["native", "a file for each env"])
def test_a_monitors_episodes_are_placed_at_the_steps_at_which_they_ended(tmp_path, make):
    """Adding up the lengths of finished episodes would leave out those that are still being played."""
    env = make("swipegym/2048-v0", n_envs=16, seed=0, monitor_dir=str(tmp_path))
    rng, ends = np.random.default_rng(0), []
    env.reset()
    for step in range(1, 601):
        infos = env.step(rng.integers(4, size=16))[3]
        ends += [(16 * step, info["episode"]["r"]) for info in infos if "episode" in info]
    env.close()
    ((game, curve),) = read_curves(tmp_path)
    assert game == "swipegym/2048-v0" and len(ends) == len(curve) > 40
    assert sorted(each.mean_score for each in curve) == sorted(score for _, score in ends)
    assert [each.steps for each in curve] == pytest.approx([steps for steps, _ in ends], rel=0.03)


def test_a_long_curve_is_averaged(tmp_path):
    rows = "".join(f"{step},{3 * step + (-1) ** step}\n" for step in range(10_000))
    steps, scores = np.transpose(read(tmp_path, f"steps,score\n{rows}")[0][1])
    assert len(steps) == 100 and np.abs(scores - 3 * steps).max() < 2


def test_a_curve_joins_the_results_of_its_label_and_is_never_guessed_a_game(swipegym):
    Path("log.csv").write_text("steps,score\n1000,5\n2000,9\n")
    for game in ("2048", "words"):
        Path(f"{game}.json").write_text(json.dumps(api.evaluate(game, "random", 3)))
    other, mine = read_entries(["2048.json", "mine=words.json", "mine=log.csv"])
    assert (other.curves, mine.task.env_id) == ([], "swipegym/Words-v0")
    assert [points(curve) for curve in mine.curves] == [[(1000, 5), (2000, 9)]]
    for arguments in ("log.csv", "2048.json words.json log.csv"):
        assert "which game is the curve log.csv of?" in swipegym(f"compare {arguments}", fails=True)
    for name, arguments in {"alone": "--game words", "beside": "2048.json words.json --game words"}.items():
        swipegym(f"compare log.csv {arguments} --out {name}.png")
        with Image.open(f"{name}.png") as plot:
            right = np.asarray(plot.convert("RGB"), int)[:, -400:]
        assert (np.ptp(right, axis=2) > 100).sum() > 200, "a coloured line"
