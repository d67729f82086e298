import os
import sys

import hypothesis
import platformdirs
import pytest

# Tests draw through EGL unless they start a display of their own, and share two cores among their workers.
os.environ.pop("DISPLAY", None)
os.environ["OMP_NUM_THREADS"] = "1"

pytest.register_assert_rewrite("harness", "references")
hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150
)
hypothesis.settings.load_profile("seeded")


# platformdirs reads the first two on Linux and macOS. On Windows, both folders are inside the third.
_DATA, _CACHE, _WINDOWS = "XDG_DATA_HOME", "XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """No test reads or writes the user's own saves, cache or datasets."""
    for name in (_DATA, _CACHE, _WINDOWS, "MINARI_DATASETS_PATH"):
        os.environ[name] = str(tmp_path_factory.mktemp(name))
    for folder in (platformdirs.user_data_path(), platformdirs.user_cache_path()):
        if not folder.is_relative_to(tmp_path_factory.getbasetemp()):
            pytest.exit(f"The tests would write to {folder}. Install constraints.txt's platformdirs.", 1)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """A new folder that serves as the user's cache, in this process and in those that it starts."""
    for name in (_CACHE, _WINDOWS):
        monkeypatch.setenv(name, str(tmp_path))
    return tmp_path


@pytest.fixture(scope="session")
def display():
    """The name of a virtual X display."""
    from desktop import virtual_display

    with virtual_display("1400x1700") as name:
        yield name


@pytest.fixture
def four():
    """The id of the Connect Four example, which is registered for this test only."""
    from harness import example

    with example("connect_four") as env_id:
        yield env_id


@pytest.fixture
def swipegym(monkeypatch, capsys, tmp_path):
    """Runs the command in this process, and gives its output, or its error when `fails`.

    Its first argument may hold several, with spaces between them.
    """
    from swipegym.scripts.main import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])

    def call(first, *others, fails=False):
        monkeypatch.setattr(sys, "argv", ["swipegym", *first.split(), *map(str, others)])
        with pytest.raises(SystemExit) as stop:
            main()
        assert bool(stop.value.code) == fails, stop.value.code
        return stop.value.code if fails else capsys.readouterr().out

    return call
