"""What killed processes leave behind is removed, and nothing else is."""

import subprocess
import sys
from pathlib import Path

import pytest

from swipegym.envs.system.files import is_part_file, part_folder, replacing
from swipegym.envs.system.first_use import made_once

USERS_FILES = (".notes-20270104.txt", ".checkpoint-0123abcd.zip", ".env-deadbeef", "swipegym-part-0123abcd")


@pytest.mark.parametrize("name", ["weights.safetensors", "a.b.tar.gz", "bare", ".hidden", "clip.c++"])
def test_a_part_file_is_hidden_and_known_and_keeps_its_suffix(tmp_path, name):
    with replacing(tmp_path / name) as partial:
        partial.write_text("whole")
        assert is_part_file(partial) and partial.name.startswith(".")
        assert partial.name.endswith(Path(name).suffix)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_train_leaves_a_users_hidden_files_alone(swipegym):
    train = "train 2048 --out run --episodes 2 --no-video"
    (run := Path("run")).mkdir()
    (notes := run / USERS_FILES[0]).touch()
    assert "not empty" in swipegym(f"{train} --agent ntuple --steps 100", fails=True)
    notes.unlink()
    swipegym(f"{train} --agent ntuple --set tuples=[[0,1]] --steps 100")
    for name in USERS_FILES:
        (run / name).touch()
    swipegym(f"{train} --resume --steps 5000")
    assert all((run / name).exists() for name in USERS_FILES)


def test_first_use_removes_only_part_files(tmp_path):
    for name in (*USERS_FILES, ".table.swipegym-part-0123abcd.json"):
        (tmp_path / name).touch()
    made_once(tmp_path, lambda: (tmp_path / "made").exists() or None, lambda bar: (tmp_path / "made").touch())
    assert {path.name for path in tmp_path.iterdir()} - {".lock"} == {*USERS_FILES, "made"}


def test_a_part_folder_is_removed_once_its_process_is_dead(tmp_path):
    code = f"""
from pathlib import Path
from swipegym.envs.system.files import part_folder
with part_folder(Path({str(tmp_path)!r})) as folder:
    (folder / "data").touch()
    input(folder.name + "\\n")
"""
    for name in USERS_FILES:
        (tmp_path / name).mkdir()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], text=True, **pipes) as other:
        data = tmp_path / other.stdout.readline().strip() / "data"
        with part_folder(tmp_path) as own, part_folder(tmp_path):
            assert data.exists() and own.exists()
        other.kill()
    with part_folder(tmp_path):
        assert not data.parent.exists()
    assert {path.name for path in tmp_path.iterdir()} == {*USERS_FILES}
