"""RLlib and `evaluate --ray`, on a local Ray with two workers. RLlib has an environment of its own."""

import json
import re
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from harness import ROOT, environment

pytestmark = pytest.mark.slow
PROGRAMS = ROOT / ".venv-ray" / "bin"
LOOPBACK = {"0100007F", "0000000000000000FFFF00000100007F", "00000000000000000000000001000000"}

MINE = """
import sys
assert "worker" not in sys.argv[0], "on another machine, this file would not be there"

class Mine:
    def predict(self, observations, state, action_masks):
        moves = 0 if state is None else state + 1
        return (action_masks * (1 + (observations[:, 1:5] + moves) % 3)).argmax(axis=1), moves
"""


class Cluster:
    def __init__(self, home):
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.address = f"127.0.0.1:{spare.getsockname()[1]}"
        # Without this file, Ray asks the cloud metadata services where it is, even with usage statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        self.own = Path(home, "own")
        self.own.mkdir(), (self.own / "mine.py").write_text(MINE)
        self.variables = environment(
            HOME=home, RAY_TMPDIR=home, RAY_USAGE_STATS_ENABLED=0, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0
        )

    def run(self, program, *arguments):
        command = [PROGRAMS / program, *map(str, arguments)]
        return subprocess.run(
            command, env=self.variables, cwd=self.own, capture_output=True, text=True, timeout=600
        )

    def output(self, *command):
        done = self.run(*command)
        assert done.returncode == 0, done.stderr
        return done.stdout


def listeners():
    tables = [path for name in ("tcp", "tcp6") if (path := Path("/proc/net", name)).exists()]
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    return {row[1] for row in rows if row[3] == "0A"}


@pytest.fixture(scope="module")
def cluster():
    subprocess.run([ROOT / "scripts" / "run", "list"], env=environment(EXTRAS="ray"), check=True)
    with tempfile.TemporaryDirectory(prefix="ray") as home:  # Its sockets need a short path.
        ray = Cluster(home)
        ray.listeners_before = listeners()
        ray.output("ray", "get-auth-token", "--generate")
        options = "--head --block --num-cpus 2 --num-gpus 0 --include-dashboard false --disable-usage-stats"
        command = [PROGRAMS / "ray", "start", *options.split(), "--object-store-memory", str(2**28)]
        command += ["--node-ip-address", "127.0.0.1", "--port", ray.address.rpartition(":")[2]]
        log = Path(home, "head.log")
        with (
            log.open("w") as file,
            subprocess.Popen(command, env=ray.variables, stdout=file, stderr=file) as head,
        ):
            try:
                while "Ray runtime started" not in log.read_text():
                    assert head.poll() is None, log.read_text()
                    time.sleep(0.2)
                yield ray
            finally:
                head.terminate()


def test_it_listens_on_loopback_alone(cluster):
    opened = {address.partition(":")[0] for address in listeners() - cluster.listeners_before}
    assert opened and opened <= LOOPBACK


@pytest.mark.parametrize(
    "arguments",
    [
        "2048 --agent ntuple --depth 1 --episodes 20",
        "words --agent ppo --episodes 300 -o size=5",
        "black-to-white --agent greedy --episodes 5 -o start_level=8",
        "duel --agent search --versus greedy --episodes 30",
        "fibonacci:fibonacci --agent random --episodes 2500",
        "2048 --agent mine:Mine --episodes 40 -o obs_type=onehot",
    ],
)
def test_a_cluster_gives_the_same_scores_as_a_local_run(cluster, arguments):
    command = ["swipegym", "evaluate", *arguments.split(), "--json"]
    assert json.loads(cluster.output(*command, "--ray", cluster.address)) == json.loads(
        cluster.output(*command)
    )


def test_a_wrong_address_gives_one_line(cluster):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = f"127.0.0.1:{spare.getsockname()[1]}"
    done = cluster.run("swipegym", "evaluate", "2048", "--agent", "random", "--ray", address)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert f"no Ray cluster answers at {address}" in done.stderr


def test_rllib_learns_with_masks_on_remote_runners(cluster):
    example = ROOT / "examples" / "train_with_rllib.py"
    printed = cluster.output("python", example, "--address", cluster.address, "--iterations", 30)
    print(printed)
    scores = [int(score) for score in re.findall(r"on 2 remote runners: mean score (\d+)", printed)]
    assert len(scores) == 30
    assert scores[0] > 500, "without masks, an illegal move would soon end each game"
    assert max(scores[-3:]) > 1400, "random play scores 1,095"
