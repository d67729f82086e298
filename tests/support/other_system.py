"""Runs pytest as if on macOS or Windows: `python other_system.py darwin|win32 ARGUMENTS`.

Only this project's code sees the other system. Libraries were built for this one, and see it as it is.
"""

import builtins
import os
import signal
import sys
from pathlib import Path
from types import ModuleType

import pytest

PLATFORM = sys.argv[1]
_ROOT = Path(__file__).resolve().parents[2]
_OURS = tuple(
    str(_ROOT / name) for name in ("__init__", "agents", "envs", "examples", "render", "scripts", "tests")
)

MISSING = {os: ["sched_getaffinity", "sched_setaffinity", "memfd_create", "pidfd_open"], signal: ["SIGPWR"]}
MISSING_MODULES = []
if PLATFORM == "win32":
    MISSING[os] += ["fork", "register_at_fork", "killpg", "setsid", "getpgid", "getuid", "geteuid", "mkfifo"]
    MISSING[os] += ["nice", "sysconf", "uname", "WNOHANG"]
    MISSING[signal] += ["SIGKILL", "SIGHUP", "SIGSTOP", "SIGCONT", "SIGQUIT", "SIGPIPE", "SIGCHLD", "SIGALRM"]
    MISSING[signal] += ["SIGUSR1", "SIGUSR2", "alarm", "setitimer", "pthread_kill", "pthread_sigmask"]
    MISSING_MODULES += ["resource", "fcntl", "termios", "pty", "tty", "pwd", "grp"]


def _is_ours(frame):
    return frame.f_code.co_filename.startswith(_OURS) and frame.f_code.co_filename != __file__


def _disguise(module, missing=(), **changed):
    class Disguised(ModuleType):
        def __getattribute__(self, name):
            if (name in missing or name in changed) and _is_ours(sys._getframe(1)):
                if name in missing:
                    raise AttributeError(f"{PLATFORM} has no {module.__name__}.{name}")
                return changed[name]
            return super().__getattribute__(name)

    module.__class__ = Disguised


def _import(name, *arguments, real=builtins.__import__, **options):
    if name in MISSING_MODULES and _is_ours(sys._getframe(1)):
        raise ModuleNotFoundError(f"{PLATFORM} has no module {name}")
    return real(name, *arguments, **options)


def _refuse_proc(event, arguments):
    if event in ("open", "os.listdir", "os.scandir") and str(arguments[0]).startswith(("/proc", "/sys/")):
        frame = sys._getframe(1)
        while frame.f_globals["__name__"].startswith("pathlib"):
            frame = frame.f_back
        if _is_ours(frame):
            raise FileNotFoundError(f"{PLATFORM} has no {arguments[0]}")


for module, names in MISSING.items():
    _disguise(module, names)
_disguise(sys, platform=PLATFORM)
builtins.__import__ = _import
sys.addaudithook(_refuse_proc)
sys.exit(pytest.main(sys.argv[2:]))
