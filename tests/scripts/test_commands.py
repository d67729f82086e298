"""The `swipegym` command, as users run it."""

import json
import re
import shutil
import signal
import time
import tomllib
from pathlib import Path

import av
import gymnasium as gym
import pytest
from desktop import eventually
from harness import CASES, ROOT, every_id, needs_posix, over_games, run, started
from PIL import Image
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO

from swipegym.agents import load
from swipegym.envs.replays.file import read_replay

QUICK = ["--set", "n_envs=8", "--set", "n_steps=16", "--set", "batch_size=64", "--episodes", "2"]


def test_list_names_each_game(swipegym):
    assert ["2048", "swipegym/2048-v0"] in [line.split()[:2] for line in swipegym("list").splitlines()]


def test_evaluate_prints_one_repeatable_json_object(swipegym):
    first, second = (swipegym("evaluate", "2048", "--agent", "random", "--json") for _ in range(2))
    assert first == second
    assert json.loads(first)["mean_score"] == pytest.approx(1095, rel=0.05)


@over_games(case for case in CASES if "obs_type" not in case[1])
def test_every_game_trains_and_its_run_loads(swipegym, env_id, options):
    pairs = [part for name, value in options.items() for part in ("-o", f"{name}={value}")]
    assert "mean score" in swipegym(
        "train", env_id, "--steps", 256, "--out", "run", "--no-video", *pairs, *QUICK
    )
    agent = load(env_id, "run")
    assert options.items() <= agent.game.options.items()


@every_id
def test_dqn_trains_on_every_game(swipegym, env_id):
    settings = [
        "--set",
        "n_envs=8",
        "--set",
        "batch_size=16",
        "--set",
        "buffer_size=500",
        "--set",
        "layers=[8]",
    ]
    swipegym(
        "train",
        env_id,
        "--agent",
        "dqn",
        "--steps",
        256,
        "--out",
        "run",
        "--no-video",
        "--episodes",
        2,
        "-o",
        "illegal_reward=-1",
        *settings,
    )
    assert DQN.load("run/checkpoint.zip")._n_updates > 10


def test_a_users_own_zip_plays_only_when_named_outright(swipegym):
    Path("mine").mkdir()
    PPO("MlpPolicy", gym.make("swipegym/2048-v0", obs_type="planes")).save("mine/model.zip")
    result = json.loads(swipegym("evaluate", "2048", "--agent", "mine/model.zip", "--episodes", 5, "--json"))
    assert result["cause_shares"] == {"no_moves": 1.0}
    assert "no agent 'mine'" in swipegym("evaluate", "2048", "--agent", "mine", fails=True)
    assert "not Words's observations" in swipegym(
        "evaluate", "words", "--agent", "mine/model.zip", fails=True
    )
    Path("broken.zip").write_bytes(b"PK")
    assert "not a stable-baselines3 model" in swipegym(
        "evaluate", "2048", "--agent", "broken.zip", fails=True
    )


def test_a_result_states_its_terms_and_a_runs_own_options(swipegym):
    run = shutil.copytree(ROOT / "tests" / "stored" / "runs" / "ppo-1", "run")
    command = f"evaluate black-to-white-grid --agent {run} --episodes 4 -o max_episode_steps=7"
    assert re.search(
        r"7 moves, which cut 100.0% of the episodes\n +options +start_level=2\n", swipegym(command)
    )
    result, other = (json.loads(swipegym(f"{command} --json --seed {seed}")) for seed in (0, 1))
    assert (result["options"], result["max_episode_steps"], result["mean_steps"]) == (
        {"start_level": 2},
        7,
        7,
    )
    assert result["version"] == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert len({*result["seeds"], *other["seeds"]}) == 8
    swipegym(
        f"record black-to-white-grid --agent run --steps 7 --seed {result['seeds'][2]} --out game.replay"
    )
    assert read_replay(Path("game.replay"))[1].last["score"] == result["scores"][2]
    lifted = json.loads(
        swipegym("evaluate words --agent search --depth 1 --episodes 1 -o max_episode_steps=-1 --json")
    )
    assert (lifted["max_episode_steps"], lifted["depth"]) == (None, 1)


@pytest.mark.parametrize("name", ["ppo", "greedy"])
def test_a_run_with_an_agents_name_is_ambiguous(swipegym, name):
    shutil.copytree(ROOT / "tests" / "stored" / "runs" / "ppo-1", name)
    command = "evaluate black-to-white-grid --episodes 1 --json --agent "
    assert f"write swipegym:{name} or ./{name}" in swipegym(command + name, fails=True)
    levels = [
        json.loads(swipegym(command + way + name))["options"]["start_level"] for way in ("swipegym:", "./")
    ]
    assert levels == [1, 2]


