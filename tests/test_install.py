"""A stranger's install, in a new virtual environment outside the checkout."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import av
import pytest
from desktop import App, eventually, linux_only
from harness import ROOT, embedded, environment
from PIL import Image

from swipegym.envs.registry import make_game
from swipegym.envs.system.notices import COMPILING, notice
from swipegym.render.stage import make_view

pytestmark = [pytest.mark.slow, linux_only]


class Install:
    def __init__(self, folder, *requirements):
        self.folder, self.python = folder, folder / "venv" / "bin" / "python"
        self.variables = {
            "PYTHONPATH": "",
            "XDG_DATA_HOME": folder / "data",
            "XDG_CACHE_HOME": folder / "cache",
        }
        subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
        pip = [self.python, "-m", "pip", "install", "--quiet", "--no-compile", "-c", ROOT / "constraints.txt"]
        subprocess.run([*pip, *requirements], check=True)

    def swipegym(self, arguments, fails=False):
        command = [self.python.with_name("swipegym"), *arguments.split()]
        done = subprocess.run(
            command, cwd=self.folder, env=environment(**self.variables), capture_output=True, text=True
        )
        assert bool(done.returncode) == fails, done.stderr
        return done.stdout + done.stderr.replace(f"{notice(COMPILING)}\n", "")

    def plays_and_records(self, display):
        self.swipegym("record words --agent search --steps 3 --size 180x320 --fps 10 --out words.mp4")
        self.swipegym("record 2048 --agent ntuple --steps 3 --size 180x320 --fps 5 --out 2048.gif")
        with av.open(self.folder / "words.mp4") as video, Image.open(self.folder / "2048.gif") as gif:
            assert (len(video.streams), len(gif.convert("RGB").getcolors()) > 50) == (2, True)
        replay = self.folder / "game.replay"
        play = (self.python.with_name("swipegym"), "play", "2048", "--seed", 0, "--save-replay", replay)
        with App(display, *play, python=self.python, **self.variables) as app:
            app.window("2048")  # Keys that are pressed while it loads are dropped.
            view = make_view(make_game("2048"))
            how_to = (180, view.message_box.y + 11), view.theme.ink
            eventually(lambda: app.shows(*how_to))
            app.keys("Left", "Down")
            eventually(lambda: not app.shows(*how_to))
            app.keys("Escape")
            assert app.ends() == (0, "")
        assert "moves in" in self.swipegym("replay game.replay --size 90x160 --fps 5 --out game.gif")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The checkout's files as they stand, less whatever git ignores."""
    folder = tmp_path_factory.mktemp("repository")
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    for step in (
        "init --quiet",
        "add .",
        "-c user.name=test -c user.email=test@localhost commit --quiet -m All",
    ):
        subprocess.run(["git", *step.split()], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, repository], check=True
    )
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_source_and_data_file_and_nothing_else(repository, wheel):
    listing = ["git", "ls-files", "__init__.py", "py.typed", "agents", "envs", "render", "scripts"]
    sources = set(subprocess.check_output(listing, cwd=repository, text=True).splitlines())
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert packed == {f"swipegym/{name}" for name in sources - {"scripts/run", "scripts/setup.sh"}}


_LIST_IMPORTED_FILES = """
import sys
for name, module in [*sys.modules.items()]:
    if name.partition(".")[0] == "swipegym":
        print(module.__file__)
"""


def test_the_notebook_runs_on_the_installed_wheel(wheel, tmp_path):
    import nbformat

    venv, path = tmp_path / "venv", tmp_path / "quickstart.ipynb"
    python = venv / "bin" / "python"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-deps", "--no-compile"]
    subprocess.run([*pip, wheel], check=True)
    # This lends the dependencies. Python does not follow the .pth files there, such as the checkout's.
    (packages,) = venv.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    notebook = nbformat.read(ROOT / "examples" / path.name, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(_LIST_IMPORTED_FILES))
    notebook.cells.append(nbformat.v4.new_code_cell('print(untrained["mean_score"], trained["mean_score"])'))
    nbformat.write(notebook, path)
    execute = [python, "-c", "from nbclient.cli import main; main()", "--inplace", path]
    subprocess.run(execute, cwd=tmp_path, env=environment(PYTHONPATH="", IPYTHONDIR=tmp_path), check=True)

    *cells, imported, scores = (cell.get("outputs", []) for cell in nbformat.read(path, as_version=4).cells)
    files = "".join(output.text for output in imported).splitlines()
    assert len(files) > 50 and all(Path(file).is_relative_to(packages) for file in files)
    untrained, trained = map(float, "".join(output.text for output in scores).split())
    assert trained > 2 * untrained
    outputs = [output for cell in cells for output in cell]
    shown = "".join(output.get("text") or output.data["text/plain"] for output in outputs)
    assert "Warning" not in shown and "\x1b" not in shown
    html = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    assert re.search("<pre>.*trained PPO − greedy.*</pre>", html, re.DOTALL)
    board, plot, video = embedded(html)
    assert all(len(Image.open(picture).getcolors(2**24)) > 50 for picture in (board, plot))
    with av.open(video) as container:
        assert container.streams.video[0].frames > 100 and container.streams.audio


def test_from_a_wheel_without_the_train_extra(wheel, tmp_path, display):
    install = Install(tmp_path, wheel)
    install.plays_and_records(display)
    assert "mean score" in install.swipegym(
        "train 2048 --agent ntuple --steps 100000 --episodes 5 --no-video"
    )
    assert (tmp_path / "runs" / "2048-ntuple-1" / "learning_curve.png").exists()
    assert "win rate" in install.swipegym("evaluate duel --agent greedy --episodes 4")
    assert '"train" extra' in install.swipegym("bench words --only SB3 --json")
    for command in ("train 2048", "train duel", "evaluate words --agent ppo", "leaderboard --docs ."):
        (line,) = install.swipegym(command, fails=True).splitlines()
        assert '"train" extra' in line
    assert '"ray" extra' in install.swipegym("evaluate 2048 --agent random --ray auto", fails=True)


def test_from_a_git_url_with_the_train_extra(repository, tmp_path, display):
    install = Install(tmp_path, f"swipegym[train] @ git+file://localhost{repository}")
    install.plays_and_records(display)
    assert "Recorded" in install.swipegym("train 2048 --steps 20000 --episodes 5 -o size=3 --out run")
    assert "mean score" in install.swipegym("evaluate words --agent ppo --episodes 2")


def test_the_launcher_installs_torch_only_for_a_command_that_needs_it(repository, tmp_path):
    checkout = shutil.copytree(repository, tmp_path / "checkout")

    def launch(arguments):
        command = [checkout / "scripts" / "run", *arguments.split()]
        done = subprocess.run(
            command, env=environment(PYTHONPATH=""), capture_output=True, text=True, check=True
        )
        return done.stdout, done.stderr, bool([*checkout.glob(".venv/lib/*/site-packages/torch")])

    result, progress, has_torch = launch("evaluate 2048 --agent random --episodes 2 --json")
    assert (len(json.loads(result)["scores"]), "numba" in progress, has_torch) == (2, True, False)
    result, progress, has_torch = launch("evaluate 2048 --agent ppo --episodes 2 --json")
    assert (len(json.loads(result)["scores"]), "about 3 GB" in progress, has_torch) == (2, True, True)
    assert launch("evaluate 2048 --agent ppo --episodes 2")[1] == ""
