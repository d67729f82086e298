"""Ways of playing and of running programs that many tests share."""

import base64
import importlib
import io
import os
import re
import subprocess
import sys
import textwrap
from contextlib import contextmanager, suppress
from pathlib import Path

import fibonacci  # noqa: F401  (the tutorial's game, from outside the package)
import gymnasium as gym
import pettingzoo
import pytest

from swipegym.envs.registry import MATCHES, flat_id, register, registered_ids, short_name
from swipegym.envs.system.notices import COMPILING, notice

ROOT = Path(__file__).parents[2]
_IMPORTABLE = (ROOT / "tests" / "support", ROOT / "examples")
# Tests that run in the background, or under nohup, pass these on as ignored.
_HEEDING_SIGNALS = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
hasattr(signal, "SIGHUP") and signal.signal(signal.SIGHUP, signal.SIG_DFL)
"""
IDS = registered_ids()
# Options that change the spaces, so that the adapters take other paths.
VARIANTS = [
    ("swipegym/2048-v0", {"size": 3, "obs_type": "planes"}),
    ("swipegym/BlackToWhite-v1", {"start_level": 6, "obs_type": "bodies"}),
    ("swipegym/BubbleShooter-v0", {"continuous": True}),
    ("swipegym/BubbleShooter-v0", {"start_level": 5, "obs_type": "planes"}),
]


def over_games(cases):
    cases = list(cases)
    names = ["-".join([short_name(env_id), *map(str, options)]) for env_id, options in cases]
    return pytest.mark.parametrize(("env_id", "options"), cases, ids=names)


CASES = [(env_id, {}) for env_id in IDS] + VARIANTS
every_id = pytest.mark.parametrize("env_id", IDS, ids=short_name)
every_case = over_games(CASES)


@contextmanager
def registered(game_class, env_id="mine/Mine-v0"):
    """For a while, so that the tests which list every game do not meet it."""
    registries = (gym.registry, MATCHES, pettingzoo.aec_registry)
    ids = (env_id, flat_id(env_id))
    before = {each: gym.registry[each] for each in ids if env_id in IDS}

    def forget():
        for registry in registries:
            for each in ids:
                registry.pop(each, None)

    forget()
    if game_class:  # Without one, the block may import a module that registers the id itself.
        register(env_id, game_class)
    try:
        yield env_id
    finally:
        forget()
        gym.registry.update(before)


def load_pair(env_id, first, second, **options):
    from swipegym.agents.players import load_players

    return load_players(env_id, first, second, options).agents


def example(name):
    title = name.title().replace("_", "")
    return registered(getattr(importlib.import_module(name), title), f"examples/{title}-v0")


def embedded(html):
    """The pictures and videos in a notebook's HTML, as files."""
    return [io.BytesIO(base64.b64decode(data)) for data in re.findall(r';base64,([^"]*)', html)]


def environment(**changes):
    """With no display, and with these support files importable."""
    variables = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    return (
        variables
        | {"PYTHONPATH": os.pathsep.join(map(str, _IMPORTABLE))}
        | {k: str(v) for k, v in changes.items()}
    )


def run(*arguments, cwd=None, check=True, **variables):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=400, cwd=cwd, env=environment(**variables)
    )
    done.stderr = done.stderr.replace(f"{notice(COMPILING)}\n", "")  # It depends on which tests ran before.
    assert not (check and done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def run_python(code, **options):
    return run("-c", textwrap.dedent(code), **options).stdout.strip()


@contextmanager
def started(command, cwd, prelude="", **variables):
    """`swipegym COMMAND` in a process of its own, which is killed at the end."""
    code = f"{_HEEDING_SIGNALS}{prelude}\n"
    arguments = [
        sys.executable,
        "-c",
        f"{code}from swipegym.scripts.main import main\nmain()",
        *command.split(),
    ]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(arguments, cwd=cwd, env=environment(**variables), text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


needs_posix = pytest.mark.skipif(
    sys.platform == "win32", reason="needs POSIX signals, fork, sh or XDG folders"
)
needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def children_of(pid):
    children = []
    for task in Path(f"/proc/{pid}/task").iterdir():
        with suppress(FileNotFoundError, ProcessLookupError):  # The thread has just ended.
            children += map(int, (task / "children").read_text().split())
    return children


def has_ended(pid):
    try:
        return "zombie" in Path(f"/proc/{pid}/status").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


def listed_score(game, agent):
    """A built-in agent's mean score on the leaderboard."""
    from swipegym.agents.leaderboard import stored, tables

    rows = [row for row in tables.TABLES["agents"] if (row.game, row.label) == (game, agent)]
    return stored.Store().entries(rows)[0].results[0]["mean_score"]