@pytest.mark.parametrize(
    "command",
    [
        "record 2048 --agent random --steps 1 --size 36x64 --out",
        "replay game.replay --size 36x64 --fps 1 --out",
        "play 2048 --save-replay",
    ],
)
def test_an_existing_file_is_replaced_only_by_force(swipegym, command):
    swipegym("record 2048 --agent random --steps 1 --out game.replay")
    Path("mine.gif").write_text("mine")
    assert "mine.gif exists: choose another name, or pass --force" in swipegym(
        command, "mine.gif", fails=True
    )
    assert "mine.gif is not a folder" in swipegym(command, "mine.gif/game.gif", fails=True)
    assert Path("mine.gif").read_text() == "mine"
    if not command.startswith("play"):
        swipegym(command, "mine.gif", "--force")
        assert Path("mine.gif").read_bytes().startswith(b"GIF")


@needs_posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_killed_recording_leaves_nothing(tmp_path, name):
    stop = signal.Signals[name]
    with started("record 2048 --agent greedy --speed 0.05 --out game.mp4", tmp_path) as process:
        eventually(lambda: [*tmp_path.iterdir()])
        process.send_signal(stop)
        assert (process.wait(60), process.stderr.read()) == (128 + stop, "")
    assert not [*tmp_path.iterdir()]


@needs_posix
@pytest.mark.parametrize("episodes", [1, 8])
def test_ctrl_c_stops_a_deep_search(tmp_path, episodes):
    prelude = """
import sys
from swipegym.agents import load
from swipegym.agents.search.expectimax import Expectimax
load("2048", "search", depth=1).predict([1] + [0] * 15)
search = Expectimax._values
Expectimax._values = lambda *arguments: print(file=sys.stderr, flush=True) or search(*arguments)
"""
    command = f"evaluate 2048 --agent search --depth 12 --episodes {episodes}"
    with started(command, tmp_path, prelude, OMP_NUM_THREADS=2) as process:
        process.stderr.readline()
        time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read().strip()) == (130, "")


@needs_posix
def test_the_launcher_is_asked_once_for_an_extra_that_a_command_needs(tmp_path):
    (launcher := tmp_path / "run").write_text('#!/bin/sh\necho "$EXTRAS: $*" >&2')
    launcher.chmod(0o755)

    def last_line(command, **variables):
        with started(
            command,
            tmp_path,
            "import sys; sys.modules['torch'] = None",
            SWIPEGYM_LAUNCHER=launcher,
            **variables,
        ) as process:
            return ["", *process.stderr.read().splitlines()][-1]

    assert last_line("train 2048 --steps 5", EXTRAS="bench") == "bench,train: train 2048 --steps 5"
    assert 'install the "train" extra' in last_line("evaluate 2048 --agent ppo", EXTRAS="train")
    assert last_line("evaluate 2048 --agent random --episodes 1") == ""
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


@pytest.mark.parametrize("match", ["duel -o game=words", "adversarial-2048", "bubble-versus"])
def test_a_match_trains_by_self_play_and_its_run_meets_an_opponent(swipegym, match):
    name, *option = match.split()
    report = swipegym("train", name, *option, "--steps", 256, "--out", "run", "--no-video", *QUICK)
    assert re.findall(r"run against (\w+)", report) == ["random", "greedy"]
    # The run's options hold for both players, whichever it is.
    ours, theirs = (
        json.loads(swipegym("evaluate", name, "--agent", a, "--versus", b, "--episodes", 6, "--json"))
        for a, b in (("run", "random"), ("random", "run"))
    )
    assert (ours["win_rate"], ours["mean_score"]) == (theirs["loss_rate"], theirs["rival_mean_score"])


@pytest.mark.parametrize(("game", "width"), [("bubble-shooter", 540), ("black-to-white", 270)])
def test_a_match_is_recorded(swipegym, game, width):
    swipegym("record", game, "--agent", "greedy", "--versus", "random", "--steps", 2, "--out", "game.replay")
    swipegym("replay", "game.replay", "--out", "game.gif", "--fps", 3)
    with Image.open("game.gif") as gif:
        assert gif.size == (width, 480)


def test_check_names_what_a_game_gets_wrong(swipegym, monkeypatch, capsys):
    monkeypatch.setattr("swipegym.envs.state.reader.Reader.lay", lambda reader, states, obs: 1 / 0)
    assert "failed 2 of its checks" in swipegym("check", "fibonacci", fails=True)
    assert re.findall("FAILED  (.*?):", capsys.readouterr().out) == [
        "the declared symmetries hold",
        "an observation from play starts an episode",
    ]


