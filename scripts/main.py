"""Puts the subcommands together. Each imports what is slow only when it runs."""

import os
import signal
import sys
from functools import cache
from typing import Any

import typer

from ..envs.system.blame import is_from_users_code
from ..envs.system.extras import MissingExtraError
from ..envs.system.notices import notice, on_first_use
from ..envs.system.signals import HANG_UP, handling
from ..render.gl.context import RenderError
from .commands import (
    bench,
    check,
    collect,
    compare,
    evaluate,
    leaderboard,
    listing,
    play,
    puzzles,
    record,
    replay,
    solve,
    suite,
    train,
    watch,
)

app = typer.Typer(
    help="Reinforcement-learning environments made from phone puzzle games.",
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    pretty_exceptions_enable=False,
)
app.command("list")(listing.list_games)
for command in (
    play.play,
    watch.watch,
    train.train,
    evaluate.evaluate,
    compare.compare,
    suite.suite,
    collect.collect,
    puzzles.puzzles,
    solve.solve,
    record.record,
    replay.replay,
    check.check,
    bench.bench,
    leaderboard.leaderboard,
):
    app.command()(command)


def _exit(number: int, frame: Any) -> None:
    """Exit by an exception, so that part-files are removed and episodes are saved."""
    raise SystemExit(128 + number)


@cache
def _say_once(work: str) -> None:
    print(notice(work), file=sys.stderr, flush=True)


def main() -> None:
    try:
        with handling(_exit, signal.SIGTERM, *HANG_UP), on_first_use(lambda work, _: _say_once(work)):
            sys.exit(app(sys.argv[1:] or ["--help"], prog_name="swipegym", standalone_mode=False))
    except typer.TyperException as error:
        message = f"{error.format_message().rstrip('.')}; see --help"
    except (ValueError, OSError, ModuleNotFoundError, MemoryError, RenderError) as error:
        if isinstance(error, MissingExtraError):
            _install_and_run_again(error)
        elif is_from_users_code(error):
            raise
        # Only a rule's error, which quotes its line, has more than one.
        message = str(error) if getattr(error, "quotes_source", False) else " ".join(str(error).splitlines())
    sys.exit(f"swipegym: {message}")


def _install_and_run_again(error: MissingExtraError) -> None:
    """Install a missing extra and rerun the command. This happens only under scripts/run, once an extra."""
    extras = os.environ.get("EXTRAS", "").split(",")
    if (launcher := os.environ.get("SWIPEGYM_LAUNCHER")) and error.extra not in extras:
        print(f'swipegym: {error.feature} needs the "{error.extra}" extra', file=sys.stderr, flush=True)
        wanted = ",".join(filter(None, [*extras, error.extra]))
        os.execve(launcher, [launcher, *sys.argv[1:]], os.environ | {"EXTRAS": wanted})
