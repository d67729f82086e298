"""Puts the subcommands together. Each imports what is slow only when it runs."""

import sys

import typer

from ..render.context import RenderError
from . import bench, check, evaluate, leaderboard, listing, play, record, replay, train, watch

app = typer.Typer(
    help="Reinforcement-learning environments made from phone puzzle games.",
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command("list")(listing.list_games)
for command in (
    play.play,
    watch.watch,
    train.train,
    evaluate.evaluate,
    record.record,
    replay.replay,
    check.check,
    bench.bench,
    leaderboard.leaderboard,
):
    app.command()(command)


def main() -> None:
    try:
        sys.exit(app(sys.argv[1:] or ["--help"], prog_name="swipegym", standalone_mode=False))
    except typer.TyperException as error:
        message = f"{error.format_message().rstrip('.')}; see --help"
    except (ValueError, OSError, ModuleNotFoundError, MemoryError, RenderError) as error:
        message = str(error)
    sys.exit("swipegym: " + " ".join(message.splitlines()))