def test_a_recorded_replay_becomes_a_video(swipegym):
    swipegym("record", "words", "--agent", "search", "--steps", 3, "--out", "game.replay")
    assert "3 moves" in swipegym("replay", "game.replay", "--out", "game.gif", "--size", "90x160")
    with Image.open("game.gif") as gif:
        assert (gif.size, gif.n_frames > 40) == ((90, 160), True)


def test_a_run_leaves_a_whole_folder_and_is_never_overwritten(swipegym):
    swipegym("train", "2048", "--steps", 512, "-o", "size=3", *QUICK)
    folder = Path("runs/2048-ppo-1")
    config = json.loads((folder / "config.json").read_text())
    assert (config["options"]["size"], config["settings"]["n_envs"], config["steps"]) == (3, 8, 512)
    assert MaskablePPO.load(folder / "checkpoint.zip").num_timesteps == 512
    assert list(folder.glob("tensorboard/events.*"))
    with Image.open(folder / "learning_curve.png") as curve, av.open(folder / "play.mp4") as video:
        assert curve.width > 500
        assert video.streams.video[0].frames > 30

    weights = (folder / "weights.safetensors").read_bytes()
    assert "is not empty" in swipegym("train", "2048", "--steps", 128, "--out", folder, fails=True)
    assert (folder / "weights.safetensors").read_bytes() == weights
    assert "does not fit" in swipegym("evaluate", "2048", "--agent", folder, "-o", "size=4", fails=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("evaluate chess --agent random", "unknown game 'chess'; the games are 2048"),
        ("evaluate 2048 --agent nobody", "no agent 'nobody'"),
        ("evaluate 2048 --agent random --episodes 0", "episodes must be"),
        ("evaluate 2048 --agent random -o size", "expected NAME=VALUE"),
        ("evaluate 2048 --agent random -o size=9", "from 2 to 6, not 9"),
        ("record 2048 --agent random --out game.avi", "one of '.mp4', '.gif', '.replay', not '.avi'"),
        ("record 2048 --agent random --out game.mp4 --size 101x200", "must be even"),
        ("train 2048 --minutes 1 --steps 5", "either minutes or steps"),
        ("train 2048 --minutes -1", "above 0"),
        ("train 2048 --set gama=0.9", "'gamma'.* not 'gama'"),
        ("train 2048 --set gamma=2", "from 0 to 1"),
        ("train 2048 --agent best", "must be one of 'ppo'"),
        ("train bubble-shooter --agent dqn -o continuous=true", "dqn needs discrete actions"),
        ("train 2048 -o illegal_move=never", "'ignore', 'terminate', 'random', not 'never'"),
        ("train words --agent ntuple", "one of 'ppo', 'dqn', 'afterstate', 'expert', not 'ntuple'"),
        ("train 2048 -o size=5 --agent ntuple", "merging games of 4 × 4 cells, not 2048 on 5 × 5"),
        ("train words --agent expert --set points_scale=0", "points_scale must be above 0"),
        ("train bubble-shooter --agent expert -o continuous=true", "expert learns with discrete actions"),
        ("train 2048 --agent expert --set largest_goal=100", "largest_goal must be"),
        ("train 2048 --agent ntuple --set tuples=[[0,16]]", "cells from 0 to 15, not .0, 16."),
        ("evaluate 2048 --agent greedy --depth 2", "greedy does not search"),
        ("evaluate 2048 --agent search --depth 99", "from 1 to 12, not 99"),
        ("evaluate 2048", "give either --agent or --model; see --help"),
        ("evaluate 2048 --agent random --episodes many", "'--episodes'.* valid integer"),
        ("evaluate 2048 --agent random --speed 2", "No such option: --speed"),
        ("evalute 2048", "No such command 'evalute'.*evaluate"),
        ("evaluate nowhere:game --agent random", "No module named 'nowhere'"),
        ("evaluate :.x:game --agent random", "is not a module"),
        ("evaluate 2048 --agent random -o depth=2", "'depth' is the command's own option"),
        ("evaluate duel --agent random -o self=2", "no option 'self'"),
        ("evaluate words --agent random -o words=nowhere.txt", "No such file"),
        ("evaluate duel --agent random -o game=duel", "must be a one-player game"),
        ("evaluate words --agent ntuple --versus random", "no agent 'ntuple'"),
        ("evaluate adversarial-2048 --agent random -o game=words", "tiles merge, not Words"),
        ("train bubble-shooter --agent afterstate -o continuous=true", "afterstate needs discrete actions"),
        ("evaluate bubble-shooter --agent afterstate -o continuous=true", "needs discrete actions"),
        ("train 2048 --agent afterstate -o obs_type=planes", "sees cells, not planes"),
        ("train 2048 --agent ntuple -o obs_type=planes", "takes no obs_type"),
        ("train 2048 -o obs_type=text", "take arrays, and no text"),
        ("train 2048 -o themes=0..9", "themes goes with"),
        ("train 2048 --set network=aims", "one of 'relations', 'mlp', 'cornered', 'stock', not 'aims'"),
        ("train bubble-shooter -o continuous=true --set use_sde=true", "needs a Gaussian policy"),
        ("evaluate 2048 --agent nowhere:policy", "No module named 'nowhere'"),
        ("leaderboard fastest", "a table must be one of '1M'"),
        ("compare nowhere.json", "No such file"),
        ("compare nowhere.json --out plot.txt", "suffix of plot.txt"),
        ("train duel -o illegal_reward=-1", "forfeits"),
        ("train 2048 --set layers=[99999]", "each of layers"),
        ("record 2048 --agent random --out game.gif --size 99999x99999", "16 to 4,096"),
        ("play 2048 --second", "need an opponent"),
        ("bench 2048 --docs .", "--docs needs"),
        ("leaderboard", "no folder docs"),
        ("replay nowhere.replay", "No such file"),
        ("play words --timed", "no timed play"),
        ("train 2048 --device nowhere", "cannot use the device 'nowhere'"),
        ("train 2048 --device cuda:99", "cannot use the device 'cuda:99'"),
        ("train 2048 --agent ntuple --device cuda", "ntuple's device must be"),
        ("evaluate 2048 --agent random -o max_episode_steps=0", "max_episode_steps must be"),
        ("evaluate duel --agent random -o max_episode_steps=9", "max_cycles instead"),
        ("evaluate 2048 --agent random --seed -1", "seed must be"),
        (
            "evaluate fibonacci:2048 --agent random",
            "unknown game 'fibonacci:2048'; those of .*fibonacci.py are",
        ),
        ("train 2048 --resume --out nowhere", "not a run's folder"),
    ],
)
def test_a_mistake_gives_one_line_and_leaves_no_file(swipegym, arguments, message):
    error = swipegym(*arguments.split(), fails=True)
    assert re.fullmatch(f"swipegym: .*{message}.*", error)
    assert not list(Path().iterdir())


def test_bench_times_a_row_and_accounts_for_its_peer(swipegym):
    result = json.loads(
        swipegym("bench", "2048", "--only", "vec, 64", "--rounds", 1, "--seconds", 0.02, "--json")
    )
    ours, *peers = result["rows"]
    assert (ours["interface"], ours["unit"], ours["value"] > 0) == ("make_vec, 64 envs", "steps/s", True)
    assert [f"{row['subject']}, {row['interface']}" for row in peers] + result["skipped"] == ["Pgx, 64 envs"]


def test_bench_publishes_a_summary_every_figure_and_a_chart(swipegym, monkeypatch):
    monkeypatch.setattr("swipegym.scripts.commands.bench._measure", lambda case, seconds: 12_345.0)
    shutil.copy(ROOT / "docs" / "benchmarks.md", ".")
    assert "benchmarks-all.md" in swipegym("bench --docs .", fails=True)
    shutil.copy(ROOT / "docs" / "benchmarks-all.md", ".")
    swipegym("bench", "--docs", ".")
    summary, full = (Path(page).read_text("utf-8") for page in ("benchmarks.md", "benchmarks-all.md"))
    assert len(re.findall(r"^\| [^|]+ \| [^|]+ \| 12\.3 k", summary, re.MULTILINE)) == 12
    assert "| make_vec, 65,536 envs | steps/s | 12.3 k" in full
    assert "| PettingZoo | agent steps/s | 12.3 k | 12.3 k | 12.3 k |" in full
    assert Path("images/speed.png").exists()


@pytest.mark.slow
@pytest.mark.parametrize("game", ["words", "black-to-white", "bubble-versus"])
def test_every_row_of_bench_gives_a_figure(swipegym, game):
    rows = json.loads(swipegym("bench", game, "--rounds", 1, "--seconds", 0.01, "--json"))["rows"]
    assert min(row["value"] for row in rows) > 0


def test_every_package_is_installed():
    setup = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    inits = [
        path for top in ("agents", "envs", "render", "scripts") for path in (ROOT / top).rglob("__init__.py")
    ]
    packages = {".".join(("swipegym", *path.parent.relative_to(ROOT).parts)) for path in inits}
    assert packages | {"swipegym"} == set(setup["packages"])


@pytest.mark.slow
def test_three_minutes_of_training_reach_4000(tmp_path):
    run("-m", "swipegym.scripts", "train", "2048", "--minutes", 3, "--out", tmp_path, OMP_NUM_THREADS=2)
    assert json.loads((tmp_path / "evaluation.json").read_text())["mean_score"] >= 4000
